//! The engines on the samples, the benchmark cases and other saved projects, whose answers are known.

use slackline::samples::Sample;
use slackline_base::{progress::Progress, verdict::Verdict};
use slackline_project::Project;
use slackline_simulation::{
    queueing::Analysis,
    simulator::{Halt, Settings},
    staffing::{LeverChange, Proposal, Refusal, Search},
};

use crate::support::*;

#[test]
fn all_three_engines_give_the_same_result_for_order13() {
    for name in ["order13", "order13-shared"] {
        assert_engines_agree(&case(name), name);
    }
}

#[test]
fn order13_has_its_known_values() {
    for project in [case("order13"), Sample::ORDER.project().unwrap()] {
        let outcome = simulate(&project, &Settings::default()).unwrap();
        assert!(outcome.is_precise());
        assert_eq!(outcome.verdict(), Some(Verdict::Missed));
        assert_agrees(outcome.on_time.unwrap(), 0.7252);
        [(outcome.mean, 4.328), (outcome.p50, 3.865), (outcome.p90, 6.84), (outcome.p99, 12.23)]
            .into_iter()
            .for_each(|(estimate, known)| assert_agrees(estimate, known));
    }
}

#[test]
fn order13_has_its_known_critical_paths() {
    let mut project = case("order13");
    let (names, length) = critical(&project);
    assert_eq!(names, "a1 a2 a5 a6 a7 a8 a9 a10 a12 a13");
    assert!((length - 4.6158096).abs() < 1e-7);
    assert_eq!(Analysis::of(&network(&project)).caveats, [""; 0]);

    project.pools.update(|_| true, |pool| pool.servers = 1);
    project.workflows.update(|_| true, |workflow| workflow.arrivals.every = exponential(1.0));
    assert_eq!(critical(&project).0, "a1 a2 a5 a6 a7 a11 a12 a13");
}

#[test]
fn a_terminate_end_and_a_long_delay_do_not_hide_an_overload() {
    let load = &loads(&fault("overload-terminate")).pools[0];
    assert!(load.is_overloaded() && (load.utilization - 1.03).abs() < 1e-9, "{load:?}");
}

#[test]
fn a_pool_whose_callers_hang_up_is_full_but_not_overloaded() {
    let mut project = fault("give-up");
    project.pools.update(|_| true, |pool| pool.servers = 1);
    let load = &loads(&project).pools[0];
    assert!(!load.is_overloaded() && load.utilization > 0.99, "{load:?}");
}

#[test]
fn cancelling_stops_a_run_after_its_partial_results() {
    let (progress, mut partials) = (Progress::default(), Vec::new());
    let network = network(&case("order13"));
    let result = slackline_simulation::simulator::simulate(
        &network,
        &Analysis::of(&network),
        &Settings::default(),
        &progress,
        |partial| {
            partials.push(partial.replications);
            if partials.len() == 2 {
                progress.cancel();
            }
        },
    );
    assert!(matches!(result, Err(Halt::Cancelled(_))));
    assert_eq!(partials, [2, 4]);
}

#[test]
#[ignore = "needs Python with SimPy"]
fn shared_pools_agree_with_simpy() {
    let folder = tempfile::tempdir().unwrap();
    for project in [case("order13-shared"), Recipe { shared_pools: 3, ..Recipe::MIXED }.make(3)] {
        let theirs =
            &peer::simpy(&peer::export(&project, folder.path()), [10, 20_000, 2000])["mean_s"];
        let (mean, error) =
            (theirs["value"].as_f64().unwrap(), theirs["standard_error"].as_f64().unwrap());
        let ours = simulate(&project, &runs(16, 200_000)).unwrap().mean;
        assert!(
            (ours.value - mean).abs() < 4.0 * error + ours.margin() && error < 0.02 * mean,
            "{ours:?} {theirs}"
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
fn a_search_stops_when_it_is_cancelled() {
    let (network, progress) = (network(&Sample::ORDER.project().unwrap()), Progress::default());
    let stopped = Search::new(&network, 1, &progress).unwrap().cheapest(|_| progress.cancel());
    assert!(matches!(stopped, Err(Refusal::Halted(Halt::Cancelled(_)))));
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

#[test]
fn the_papers_method_meets_the_deadline_of_order13_with_times_that_it_derives() {
    let (order, progress) = (network(&Sample::ORDER.project().unwrap()), Progress::default());
    let derived = Search::new(&order, 1, &progress).unwrap().by_paper(&[]).unwrap().staffing;
    assert!(derived.meets(order.target) && derived.cost_per_hour >= 27.0, "{derived:?}");
}
