//! BPMN files mean what the standard says, and what is not simulated raises a doubt.

use slackline_base::verdict::Cause;
use slackline_project::Project;
use slackline_simulation::{Arrivals, simulator::Settings};
use slackline_workflow::{Kind, soundness::Soundness};

use crate::support::*;

const MINUTE: f64 = 60.0;
const DAY: f64 = 86_400.0;

pub fn fixture(name: &str) -> String {
    repository_text(&format!("tests/fixtures/faults/bpmn/{name}.bpmn"))
}

pub fn import(text: impl AsRef<[u8]>) -> Project {
    open_as("model.bpmn", text).unwrap().project
}

/// A file of some elements, in which `a>b` stands for a flow and `a:5` for a timer of 5 minutes.
fn model(elements: &str) -> String {
    let expand = |word: &str| match (word.split_once('>'), word.split_once(':')) {
        _ if word.contains(['<', '"']) => word.to_owned(),
        (Some((from, to)), _) => {
            format!(r#"<sequenceFlow id="{from}_{to}" sourceRef="{from}" targetRef="{to}"/>"#)
        }
        (_, Some((id, minutes))) => format!(
            r#"<intermediateCatchEvent id="{id}"><timerEventDefinition><timeDuration>PT{minutes}M</timeDuration></timerEventDefinition></intermediateCatchEvent>"#
        ),
        _ => word.to_owned(),
    };
    let elements: Vec<String> = elements.split_whitespace().map(expand).collect();
    let elements = elements.join(" ");
    format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">{elements}</definitions>"#
    )
}

/// The mean case time in minutes, where the activities that are named take some and others none.
pub fn minutes(mut project: Project, times: &[(&str, f64)]) -> f64 {
    project.workflows.update(
        |_| true,
        |workflow| {
            workflow.arrivals = Arrivals::new(fixed(3600.0));
            workflow.nodes.update(
                |_| true,
                |node| {
                    let time = times.iter().find(|it| it.0 == node.id.as_str());
                    if let Some(activity) = node.activity_mut() {
                        activity.time = fixed(time.map_or(0.0, |it| it.1 * MINUTE));
                    }
                },
            );
        },
    );
    let settings = Settings { warmup: Some(0), ..runs(4, 2000) };
    simulate(&project, &settings).unwrap().mean.value / MINUTE
}

#[track_caller]
fn assert_minutes(text: &str, times: &[(&str, f64)], expected: f64) {
    let found = minutes(import(text), times);
    assert!((found - expected).abs() < 1e-6, "{found} min is not {expected} min");
}

#[test]
fn events_links_and_starts_take_the_time_that_the_standard_gives_them() {
    for (name, expected) in [
        ("defref", 1.0),
        ("timer-feel", 15.0),
        ("link-by-event-name", 12.0),
        ("boundary-declared-inside", 15.0),
    ] {
        assert_minutes(&fixture(name), &[], expected);
    }
    assert_minutes(&fixture("no-start"), &[("A", 2.0), ("B", 3.0)], 5.0);
}

#[test]
fn timers_are_read_in_every_unit_and_formulas_are_placeholders() {
    let times = |text: &str| -> Vec<Option<f64>> {
        let project = import(text);
        let delays =
            project.workflows[0].nodes.iter().filter(|it| matches!(it.kind, Kind::Delay(_)));
        delays.map(|it| (!it.placeholder).then(|| it.kind.times()[0].stated_mean().0)).collect()
    };
    let days = [30.0, 7.0, 0.5, 0.0625, 365.0, 2.0, 1.5, 1.0].map(|days| Some(days * DAY));
    assert_eq!(times(&fixture("durations")), [&days[..], &[Some(300.0)]].concat());
    for (text, seconds) in [
        ("=@\"PT2M\"", Some(120.0)),
        ("P1DT1H", Some(DAY + 3600.0)),
        ("=duration(grace)", None),
        ("${grace}", None),
        ("P", None),
        ("P-1D", None),
        ("P1D2Y", None),
    ] {
        let file = fixture("timer-feel").replace("=duration(\"PT15M\")", text);
        assert_eq!(times(&file), [seconds], "{text}");
    }
}

