use slackline::{formats, samples::Sample};
use slackline_base::{units::Share, verdict::Cause};
use slackline_project::{Model, Project};
use slackline_simulation::simulator::Settings;

use super::*;
use crate::support::*;

/// One activity, with cases that come in office hours.
fn office(every: slackline_base::random::Distribution) -> Project {
    let mut project = Sketch::arriving(every).station("a", 1, fixed(60.0)).paths("start a end");
    project.calendars = Sample::CLAIMS.project().unwrap().calendars;
    project.workflows.update(|_| true, |it| it.arrivals.calendar = Some("office".into()));
    project.pools.update(|_| true, |it| it.calendar = Some("office".into()));
    project
}

#[test]
fn a_log_normal_time_that_only_its_maximum_tames_is_read() {
    let parameters = fixture("bpmn/cut-lognormal.json");
    let project = open_with_parameters(&fixture("logs/one.bpmn"), &parameters);
    // 600 + e¹⁸ Φ(ln 600 / 6 − 6) / Φ(ln 600 / 6)
    assert_near(network(&project).tasks[0].time.moments().mean, 630.9, 1e-4);
}

#[test]
fn an_export_that_prosimos_cannot_run_is_refused_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.json");
    for (name, cause) in [
        ("milestone", "Milestone \"m\""),
        ("or", "add up to 100%"),
        ("two-ends", "exactly one end"),
        ("user", "userTask"),
    ] {
        let project = open(&format!("bpmn/px-{name}.bpmn"));
        let model = Model::Workflow(&project.workflows[0]);
        let error = formats::export(&path, &project, model, &Default::default()).unwrap_err();
        assert!(error.to_string().contains(cause) && !path.exists(), "{error}");
    }
}

#[test]
#[ignore = "needs Python with Prosimos"]
fn prosimos_runs_what_is_exported_to_the_same_case_time() {
    let inclusive = |odds: [f64; 3]| {
        let mut project = open("bpmn/px-or.bpmn");
        let mut workflow = project.workflows[0].clone();
        for (flow, odds) in ["g_A", "g_B", "g_C"].into_iter().zip(odds) {
            workflow.flows.get_mut(&flow.into()).unwrap().probability = Some(Share(odds));
        }
        project.workflows.put(workflow);
        project
    };
    for project in [open("bpmn/px-thirds.ron"), inclusive([1.0, 0.5, 0.2]), inclusive([0.333; 3])] {
        let folder = tempfile::tempdir().unwrap();
        let theirs = peer::prosimos(&peer::export(&project, folder.path()), 8, 400);
        let ours = simulate(&project, &Settings { warmup: Some(0), ..runs(64, 400) }).unwrap().mean;
        assert_near(theirs["mean_s"].as_f64().unwrap(), ours.value, 0.15);
    }
}

#[test]
fn gaps_in_open_time_go_out_as_gaps_on_the_clock_with_the_same_cases_a_week() {
    for (every, cases) in [(exponential(4.0 * 3600.0), 10.0), (fixed(3600.0), 40.0)] {
        let folder = tempfile::tempdir().unwrap();
        let [model, parameters] = peer::export(&office(every), folder.path());
        let back = open_with_parameters(&model, &parameters);
        assert!(back.workflows[0].arrivals.on_the_clock);
        assert_near(cases_a_week(&back), cases, 0.01);
    }
}

#[test]
fn parameters_leave_alone_what_they_cannot_say() {
    let (folder, mut project) = (tempfile::tempdir().unwrap(), office(exponential(600.0)));
    project
        .pools
        .update(|_| true, |it| (it.locked, it.at_least, it.at_most) = (true, Some(1), Some(4)));
    let mut workflow = project.workflows[0].clone();
    workflow.arrivals.on_the_clock = true;
    workflow.nodes.get_mut(&"a".into()).unwrap().activity_mut().unwrap().priority = 3;
    project.workflows.put(workflow);
    let [_, parameters] = peer::export(&project, folder.path());
    let mut again = project.clone();
    formats::add_parameters(&mut again, &parameters).unwrap();
    assert_eq!((&again.pools, &again.calendars), (&project.pools, &project.calendars));
    assert_eq!(again.workflows[0].nodes, project.workflows[0].nodes);
}

#[test]
fn unsupported_sections_are_doubts_until_other_parameters_replace_them() {
    let (folder, mut project) = (tempfile::tempdir().unwrap(), case("order13"));
    let [_, parameters] = peer::export(&project, folder.path());
    let plain = std::fs::read_to_string(&parameters).unwrap();
    let batched = plain.replacen('{', r#"{"batch_processing": [{}], "case_attributes": [],"#, 1);
    for (text, count) in [(&batched, 1), (&batched, 1), (&plain, 0)] {
        std::fs::write(&parameters, text).unwrap();
        formats::add_parameters(&mut project, &parameters).unwrap();
        let found = doubts(&project, Cause::LeftOut);
        assert!(found.len() == count && found.iter().all(|it| it.contains("batch")), "{found:?}");
    }
}
