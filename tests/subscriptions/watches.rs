use slackline_base::progress::Progress;
use slackline_project::{Model, Project, answer::findings_of};
use slackline_view::chart::Exhibit;

use super::sentences::watching;
use crate::support::{Sketch, exponential};

/// One case a second at one server.
pub fn queue(mean_work: f64) -> Project {
    Sketch::arriving(exponential(1.0))
        .deadline(1.0)
        .station("a", 1, exponential(mean_work))
        .paths("start a end")
}

/// The values of the alerts in a report's findings, and how many figures they mark.
fn reported(project: Project, sentences: &[&str]) -> (Vec<String>, Vec<Option<f64>>, usize) {
    let project = Project { subscriptions: watching(sentences), ..project };
    let findings =
        findings_of(&project, Model::Workflow(&project.workflows[0]), &Progress::default())
            .unwrap();
    let Exhibit::Table(table) = &findings.exhibits[0] else { panic!("no watch fired") };
    let (measures, values) =
        table.rows.iter().map(|row| (row[2].to_string(), row[3].figure().map(|it| it.0))).unzip();
    (measures, values, findings.overlay.figures.iter().filter(|it| !it.badges.is_empty()).count())
}

#[test]
fn the_findings_of_a_queue_hold_its_alerts_at_the_values_of_theory() {
    let sentences = [
        "share within deadline below 90%",
        "mean time above 2 s",
        "utilization above 40%",
        "mean wait above 0.1 s",
    ];
    let (measures, values, marked) = reported(queue(0.5), &sentences);
    assert_eq!(measures, ["Share within deadline", "Utilization", "Mean wait"]);
    for (value, theory) in values.into_iter().zip([1.0 - (-1f64).exp(), 0.5, 0.5]) {
        assert!((value.unwrap() - theory).abs() < 0.02, "{value:?} for {theory}");
    }
    assert_eq!(marked, 2);
}

#[test]
fn an_overloaded_model_fires_every_watch_against_high_values() {
    let sentences =
        ["share within deadline below 90%", "mean time above 2 d", "utilization 85% to 100%"];
    assert_eq!(reported(queue(1.3), &sentences).1, [Some(0.0), None, Some(1.0)]);
}