#[test]
fn an_error_is_caught_by_its_code_or_else_by_a_catch_all() {
    let times = [("Ship", 1.0), ("Reorder", 2.0), ("CallPolice", 4.0)];
    assert_minutes(&fixture("call-error"), &times, 2.0);
    let two = fixture("two-errors");
    assert_minutes(&two, &times, 2.0);
    let throwing =
        |id: &str| two.replacen("errorRef=\"NoStock\"", &format!("errorRef=\"{id}\""), 1);
    assert_minutes(&throwing("Fraud"), &times, 4.0);
    let same_code = r#"<error id="Theft" errorCode="Fraud"/><process"#;
    assert_minutes(&throwing("Theft").replace("<process", same_code), &times, 4.0);
    let catch_all = |text: String| text.replace(" errorRef=\"Fraud\"", "");
    assert_minutes(&catch_all(two.clone()), &times, 2.0);
    assert_minutes(&catch_all(throwing("Other")), &times, 4.0);
}

/// A process that fails after a minute, called twice. `second` is on the second call.
fn called_twice(second: &str) -> String {
    model(&format!(
        r#"<process id="p"> <startEvent id="s"/> <endEvent id="e"/> w1:10 w2:100 after:1000
        <callActivity id="c1" calledElement="q"/> <callActivity id="c2" calledElement="q"/>
        <boundaryEvent id="b1" attachedToRef="c1"><errorEventDefinition errorRef="E"/></boundaryEvent>
        {second} s>c1 c1>e b1>w1 w1>c2 c2>after after>e w2>e </process>
        <process id="q"> <startEvent id="s2"/> one:1 s2>one one>fail
        <endEvent id="fail"><errorEventDefinition errorRef="E"/></endEvent> </process>"#
    ))
}

#[test]
fn an_error_in_a_process_that_is_called_twice_goes_to_the_call_that_it_came_from() {
    let second = r#"<boundaryEvent id="b2" attachedToRef="c2"><errorEventDefinition/></boundaryEvent> b2>w2"#;
    assert_minutes(&called_twice(second), &[], 112.0);
}

#[test]
fn an_error_that_nothing_catches_ends_the_whole_case_and_fails_it() {
    let other_code =
        fixture("two-errors").replacen("errorRef=\"NoStock\"", "errorRef=\"Other\"", 1);
    let times = [("Check", 3.0), ("Ship", 10.0), ("Reorder", 20.0), ("CallPolice", 40.0)];
    assert_minutes(&other_code, &times, 3.0);
    assert_minutes(&called_twice(""), &[], 12.0);
    for text in [other_code, called_twice("")] {
        let mut project = import(text);
        let soundness = Soundness::of(&project.workflows[0], &Default::default()).unwrap();
        assert_eq!(soundness.is_sound(), Some(true));
        project
            .workflows
            .update(|_| true, |it| it.deadline = Some(slackline_base::units::Seconds(DAY)));
        assert_eq!(simulate(&project, &runs(2, 200)).unwrap().on_time.unwrap().value, 0.0);
    }
}

#[test]
fn compensation_never_interrupts() {
    let project = import(fixture("compensation-join"));
    let soundness = Soundness::of(&project.workflows[0], &Default::default()).unwrap();
    assert_eq!(soundness.is_sound(), Some(true));
    assert_eq!(project.workflows[0].doubts, []);
    let times = [("Room", 2.0), ("Car", 3.0), ("CancelRoom", 50.0)];
    assert_eq!(minutes(project, &times), 3.0);
}

