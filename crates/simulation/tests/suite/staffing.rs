//! The search for a staffing, against formulas and brute force.

use rand::RngExt;
use slackline_base::{
    progress::Progress,
    random::Key,
    units::{PerSecond, Seconds, Share},
    verdict::Verdict,
};
use slackline_simulation::{
    queueing::{Analysis, Queue},
    staffing::{LeverChange, Promise, Search, minimal_servers, staffed},
};
use slackline_workflow::{Activity, Alternative, Kind, Workflow};

use crate::support::*;

fn one_queue(arrivals: f64, service: f64, servers: u32, deadline: f64) -> Drawings {
    let sketch = Sketch::arriving(exponential(arrivals.recip())).deadline(deadline);
    sketch.station("a", servers, exponential(service.recip())).paths("start a end")
}

#[test]
fn one_queue_gets_the_servers_that_erlang_gives() {
    for (arrivals, service, deadline, servers) in
        [(20.0, 5.0, 0.7, 5), (30.0, 6.0, 0.6, 6), (400.0, 2.0, 1.5, 202)]
    {
        let exact =
            Queue::smallest(PerSecond(arrivals), PerSecond(service), Seconds(deadline), Share(0.9));
        assert_eq!(exact.unwrap().servers(), servers);
        assert_eq!(
            cheapest(&network(&one_queue(arrivals, service, 1, deadline))).staffing.servers,
            [servers]
        );
    }
}

#[test]
fn no_cheaper_staffing_of_a_small_workflow_meets_the_target() {
    for seed in 0..6 {
        let recipe = Recipe {
            activities: 3 + seed as usize % 2,
            shared_pools: 3 * (seed as usize % 2),
            ..Recipe::MIXED
        };
        let mut model = recipe.make(seed);
        let mut costs = [3.0, 1.0, 2.0].into_iter().cycle().skip(seed as usize);
        model.pools.update(
            |_| true,
            |pool| (pool.servers, pool.cost_per_hour) = (40, costs.next().unwrap()),
        );
        let used = model.workflows[0].clone();
        model.pools.retain(|pool| used.pools().any(|it| *it == pool.id));
        let unhindered = simulate(&model, &runs(4, 5000)).unwrap().p90.value;
        model.workflows.update(|_| true, |it| it.deadline = Some(Seconds(1.12 * unhindered)));
        let network = network(&model);
        let found = cheapest(&network).staffing;
        assert!(share(&network, &found.servers, 20_000) > 0.895, "seed {seed}");

        // More servers do no harm, so those to which none can be added for less are all that matter.
        let cost = |servers: &[u32]| staffed(&network, servers).cost_per_hour();
        let pools = network.pools.len() as u32;
        let all = (0..16u32.pow(pools))
            .map(|code| Vec::from_iter((0..pools).map(|pool| 1 + code / 16u32.pow(pool) % 16)));
        let fullest =
            all.filter(|it| (found.cost_per_hour - 1.5..found.cost_per_hour).contains(&cost(it)));
        // The formula rules out those that are nowhere near.
        let is_near = |servers: &Vec<u32>| {
            let network = staffed(&network, servers);
            let time = Analysis::of(&network).case_time(&network, &Progress::default()).unwrap();
            time.is_some_and(|it| it.share_within(network.deadline.unwrap()).0 > 0.75)
        };
        for servers in fullest.filter(is_near) {
            assert!(
                share(&network, &servers, 10_000) < 0.905,
                "seed {seed}: {servers:?} beats {found:?}"
            );
        }
    }
}

#[test]
fn locks_and_limits_hold_and_are_blamed_when_they_prevent_the_target() {
    let sketch = Sketch::arriving(exponential(1.0)).deadline(7.0);
    let mut model = sketch
        .station("a", 9, exponential(0.9))
        .station("b", 1, exponential(0.9))
        .paths("start a b end");
    model.pools.update(|it| it.id == "a".into(), |it| it.locked = true);
    model.pools.update(|it| it.id == "b".into(), |it| it.at_least = Some(4));
    assert_eq!(cheapest(&network(&model)).staffing.servers, [9, 4]);

    model.pools.update(|it| it.id == "b".into(), |it| (it.at_least, it.at_most) = (None, Some(1)));
    let obstacle = cheapest(&network(&model)).obstacle.unwrap();
    assert!(obstacle.cause.contains("limits on b ") && obstacle.slow.is_empty(), "{obstacle}");
}

#[test]
fn work_that_is_too_slow_is_named_with_the_best_that_can_be_had() {
    let sketch = Sketch::arriving(exponential(1.0)).deadline(2.5);
    let model = sketch
        .station("quick", 1, fixed(0.5))
        .station("slow", 3, exponential(2.0))
        .paths("start quick slow end");
    let obstacle = cheapest(&network(&model)).obstacle.unwrap();
    assert_eq!(obstacle.slow, ["slow"]);
    assert!((obstacle.best_share.unwrap().0 - (1.0 - (-1.0f64).exp())).abs() < 0.01);
    assert!((obstacle.best_deadline.unwrap().0 / (0.5 + 2.0 * 10f64.ln()) - 1.0).abs() < 0.02);
}

