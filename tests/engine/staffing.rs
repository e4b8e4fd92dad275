use std::ops::RangeInclusive;

use slackline::samples::Sample;
use slackline_base::{
    progress::Progress,
    units::{PerSecond, Seconds, Share},
};
use slackline_project::Project;
use slackline_simulation::{
    network::Network,
    queueing::{Analysis, Queue},
    simulator::{Halt, Settings},
    staffing::{LeverChange, Promise, Proposal, Refusal, Search, minimal_servers, staffed},
};

use crate::support::*;

pub fn cheapest(network: &Network) -> Proposal {
    Search::new(network, 1, &Progress::default()).unwrap().cheapest(drop).unwrap()
}

fn one_queue(arrivals: f64, service: f64, servers: u32, deadline: f64) -> Project {
    let sketch = Sketch::arriving(exponential(arrivals.recip())).deadline(deadline);
    sketch.station("a", servers, exponential(service.recip())).paths("start a end")
}

/// The share on time, from other random numbers than any search sees.
pub fn share(network: &Network, servers: &[u32], cases: u64) -> f64 {
    let (network, progress) = (staffed(network, servers), Progress::default());
    let analysis = slackline_simulation::simulator::survey(&network, &progress).unwrap();
    let settings = Settings { seed: 77, ..runs(8, cases) };
    let outcome = analysis.is_stable().then(|| {
        slackline_simulation::simulator::simulate(&network, &analysis, &settings, &progress, drop)
            .unwrap()
    });
    outcome.map_or(0.0, |it| it.on_time.unwrap().value)
}