#[test]
fn a_booking_that_can_fail_and_be_undone_is_sound() {
    let booking = |id: &str| {
        format!(
            r#"<task id="{id}"/> <task id="cancel_{id}" isForCompensation="true"/> split>{id} {id}>join
            <boundaryEvent id="undo_{id}" attachedToRef="{id}" cancelActivity="true"><compensateEventDefinition/></boundaryEvent>
            <association id="tie_{id}" sourceRef="undo_{id}" targetRef="cancel_{id}"/>"#
        )
    };
    let project = import(model(&format!(
        r#"<process id="p"> <startEvent id="s"/> <endEvent id="e"/> <task id="charge"/>
        <subProcess id="book"> <parallelGateway id="split"/> <parallelGateway id="join"/>
        <endEvent id="booked"/> join>booked {} {} </subProcess>
        <boundaryEvent id="declined" attachedToRef="charge"><errorEventDefinition/></boundaryEvent>
        <intermediateThrowEvent id="undo"><compensateEventDefinition/></intermediateThrowEvent>
        s>book book>charge charge>e declined>undo undo>e </process>"#,
        booking("flight"),
        booking("hotel"),
    )));
    let soundness = Soundness::of(&project.workflows[0], &Default::default()).unwrap();
    assert_eq!(soundness.is_sound(), Some(true));
    let problems = project.lower(&project.workflows[0]).problems;
    assert!(problems.iter().all(|it| it.message.contains("placeholder")), "{problems:?}");
    assert_eq!(minutes(project, &[("flight", 2.0), ("hotel", 3.0), ("cancel_hotel", 50.0)]), 3.0);
}

#[test]
fn a_default_flow_runs_only_when_no_other_does() {
    // Half the cases take each flow alone. Were both ever to run, the mean would be 3.25 min.
    let mean = minutes(import(fixture("or-default")), &[("A", 2.0), ("Fallback", 4.0)]);
    assert!((mean - 3.0).abs() < 0.06, "{mean}");
}

#[test]
fn what_changes_the_result_and_is_not_simulated_is_a_saved_doubt_on_its_element() {
    let around = |inner: &str| {
        model(&format!(
            r#"<process id="p"> <startEvent id="s"/> <endEvent id="e"/> s>a a>e {inner} </process>"#
        ))
    };
    let task = |inner: &str| around(&format!(r#"<task id="a">{inner}</task>"#));
    let signal = |caught: &str| {
        around(&format!(
            r#"<intermediateThrowEvent id="a"><signalEventDefinition signalRef="go"/></intermediateThrowEvent>
            <intermediateCatchEvent id="b"><signalEventDefinition signalRef="{caught}"/></intermediateCatchEvent> s>b"#
        ))
    };
    let undo = r#"<endEvent id="e"><compensateEventDefinition/>"#;
    let choice = r#"<task id="a" default="a_e"/> <task id="b"/> a>b"#;
    for (text, elements) in [
        (fixture("multi-instance"), &["a"][..]),
        (fixture("messages"), &["s2"]),
        (fixture("cycle"), &["tick"]),
        (fixture("escalation-throw"), &["t"]),
        (fixture("error-eventsub"), &["h"]),
        (fixture("executable"), &["c"]),
        (fixture("compensation-join").replace("<endEvent id=\"e\">", undo), &["e"]),
        (task(r#"<standardLoopCharacteristics loopMaximum="3"/>"#), &["a"]),
        (
            task(
                "<standardLoopCharacteristics><loopCondition>x</loopCondition></standardLoopCharacteristics>",
            ),
            &["a"],
        ),
        (signal("go"), &["a"]),
        (around(choice), &["a"]),
        (signal("stop"), &[]),
        (task(r#"<standardLoopCharacteristics testBefore="false"/>"#), &[]),
        (task("<documentation>Why</documentation>"), &[]),
        (fixture("cycle").replace("cancelActivity=\"false\"", ""), &[]),
        (
            fixture("messages")
                .replace("sourceRef=\"a\" targetRef=\"s2\"", "sourceRef=\"a\" targetRef=\"P2\""),
            &[],
        ),
        (fixture("two-errors"), &[]),
        (fixture("or-default"), &[]),
    ] {
        let saved = project_text(&import(&text));
        let project = read_project(&saved);
        let doubts = project.workflows[0].doubts.iter().filter(|it| it.cause == Cause::LeftOut);
        let found: Vec<&str> = doubts.map(|it| it.element.as_ref().unwrap().as_str()).collect();
        assert_eq!(found, elements, "{text}");
    }
}
