//! "Model this": traces of a known system give back its shape, its numbers and its latency.

use rand::RngExt;
use slackline_base::{problem::Severity, random::Key};
use slackline_project::Project;
use slackline_simulation::{Pool, simulator::distance};
use slackline_traces::load::{Deployment, Modelled};
use slackline_workflow::Kind;

use super::fixtures::{delayed, measure, protobuf, read, trace};
use crate::support::{repository, runs, simulate};

fn model(deployment: &Deployment, service: &str, name: &str) -> (Project, Vec<String>) {
    let made = deployment.traced.as_ref().unwrap().model(service, name, &Default::default());
    let Modelled { workflow, pools, notes } = made.unwrap();
    (Project::of(workflow, pools), notes)
}

/// Every 500 ms, web works for 10 ms. It then calls cart twice in a row while it waits for price,
/// and last pays by card (30%), by invoice (50%) or not at all. A call takes 2 ms to get there and back.
fn shop() -> Deployment {
    let mut draws = Key::new(1).draws(0);
    let lines = (1..=600).flat_map(|number| {
        let mut text = String::new();
        let mut call = |id: u64, to: &str, start: u64, work: u64| {
            let [there, done, back] = [start + 1, start + 1 + work, start + 2 + work];
            text += &format!(
                "{id} 1 web@a client {start} {back}; {} {id} {to}@b server {there} {done} do\n",
                id + 1
            );
            back
        };
        let once = call(2, "cart", 10, 8);
        let both = call(4, "cart", once, 8).max(call(6, "price", 10, draws.random_range(5..40)));
        let end = match number % 10 {
            0..3 => call(8, "card", both, 100),
            3..8 => call(8, "invoice", both, 30),
            _ => both,
        };
        delayed(
            trace(number, &format!("{text} 1 0 web@a server 0 {end} buy; 20 1 web@a producer 1 2")),
            500 * number,
        )
    });
    read(protobuf(&Vec::from_iter(lines)))
}

#[test]
fn the_workflow_has_the_shape_and_the_numbers_of_the_system() {
    let deployment = shop();
    assert_eq!(deployment.entries()[0], ("web".into(), "buy".into()));
    let (project, notes) = model(&deployment, "web", "buy");
    let workflow = &project.workflows[0];
    let problems = project.lower(workflow).problems;
    assert!(problems.iter().all(|it| it.severity == Severity::Placeholder), "{problems:?}");
    assert!(project.pools.iter().all(|pool| pool.placeholder) && workflow.doubts.is_empty());
    assert_eq!(
        Vec::from_iter(project.pools.iter().map(Pool::label)),
        ["card", "cart", "invoice", "price", "web"]
    );
    assert!(project.pools.iter().all(|pool| pool.servers == 1));
    assert_eq!(workflow.arrivals.every.moments().mean, 0.5);
    let work = |name: &str| {
        workflow.activities().find(|(node, _)| node.name == name).unwrap().1.time.moments().mean
    };
    assert_eq!([work("web buy"), work("cart do ×2"), work("card do")], [0.01, 0.016, 0.1]);
    let gateways = |kind: Kind| workflow.nodes.iter().filter(|node| node.kind == kind).count();
    assert_eq!([gateways(Kind::Parallel), gateways(Kind::Exclusive)], [2, 2]);
    let mut shares: Vec<f64> =
        workflow.flows.iter().filter_map(|flow| Some(flow.probability?.0)).collect();
    shares.sort_by(f64::total_cmp);
    assert_eq!(shares, [0.2, 0.3, 0.5]);
    assert!(notes.iter().any(|note| note.starts_with("600 messages")), "{notes:?}");
}

#[test]
fn simulated_latency_is_close_to_the_traced() {
    let bank = read(std::fs::read(repository("samples/bank.jsonl.gz")).unwrap());
    for (deployment, service, name, tolerance) in
        [(shop(), "web", "buy", 0.03), (bank, "teller", "transfer", 0.1)]
    {
        let project = model(&deployment, service, name).0;
        let (observed, outcome) =
            (&project.workflows[0].observed, simulate(&project, &runs(4, 4000)).unwrap());
        let traced = deployment.operations.iter().find(|it| it.name == name).unwrap().processing.0;
        assert!(
            (outcome.mean.value / traced - 1.0).abs() < tolerance,
            "{:?} for {traced}",
            outcome.mean
        );
        let apart = distance(observed, &outcome.histogram).unwrap();
        assert!(apart.0 < tolerance * traced, "{apart} apart");
    }
}

#[test]
fn a_pool_has_a_server_for_each_replica_and_each_call_that_it_works_on_at_once() {
    let lines = (0..200).flat_map(|it| {
        let owner = if it % 2 == 0 { "web@a server 0 50" } else { "web@b server 0 5" };
        delayed(trace(it + 1, &format!("1 0 {owner}")), 10 * it)
    });
    let (project, notes) = model(&read(protobuf(&Vec::from_iter(lines))), "web", "op");
    assert_eq!(project.pools[0].servers, 3 + 1);
    assert!(notes[1].contains("web 4 on 2 replicas"));
    assert!(project.workflows[0].doubts[0].reason.contains("waiting for a worker"));
}

#[test]
fn other_work_of_a_modelled_service_is_a_doubt() {
    let lines = (0..20).flat_map(|it| {
        let operation = if it % 2 == 0 { "buy" } else { "browse" };
        delayed(trace(it + 1, &format!("1 0 web@a server 0 5 {operation}")), 10 * it)
    });
    let project = model(&read(protobuf(&Vec::from_iter(lines))), "web", "buy").0;
    let [doubt] = &project.workflows[0].doubts[..] else { panic!("{project:?}") };
    assert!(doubt.reason.contains("\"browse\"") && doubt.element == Some("web".into()));
}

#[test]
fn endless_nesting_is_folded_and_one_trace_is_too_few() {
    let nested: String = (1..500)
        .map(|id| format!("{id} {} s{}@a server {id} {} op{id}\n", id - 1, id % 2, 2000 - id))
        .collect();
    let lines = Vec::from_iter((1..=2).flat_map(|it| delayed(trace(it, &nested), 9000 * it)));
    let (project, notes) = model(&read(protobuf(&lines)), "s1", "op1");
    assert!(
        notes.iter().any(|note| note.contains("Other calls"))
            && project.workflows[0].nodes.len() < 40
    );
    assert!((simulate(&project, &runs(2, 10)).unwrap().mean.value - 1.998).abs() < 1e-3);
    assert!(
        measure("1 0 web@a server 0 9")
            .traced
            .unwrap()
            .model("web", "op", &Default::default())
            .is_err()
    );
}