#[test]
fn the_peak_rate_and_the_levers_match_the_formulas_of_one_queue() {
    // One server at rate 2 finishes 90% within 4 s up to the arrival rate 2 − ln(10)/4.
    let (network, progress) = (network(&one_queue(1.0, 2.0, 1, 4.0)), Progress::default());
    let search = Search::new(&network, 1, &progress).unwrap();
    let (peak, exact) = (search.peak().unwrap().unwrap().rate.0, 2.0 - 10f64.ln() / 4.0);
    assert!((0.97 * exact..exact).contains(&peak), "{peak}");
    let within = |service, servers| {
        Queue::new(PerSecond(1.0), PerSecond(service), servers)
            .unwrap()
            .share_within(Seconds(4.0))
            .0
    };
    let levers = search.levers().unwrap();
    assert_eq!(
        Vec::from_iter(levers.iter().map(|it| it.change)),
        [LeverChange::Hire(0.into()), LeverChange::SpeedUp(0.into())]
    );
    assert_agrees(levers[0].on_time, within(2.0, 2) - within(2.0, 1));
    assert_agrees(levers[1].on_time, within(2.0 / 0.9, 1) - within(2.0, 1));
}

#[test]
fn the_papers_method_sizes_critical_activities_for_their_own_times() {
    let sketch =
        Sketch::arriving(exponential(1.0 / 30.0)).deadline(3.0).station("a", 1, exponential(0.2));
    let network = network(&sketch.station("b", 1, exponential(1.0 / 6.0)).paths("start a b end"));
    let promise =
        |within, share| Promise { within: Some(Seconds(within)), share: Some(Share(share)) };
    assert_eq!(
        minimal_servers(&network, &[promise(0.7, 0.9), promise(0.6, 0.9)], 1.0),
        Ok(vec![7, 6])
    );
    let impossible =
        minimal_servers(&network, &[promise(0.7, 0.9), promise(0.1, 0.9)], 1.0).unwrap_err();
    assert!(impossible.message.starts_with("\"b\": The service itself is too slow"));
}

#[test]
fn work_that_no_pool_may_keep_up_with_is_not_called_too_slow() {
    let obstacle = cheapest(&network(&one_queue(1000.0, 1e-5, 1, 1e6))).obstacle.unwrap();
    assert!(obstacle.cause.contains("1,000,000 servers"), "{obstacle}");
}

#[test]
fn the_papers_method_names_the_lock_that_leaves_a_pool_overloaded() {
    let mut model = one_queue(3.0, 1.0, 2, 60.0);
    model.pools.update(|_| true, |pool| pool.locked = true);
    let (network, progress) = (network(&model), Progress::default());
    let proposal = Search::new(&network, 1, &progress).unwrap().by_paper(&[]).unwrap();
    assert!(proposal.obstacle.unwrap().cause.contains("Raise or unlock"));
}

#[test]
fn no_small_change_is_said_to_help_a_pool_that_stays_overloaded() {
    let network = network(&one_queue(100.2, 1.0, 99, 60.0));
    assert_eq!(Search::new(&network, 1, &Progress::default()).unwrap().levers(), Ok(Vec::new()));
}

#[test]
fn no_cheaper_staffing_meets_the_goals_of_a_chain_of_workflows() {
    // The first shares a pool with the second, and that one shares another with the third.
    for seed in 0..4 {
        let mut draws = Key::new(seed).draws(0);
        let mut model = Drawings::default();
        for (id, pools) in [("first", &["a"][..]), ("second", &["a", "b"]), ("third", &["b"])] {
            let mean = draws.random_range(0.6..1.6);
            let unhindered = mean * if pools.len() == 1 { 2.31 } else { 3.89 };
            let mut sketch = Sketch::arriving(exponential(1.0))
                .deadline(unhindered * draws.random_range(1.1..2.0));
            for pool in pools {
                sketch = sketch.station(pool, 1, exponential(mean));
            }
            let part = sketch.paths(&format!("start {} end", pools.join(" ")));
            for pool in part.pools.iter() {
                model.pools.put(pool.clone());
            }
            model.workflows.put(Workflow { id: id.into(), ..part.workflows[0].clone() });
        }
        let found = cheapest(&network(&model)).staffing;
        let worst =
            |servers: &[u32]| (0..3).map(|it| share_of(&model, it, servers)).fold(1.0, f64::min);
        assert!(worst(&found.servers) > 0.895, "seed {seed}: {found:?}");
        assert_eq!(found.verdict(), Some(Verdict::Met));
        let one_fewer = found.servers.iter().sum::<u32>() - 1;
        for servers in every_staffing(&[1..=12, 1..=12]).filter(|it| it[0] + it[1] == one_fewer) {
            assert!(worst(&servers) < 0.905, "seed {seed}: {servers:?} beats {found:?}");
        }
    }
}

#[test]
fn a_slow_pool_that_would_take_work_from_a_quick_one_is_left_out() {
    let options = [("quick", 1.0), ("slow", 20.0)]
        .map(|(pool, mean)| Alternative { pool: pool.into(), time: exponential(mean) });
    let model = Sketch::arriving(exponential(1.0))
        .deadline(4.0)
        .pool("quick", 1)
        .pool("slow", 5)
        .node("a", Kind::Activity(Activity::by(options, fixed(0.0))))
        .paths("start a end");
    let exact = Queue::smallest(PerSecond(1.0), PerSecond(1.0), Seconds(4.0), Share(0.9)).unwrap();
    let found = cheapest(&network(&model));
    assert_eq!((found.staffing.servers, found.obstacle), (vec![exact.servers(), 0], None));
}
