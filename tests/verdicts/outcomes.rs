use slackline_base::verdict::{Cause, Verdict};
use slackline_project::Project;
use slackline_simulation::simulator::{Engine, Outcome, Settings};

use super::{ask_about, drawn, fault_text};
use crate::support::{assert_agrees, network, read_project, runs, simulate};

/// Work of a second on average, and a timer that cuts it off after one, which it does in 1/e of cases.
const CUT: &str = r#"(id: "work", kind: Activity(time: Exponential(mean: "1 s"))),
    (id: "cut", kind: Boundary(on: "work", interrupts: true, probability: "100%", after: Fixed("1 s"))),"#;
const TIDY: &str = r#"(id: "tidy", kind: Activity(time: Fixed("1 s"))),"#;

fn outcome(project: &Project) -> Outcome {
    simulate(project, &runs(16, 3000)).unwrap()
}

#[test]
fn a_case_that_ends_right_after_its_work_is_cut_off_fails() {
    let in_scope = r#"(id: "scope", kind: SubProcess), (id: "in", kind: Start, within: "scope"),
        (id: "out", kind: End, within: "scope"),"#
        .to_owned()
        + &CUT.replace("kind:", "within: \"scope\", kind:");
    for (nodes, flows) in [
        (format!(r#"{CUT} (id: "lost", kind: End)"#), "start work end, cut lost"),
        (CUT.to_owned(), "start work end, cut end"),
        (CUT.to_owned(), "start work end"),
        (
            format!(r#"{CUT} (id: "wait", kind: Delay(Fixed("1 s")))"#),
            "start work end, cut wait end",
        ),
        (
            format!(r#"{CUT} {TIDY} (id: "lost", kind: End, style: "error")"#),
            "start work end, cut tidy lost",
        ),
        (
            format!(r#"{CUT} {TIDY} (id: "lost", kind: End, outcome: Failed)"#),
            "start work end, cut tidy lost",
        ),
        (
            format!(
                r#"{CUT} {TIDY} (id: "fork", kind: Parallel), (id: "join", kind: Parallel), (id: "or", kind: Exclusive)"#
            ),
            "start fork work or join end, cut or, fork tidy join",
        ),
        (in_scope, "start scope end, in work out, cut out"),
    ] {
        let outcome = outcome(&drawn(&nodes, flows));
        assert_agrees(outcome.failed, (-1f64).exp());
        assert_agrees(outcome.on_time.unwrap(), 1.0 - (-1f64).exp());
        assert_eq!(outcome.verdict(), Some(Verdict::Missed), "{flows}");
    }
}

#[test]
fn a_rescue_a_message_a_mere_wait_and_a_stated_end_fail_nothing() {
    for (nodes, flows) in [
        (format!("{CUT} {TIDY}"), "start work end, cut tidy end"),
        (CUT.replace(r#""cut","#, r#""cut", style: "message","#), "start work end, cut end"),
        (
            CUT.replace(r#"id: "work","#, r#"id: "work", style: "receiveTask","#),
            "start work end, cut end",
        ),
        (format!(r#"{CUT} (id: "fine", kind: End, outcome: Done)"#), "start work end, cut fine"),
        (CUT.replace("interrupts: true", "interrupts: false"), "start work end, cut end"),
    ] {
        let outcome = outcome(&drawn(&nodes, flows));
        assert_eq!((outcome.failed.value, outcome.verdict()), (0.0, Some(Verdict::Met)), "{nodes}");
    }
}

#[test]
fn an_end_that_only_follows_work_after_a_cut_is_in_doubt_until_it_is_stated() {
    let with = |more: &str| {
        drawn(
            &format!(r#"{CUT} {TIDY} (id: "lost", kind: End, {more})"#),
            "start work end, cut tidy lost",
        )
    };
    let unclear = outcome(&with(""));
    assert_eq!(unclear.verdict(), Some(Verdict::Unknown));
    let [doubt] = &unclear.doubts[..] else { panic!("{:?}", unclear.doubts) };
    assert_eq!((doubt.cause, doubt.element.clone()), (Cause::UnstatedOutcome, Some("lost".into())));
    assert_eq!(outcome(&with("outcome: Done")).verdict(), Some(Verdict::Met));
}

#[test]
fn every_engine_counts_the_ends_alike_and_failure_wins_over_done_over_ignored() {
    // Half are ignored, but for the fifth of all that a second path makes done or failed.
    let project = drawn(
        r#"(id: "fork", kind: Parallel), (id: "a", kind: Exclusive), (id: "b", kind: Exclusive),
           (id: "slow", kind: Delay(Fixed("4 s"))), (id: "bad", kind: End, outcome: Failed),
           (id: "skip", kind: End, outcome: Ignored), (id: "skip too", kind: End, outcome: Ignored),
           (id: "none", kind: End, outcome: Ignored)"#,
        "start fork a end:probability=0.5, a skip, fork b slow:probability=0.2 bad, b none",
    );
    let by = |engine| simulate(&project, &Settings { engine, ..runs(16, 3000) }).unwrap();
    let outcome = by(Engine::Staged);
    // Of all cases, 20% fail, 80% · 50% are done and the other 40% are ignored.
    assert_agrees(outcome.failed, 0.2 / 0.6);
    assert_agrees(outcome.on_time.unwrap(), 0.4 / 0.6);
    assert_agrees(outcome.mean, 4.0 * 0.2 / 0.6);
    assert_eq!(outcome.laps + outcome.ignored, 48_000);
    let at = |name: &str| {
        outcome.ends[network(&project).ends.iter().position(|it| it.name == name).unwrap()]
    };
    assert_eq!(at("end").done + at("skip").ignored, 48_000);
    assert_eq!(at("bad").failed as f64, (outcome.failed.value * outcome.laps as f64).round());
    for engine in [Engine::EventLoop, Engine::Interpreter] {
        let other = by(engine);
        assert_eq!(
            (&other.ends, other.failed, other.ignored),
            (&outcome.ends, outcome.failed, outcome.ignored)
        );
    }
}

#[test]
fn callers_who_hang_up_are_not_on_time() {
    for (agents, share) in [(11, 0.956), (10, 0.837), (1, 0.0)] {
        let text = fault_text("give-up").replace("servers: 14", &format!("servers: {agents}"));
        let outcome = simulate(&read_project(&text), &runs(8, 20_000)).unwrap();
        let on_time = outcome.on_time.unwrap().value;
        assert!((on_time - share).abs() < 0.015, "{agents}: {on_time}");
        assert!((on_time + outcome.failed.value - 1.0).abs() < 1e-9);
    }
    let (_, answer) =
        ask_about("simulate", &fault_text("give-up"), &["--cases=1000", "--replications=4"]);
    let counts =
        answer["ends"].as_array().unwrap().iter().map(|end| end["count"].as_u64().unwrap());
    assert_eq!(counts.sum::<u64>(), 4000);
}

#[test]
fn a_default_flow_is_taken_only_when_no_other_is() {
    let project = drawn(
        r#"(id: "split", kind: Inclusive), (id: "join", kind: Inclusive), (id: "a", kind: Delay(Fixed("1 s"))),
           (id: "b", kind: Delay(Fixed("1 s"))), (id: "other", kind: Delay(Fixed("20 s")))"#,
        "start split a:probability=0.5 join end, split b:probability=0.2 join, split other:default=true join",
    );
    assert_agrees(outcome(&project).on_time.unwrap(), 1.0 - 0.5 * 0.8);
    let soundness =
        slackline_workflow::soundness::Soundness::of(&project.workflows[0], &Default::default());
    assert_eq!(soundness.unwrap().is_sound(), Some(true));
}
