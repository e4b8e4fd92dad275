use slackline::samples::Sample;
use slackline_base::verdict::Cause;
use slackline_mining::{
    calibration::{Log, calibrate},
    logs,
};
use slackline_project::Project;

use super::*;
use crate::support::*;

fn read(text: &str) -> Log {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), text).unwrap();
    logs::read(file.path(), &Default::default()).unwrap()
}

fn fixture_text(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

fn own_log_text(project: &Project, cases: u32, seed: u64) -> String {
    let folder = tempfile::tempdir().unwrap();
    write_simulated_log(&folder.path().join("log.csv"), project, cases, seed);
    std::fs::read_to_string(folder.path().join("log.csv")).unwrap()
}

fn own_log(project: &Project, cases: u32, seed: u64) -> Log {
    read(&own_log_text(project, cases, seed))
}

fn fitted(project: &Project, log: &Log) -> Project {
    calibrate(project, &project.workflows[0], log).unwrap().project
}

#[test]
fn a_model_calibrated_to_its_own_log_has_no_doubt() {
    for sample in [Sample::CLAIMS, Sample::HELP_DESK] {
        let truth = sample.project().unwrap();
        for (cases, seed) in [(2000, 1), (5000, 1), (5000, 2)] {
            let found = fitted(&truth, &own_log(&truth, cases, seed));
            assert_eq!(found.workflows[0].doubts, [], "{cases} cases from seed {seed}");
            assert_near(cases_a_week(&found), cases_a_week(&truth), 0.08);
        }
    }
}

#[test]
fn what_a_log_cannot_tell_is_kept() {
    let mut truth = Sample::CLAIMS.project().unwrap();
    truth
        .pools
        .update(|_| true, |it| (it.locked, it.at_least, it.at_most) = (true, Some(1), Some(9)));
    let text = own_log_text(&truth, 3000, 1);
    let people =
        text.replace("Late clerks", "Lee").replace("Clerks", "Kim").replace("Assessors", "Sam");
    let nobody = text.replacen("resource", "remark", 1);
    for text in [&text, &people, &nobody] {
        let found = fitted(&truth, &read(text));
        assert_eq!((&found.pools, &found.scenarios), (&truth.pools, &truth.scenarios));
        assert!(truth.calendars.iter().all(|it| found.calendars.get(&it.id) == Some(it)));
        for ((_, a), (_, b)) in truth.workflows[0].activities().zip(found.workflows[0].activities())
        {
            assert!(a.priority == b.priority && a.pools().eq(b.pools()), "{b:?}");
        }
    }
}

#[test]
fn a_pool_that_the_log_lacks_stays_while_a_scenario_names_it() {
    let truth = Sample::CLAIMS.project().unwrap();
    let text = own_log_text(&truth, 300, 1).replace("Assessors", "Clerks");
    let mut project = truth.clone();
    project.workflows.update(
        |_| true,
        |workflow| {
            let assess = workflow.nodes.get_mut(&"assess".into()).unwrap().activity_mut().unwrap();
            assess
                .or
                .push(slackline_workflow::Alternative { pool: "clerks".into(), time: fixed(1.0) });
        },
    );
    let found = fitted(&project, &read(&text));
    assert!(found.workflows[0].pools().all(|pool| pool.as_str() != "assessors"));
    assert!(found.pools.contains(&"assessors".into()));
}

#[test]
fn a_wait_that_the_model_lacks_is_a_doubt_until_a_better_fit_replaces_it() {
    let model = |wait: f64| {
        let sketch = Sketch::arriving(exponential(3600.0)).station("a", 2, fixed(600.0));
        let sketch = sketch.node("wait", slackline_workflow::Kind::Delay(fixed(wait)));
        sketch.station("b", 2, fixed(600.0)).paths("start a wait b end")
    };
    let [quick, slow] = [0.0, 6000.0].map(|wait| own_log(&model(wait), 1000, 1));
    let poor = fitted(&fitted(&model(0.0), &slow), &slow);
    let found = doubts(&poor, Cause::PoorFit);
    assert!(
        matches!(&found[..], [only] if only.contains("2 h on average in the log, and 20")),
        "{found:?}"
    );
    assert_eq!(fitted(&poor, &quick).workflows[0].doubts, []);
}

#[test]
fn six_names_on_three_shifts_are_not_taken_for_a_good_fit() {
    let found = fitted(&open("logs/desk.ron"), &read(&fixture_text("logs/three-shifts.csv")));
    assert_eq!(doubts(&found, Cause::PoorFit).len(), 1);
}

#[test]
fn three_days_do_not_vouch_for_a_week_or_for_a_timer() {
    let log = read(&fixture_text("logs/three-days.csv"));
    let once = fitted(&open("logs/timer-between.bpmn"), &log);
    for project in [&once, &fitted(&once, &log)] {
        assert!(
            doubts(project, Cause::PartialEvidence)[0]
                .contains("Thursday, Friday, Saturday, Sunday")
        );
        let all = project.lower(&project.workflows[0]).doubts;
        assert!(all.iter().any(|it| it.cause == Cause::Placeholder && it.reason.contains("Pause")));
    }
}

#[test]
fn cases_that_lack_an_activity_do_not_bias_the_probabilities() {
    let text = fixture_text("logs/bias.csv");
    // The same where every case goes on after the join.
    let last: String = (0..100)
        .map(|case| format!("{case},Z,r,2024-02-01 00:00:00,2024-02-01 00:01:00\n"))
        .collect();
    let changes = [
        (r#"(id:"e",kind:End)"#, r#"(id:"e",kind:End),(id:"Z",kind:Activity(time:Fixed(1)))"#),
        (r#"(from:"j",to:"e")"#, r#"(from:"j",to:"Z"),(from:"Z",to:"e")"#),
    ];
    for (changes, text) in [(&[][..], text.clone()), (&changes, text + &last)] {
        let found = fitted(&open_changed("logs/bias.ron", changes), &read(&text));
        let to_b = found.workflows[0].flows.iter().find(|it| it.to.as_str() == "B").unwrap();
        assert_eq!(to_b.probability.unwrap().0, 0.2);
        assert!(
            doubts(&found, Cause::PoorFit)
                .iter()
                .any(|it| it.contains("95 of the log's 100 cases"))
        );
    }
}

#[test]
fn lifecycles_give_the_time_that_was_worked() {
    // Each event is a resource, an instance, a transition and a minute.
    for (events, case_minutes) in [
        ("Ann 1 start 0, Ann 1 ate_abort 1, Ann 2 start 30, Ann 2 complete 40", 40.0),
        ("Ann - start 0, Ann - ate_abort 1, Ann - start 30, Ann - complete 40", 40.0),
        ("Ann 1 start 0, Bob 1 reassign 5, Bob 1 complete 10", 10.0),
        ("Ann - schedule 0, Ann - start 5, Bob - complete 15", 10.0),
        ("Ann 1 start 0, Ann 1 suspend 4, Ann 1 resume 34, Ann 1 complete 40", 40.0),
        ("Ann 1 start 0, Ann 2 start 5, Ann 2 complete 15, Ann 1 pi_abort 20", 20.0),
    ] {
        let (mut xes, mut table) = (
            String::new(),
            "case,activity,resource,concept:instance,lifecycle,timestamp\n".to_owned(),
        );
        for case in 10..20 {
            xes += "<trace>";
            for event in events.split(", ") {
                let [who, label, transition, minute] = event.split(' ').collect::<Vec<_>>()[..]
                else {
                    panic!()
                };
                let (label, time) =
                    (label.trim_matches('-'), format!("2024-03-04T{case}:{minute:0>2}:00"));
                let keys = [
                    "concept:name",
                    "org:resource",
                    "concept:instance",
                    "lifecycle:transition",
                    "time:timestamp",
                ];
                let values = keys.into_iter().zip(["A", who, label, transition, &time]);
                let values: String = values
                    .map(|(key, value)| format!("<string key='{key}' value='{value}'/>"))
                    .collect();
                xes += &format!("<event>{values}</event>");
                table += &format!("{case},A,{who},{label},{transition},{time}\n");
            }
            xes += "</trace>";
        }
        for log in [read(&format!("<log>{xes}</log>")), read(&table)] {
            let found = fitted(&open("logs/one.bpmn"), &log);
            assert_eq!(network(&found).tasks[0].time, fixed(600.0), "{events}");
            assert_eq!(log.case_times(), [case_minutes * 60.0; 10], "{events}");
            assert_eq!(found.workflows[0].doubts.is_empty(), case_minutes == 10.0, "{events}");
        }
    }
}

#[test]
fn a_log_does_not_vouch_for_time_after_its_last_activity() {
    let sketch = Sketch::arriving(exponential(3600.0)).station("a", 2, fixed(600.0));
    let wait = slackline_workflow::Kind::Delay(fixed(6000.0));
    let model = sketch.node("wait", wait).paths("start a wait end");
    let found = fitted(&model, &own_log(&model, 500, 1));
    assert!(doubts(&found, Cause::PartialEvidence)[0].contains("only 10 min"));
}