/// Every staffing within a range for each pool.
pub fn every_staffing(ranges: &[RangeInclusive<u32>]) -> impl Iterator<Item = Vec<u32>> + use<> {
    let extend = |heads: Vec<Vec<u32>>, range: &RangeInclusive<u32>| {
        let longer =
            |head| range.clone().map(move |count| [Vec::as_slice(head), &[count]].concat());
        heads.iter().flat_map(longer).collect()
    };
    ranges.iter().fold(vec![Vec::new()], extend).into_iter()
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
fn order13_needs_27_servers_and_the_change_says_so() {
    let (network, progress) = (network(&Sample::ORDER.project().unwrap()), Progress::default());
    let mut search = Search::new(&network, 1, &progress).unwrap();
    let Proposal { staffing, obstacle } = search.cheapest(drop).unwrap();
    assert_eq!((staffing.servers.iter().sum::<u32>(), obstacle), (27, None));
    assert_agrees(staffing.on_time.unwrap(), 0.915);
    let change = staffing.change_from(&search.today().unwrap(), &network);
    assert!(
        change.starts_with("+1 Pricing, +1 Card payments, +1 Billing, −1")
            && change.contains("same cost, 72."),
        "{change}"
    );

    let with_26 = search.within(26.0).unwrap().staffing;
    assert_eq!(with_26.cost_per_hour, 26.0);
    assert_agrees(with_26.on_time.unwrap(), 0.862);
    let least: u64 = Analysis::of(&network).pools.iter().map(|it| it.servers_needed).sum();
    assert_eq!(search.within(3.0), Err(Refusal::Budget(least as f64)));
    let curve = search.curve().unwrap();
    assert!(
        curve.len() > 5
            && curve
                .windows(2)
                .all(|it| it[0].cost_per_hour < it[1].cost_per_hour && it[0].share < it[1].share)
    );
}

#[test]
fn no_cheaper_staffing_of_a_small_workflow_meets_the_target() {
    for seed in 0..6 {
        let recipe = Recipe {
            activities: 3 + seed as usize % 2,
            shared_pools: 3 * (seed as usize % 2),
            ..Recipe::MIXED
        };
        let mut project = recipe.make(seed);
        let mut costs = [3.0, 1.0, 2.0].into_iter().cycle().skip(seed as usize);
        project.pools.update(
            |_| true,
            |pool| (pool.servers, pool.cost_per_hour) = (40, costs.next().unwrap()),
        );
        let used = project.workflows[0].clone();
        project.pools.retain(|pool| used.pools().any(|it| *it == pool.id));
        let unhindered = simulate(&project, &runs(4, 5000)).unwrap().p90.value;
        project.workflows.update(|_| true, |it| it.deadline = Some(Seconds(1.12 * unhindered)));
        let network = network(&project);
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
    let mut project = sketch
        .station("a", 9, exponential(0.9))
        .station("b", 1, exponential(0.9))
        .paths("start a b end");
    project.pools.update(|it| it.id == "a".into(), |it| it.locked = true);
    project.pools.update(|it| it.id == "b".into(), |it| it.at_least = Some(4));
    assert_eq!(cheapest(&network(&project)).staffing.servers, [9, 4]);

    project
        .pools
        .update(|it| it.id == "b".into(), |it| (it.at_least, it.at_most) = (None, Some(1)));
    let obstacle = cheapest(&network(&project)).obstacle.unwrap();
    assert!(obstacle.cause.contains("limits on b ") && obstacle.slow.is_empty(), "{obstacle}");
}

#[test]
fn work_that_is_too_slow_is_named_with_the_best_that_can_be_had() {
    let sketch = Sketch::arriving(exponential(1.0)).deadline(2.5);
    let project = sketch
        .station("quick", 1, fixed(0.5))
        .station("slow", 3, exponential(2.0))
        .paths("start quick slow end");
    let obstacle = cheapest(&network(&project)).obstacle.unwrap();
    assert_eq!(obstacle.slow, ["slow"]);
    assert!((obstacle.best_share.unwrap().0 - (1.0 - (-1.0f64).exp())).abs() < 0.01);
    assert!((obstacle.best_deadline.unwrap().0 / (0.5 + 2.0 * 10f64.ln()) - 1.0).abs() < 0.02);
}

#[test]
fn with_working_hours_no_cheaper_staffing_meets_the_target() {
    let network = network(&Sample::CLAIMS.project().unwrap());
    let found = cheapest(&network).staffing;
    assert!(share(&network, &found.servers, 5000) > network.target.0 - 0.01, "{found:?}");
    // Clerks and assessors are paid for five days of 8 h and late clerks for six, less two holidays.
    let cost = |servers: &[u32]| {
        let hourly = [30.0 * 40.0, 36.0 * 48.0, 55.0 * 40.0].map(|weekly| weekly / 168.0);
        servers.iter().zip(hourly).map(|(&count, cost)| f64::from(count) * cost).sum::<f64>()
    };
    assert!((found.cost_per_hour / cost(&found.servers) - 1.0).abs() < 0.01, "{found:?}");
    let cheaper = every_staffing(&[1..=9, 0..=6, 1..=5]);
    let cheaper: Vec<_> = cheaper.filter(|it| cost(it) < 0.999 * cost(&found.servers)).collect();
    assert!(cheaper.len() > 3);
    for servers in cheaper {
        assert!(
            share(&network, &servers, 5000) < network.target.0 + 0.01,
            "{servers:?} beats {found:?}"
        );
    }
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

    let (order, progress) =
        (crate::support::network(&Sample::ORDER.project().unwrap()), Progress::default());
    let derived = Search::new(&order, 1, &progress).unwrap().by_paper(&[]).unwrap().staffing;
    assert!(derived.meets(order.target) && derived.cost_per_hour >= 27.0, "{derived:?}");
}

#[test]
fn a_search_stops_when_it_is_cancelled() {
    let (network, progress) = (network(&Sample::ORDER.project().unwrap()), Progress::default());
    let stopped = Search::new(&network, 1, &progress).unwrap().cheapest(|_| progress.cancel());
    assert!(matches!(stopped, Err(Refusal::Halted(Halt::Cancelled(_)))));
}

#[test]
fn work_that_no_pool_may_keep_up_with_is_not_called_too_slow() {
    let obstacle = cheapest(&network(&one_queue(1000.0, 1e-5, 1, 1e6))).obstacle.unwrap();
    assert!(obstacle.cause.contains("1,000,000 servers"), "{obstacle}");
}

#[test]
fn the_papers_method_names_the_lock_that_leaves_a_pool_overloaded() {
    let mut project = one_queue(3.0, 1.0, 2, 60.0);
    project.pools.update(|_| true, |pool| pool.locked = true);
    let (network, progress) = (network(&project), Progress::default());
    let proposal = Search::new(&network, 1, &progress).unwrap().by_paper(&[]).unwrap();
    assert!(proposal.obstacle.unwrap().cause.contains("Raise or unlock"));
}

#[test]
fn no_small_change_is_said_to_help_a_pool_that_stays_overloaded() {
    let network = network(&one_queue(100.2, 1.0, 99, 60.0));
    assert_eq!(Search::new(&network, 1, &Progress::default()).unwrap().levers(), Ok(Vec::new()));
}

#[test]
fn levers_keep_to_locks_and_limits() {
    let mut project = Sample::ORDER.project().unwrap();
    let hires = |project: &Project| {
        let network = network(project);
        let levers = Search::new(&network, 1, &Progress::default()).unwrap().levers().unwrap();
        let pools = levers.into_iter().filter_map(|it| match it.change {
            LeverChange::Hire(pool) => Some(network.pools[pool].id.clone()),
            LeverChange::SpeedUp(_) => None,
        });
        pools.collect::<Vec<_>>()
    };
    let free = hires(&project);
    project.pools.update(|it| it.id == free[0], |it| it.locked = true);
    project.pools.update(|it| it.id == free[1], |it| it.at_most = Some(it.servers));
    project.pools.update(|it| it.id == free[2], |it| it.at_most = Some(it.servers + 1));
    assert_eq!(hires(&project), free[2..]);
}
