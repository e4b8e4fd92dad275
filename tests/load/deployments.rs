//! Deployments in a project: their file, their edits and their map.

use slackline_project::{
    History, Project,
    file::{read, write},
};
use slackline_traces::{
    diagram::diagram,
    edit::{Alteration, DeploymentEdit},
    load::{Arrows, Assessment, Call, Deployment, HostNode},
};

use super::fixtures::{self, assert_near, measure, protobuf, random, sums};
use crate::support::repository_text;

fn planned() -> Deployment {
    read(&repository_text("samples/bank-plan.ron")).unwrap().deployments[0].clone()
}

fn project(deployment: Deployment) -> Project {
    let mut project = Project::default();
    project.deployments.add(deployment);
    project
}

fn altered(deployment: Deployment, alterations: Vec<Alteration>) -> Result<Deployment, String> {
    let mut history = History::new(project(deployment));
    let edit = DeploymentEdit::In(history.project().deployments[0].id.clone(), alterations);
    history
        .apply("", vec![slackline_project::Edit::Deployment(edit)], None)
        .map_err(|it| it.to_string())?;
    Ok(history.project().deployments[0].clone())
}

fn try_on(object: &str, nodes: &[&str]) -> Alteration {
    Alteration::TryOn(object.into(), nodes.iter().map(Into::into).collect())
}

#[test]
fn a_measured_deployment_is_saved_exactly() {
    let mut measured = sums(fixtures::read(protobuf(&random(5, 60))));
    measured.objects.update(|it| it.node.is_some(), |it| it.try_on = vec!["a".into(), "b".into()]);
    let project = project(measured);
    assert_eq!(read(&write(&project).unwrap()).unwrap(), project);
}

#[test]
fn a_file_that_cannot_be_scored_is_refused_by_its_place() {
    let x = r#"nodes: [(id: "a")], objects: [(id: "x", node: "a")]"#;
    for (fields, complaint) in [
        (r#"objects: [(id: "x", node: "b")]"#.to_owned(), r#"object "x": no node has the id "b""#),
        (r#"nodes: [(id: "x")], objects: [(id: "x")]"#.to_owned(), "same id"),
        (r#"nodes: [(id: "a")], objects: [(id: "x", try_on: ["a"])]"#.to_owned(), "external"),
        (
            format!(r#"{x}, calls: [(from: "x", to: "y", count: 1.0)]"#),
            r#"no object has the id "y""#,
        ),
        (format!(r#"{x}, calls: [(from: "x", to: "x", count: NaN)]"#), "too large"),
        (format!(r#"{x}, links: [(from: "a", to: "a"), (from: "a", to: "a")]"#), "twice"),
        ("period: 0".to_owned(), "period"),
        ("scoring: (weights: (time: -1.0))".to_owned(), "weight"),
        ("hosts: []".to_owned(), "hosts"),
    ] {
        let message =
            read(&format!("(format: 1, deployments: [({fields})])")).unwrap_err().to_string();
        assert!(message.contains(complaint), "{message}");
    }
    let call = Call { from: "teller".into(), to: "rates".into(), count: -1.0, wait: None };
    assert!(altered(planned(), vec![Alteration::PutCall(call)]).is_err());
    assert!(altered(planned(), vec![try_on("rates", &["nowhere"])]).is_err());
}

#[test]
fn settling_keeps_every_count_of_the_trials() {
    let trials = vec![
        try_on("screening", &["app-1", "app-2"]),
        try_on("teller", &["web-1", "db-1", "app-2"]),
        try_on("rates", &["web-1"]),
    ];
    let tried = altered(planned(), trials).unwrap();
    let settled = altered(tried.clone(), vec![Alteration::Settle]).unwrap();
    assert_eq!((settled.has_trials(), settled.objects.len()), (false, 10));
    let [tried, settled] = [tried, settled].map(|it| Assessment::of(&it).loads);
    for (a, b) in tried.nodes.iter().zip(&settled.nodes) {
        let [a, b] = [a, b]
            .map(|it| [it.usage.objects, it.usage.replies, it.usage.requests, it.usage.self_time]);
        assert_near(a, b);
    }
    assert_eq!(tried.links.len(), settled.links.len());
    tried
        .links
        .iter()
        .zip(&settled.links)
        .for_each(|(a, b)| assert_near([a.requests], [b.requests]));
}

#[test]
fn removing_a_node_takes_all_that_refers_to_it() {
    let left = altered(
        planned(),
        vec![try_on("audit", &["app-2", "app-1"]), Alteration::Remove(vec!["app-1".into()])],
    )
    .unwrap();
    assert_eq!(
        (left.objects.len(), left.calls.len(), left.links.len(), left.has_trials()),
        (4, 1, 2, false)
    );
}

#[test]
fn a_new_measurement_keeps_spare_nodes_and_trials() {
    let spare = Alteration::PutNode(HostNode { id: "spare".into(), ..HostNode::default() });
    let later = measure("1 0 web@a server 0 50; 2 0 pay@c server 0 5");
    let alterations =
        vec![spare, try_on("web@a", &["spare"]), Alteration::Measure(Box::new(later))];
    let deployment =
        altered(measure("1 0 web@a server 0 9; 2 0 old@b server 0 5"), alterations).unwrap();
    assert_eq!(deployment.short_names(), ["a", "c", "spare"]);
    assert_near([Assessment::of(&deployment).loads.nodes[2].usage.self_time], [0.05]);
}

#[test]
fn on_a_map_objects_lie_in_their_nodes_and_no_arrow_passes_behind_one() {
    let crowded = vec![
        try_on("teller", &["web-1", "web-1", "web-1", "db-1"]),
        Alteration::Place("web-1".into(), Some([0.0, 0.0].into())),
        Alteration::Place("db-1".into(), Some([200.0, 20.0].into())),
    ];
    let by_links = Deployment { arrows: Arrows::Links, ..planned() };
    for deployment in [
        planned(),
        altered(planned(), crowded).unwrap(),
        by_links,
        fixtures::read(protobuf(&random(6, 9))),
    ] {
        let map = diagram(&deployment);
        for (index, figure) in map.figures.iter().enumerate() {
            assert!(
                figure.owner.is_none_or(|node| map.figures[node].rect.contains_rect(figure.rect))
            );
            let mut peers = map.figures[..index].iter().filter(|it| it.owner == figure.owner);
            assert!(!peers.any(|it| it.rect.intersects(figure.rect)), "{}", figure.label);
        }
        for connector in &map.connectors {
            let points = connector
                .points
                .windows(2)
                .flat_map(|it| (1..50).map(|step| it[0].lerp(it[1], step as f32 / 50.0)));
            let mut behind = points.flat_map(|point| {
                map.figures
                    .iter()
                    .filter(move |it| it.owner.is_some() && it.rect.shrink(2.0).contains(point))
            });
            assert!(behind.next().is_none(), "{}", connector.id);
        }
    }
}
