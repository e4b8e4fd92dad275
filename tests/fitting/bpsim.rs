use slackline_base::verdict::Cause;
use slackline_project::Project;

use super::*;
use crate::support::*;

fn time(project: &Project, node: &str) -> slackline_base::random::Distribution {
    project.workflows[0].nodes.get(&node.into()).unwrap().kind.times()[0].clone()
}

/// The work that reaches the first pool, over its time on duty.
fn load(project: &Project) -> f64 {
    let network = network(project);
    let (task, pool) = (&network.tasks[0], network.tasks[0].pool.unwrap());
    let on_duty = network.timetable(pool).map_or(1.0, |it| it.openness());
    network.rate(task.step) * task.time.moments().mean
        / on_duty
        / f64::from(network.pools[pool].servers)
}

#[test]
fn set_up_time_is_work_however_it_is_spelled() {
    for spelling in ["SetUpTime", "SetupTime"] {
        let project = open_changed("bpmn/sim-setup.bpmn", &[("SetUpTime", spelling)]);
        assert_eq!(time(&project, "A"), fixed(25.0 * 60.0));
        assert_eq!(project.workflows[0].doubts, []);
    }
}

#[test]
fn the_rates_of_several_starts_add_up() {
    assert_near(load(&open("bpmn/sim-two-starts.bpmn")), 10.0 / 5.0 + 10.0 / 60.0, 1e-9);
    let random = [
        (r#"FloatingParameter value="5""#, r#"NegativeExponentialDistribution mean="5""#),
        (r#"FloatingParameter value="60""#, r#"NegativeExponentialDistribution mean="60""#),
    ];
    assert_eq!(open_changed("bpmn/sim-two-starts.bpmn", &random).workflows[0].doubts, []);
    let apart = (r#"sourceRef="mail" targetRef="A""#, r#"sourceRef="mail" targetRef="e""#);
    let project = open_changed("bpmn/sim-two-starts.bpmn", &[random[0], random[1], apart]);
    assert!(doubts(&project, Cause::LeftOut)[0].contains("its own rate"));
}

#[test]
fn a_task_finds_its_resource_by_role_or_as_its_performer() {
    let by_role = open("bpmn/sim-roles.bpmn");
    let performer =
        r#"<task id="A"><performer><resourceRef>Clerk</resourceRef></performer></task>"#;
    let changes = [(r#"<task id="A" name="A"/>"#, performer), ("b:Selection", "b:Unknown")];
    for project in [by_role, open_changed("bpmn/sim-roles.bpmn", &changes)] {
        assert_near(load(&project), 10.0 / 6.0, 1e-9);
        assert_eq!(project.workflows[0].doubts, []);
    }
}

#[test]
fn availability_becomes_a_calendar() {
    for (rule, hours, days) in [
        ("FREQ=DAILY", "Mon-Sun 09:00-17:00", 7.0),
        ("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", "Mon-Fri 09:00-17:00", 5.0),
    ] {
        let project = open_changed("bpmn/sim-shift.bpmn", &[("FREQ=DAILY", rule)]);
        assert_eq!(project.calendars[0].hours, [hours.parse().unwrap()]);
        assert_near(load(&project), 1.5 * 7.0 / days, 1e-9);
        assert_eq!(project.workflows[0].doubts, []);
    }
}

#[test]
fn probabilities_decide_an_event_based_gateway() {
    let project = open("bpmn/sim-event-gateway.bpmn");
    let network = network(&project);
    let visits = |name: &str| {
        network.steps[network.tasks.iter().find(|it| it.name == name).unwrap().step].visits
    };
    assert_near(visits("Yes"), 0.9, 1e-9);
    assert_near(visits("No"), 0.1, 1e-9);
    assert!(project.workflows[0].nodes.iter().all(|node| !node.placeholder));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.bpmn");
    export_workflow(&path, &project);
    assert!(std::fs::read_to_string(path).unwrap().contains("<eventBasedGateway"));
}

#[test]
fn what_changes_the_result_and_is_not_simulated_is_a_saved_doubt() {
    let lag = "<b:WaitTime><b:FloatingParameter value='9'/></b:WaitTime><b:ProcessingTime>";
    for (name, changes, words) in [
        ("sim-two-needed", &[][..], "several servers at once"),
        ("sim-roles", &[("['teller']", "['cook']")], "finds no resource"),
        ("sim-roles", &[("<b:ProcessingTime>", lag)], "WaitTime"),
        ("sim-shift", &[("FREQ=DAILY", "FREQ=MONTHLY")], "availability"),
        ("sim-setup", &[(r#"FloatingParameter value="20""#, "WeibullDistribution")], "Weibull"),
    ] {
        let found = doubts(&open_changed(&format!("bpmn/{name}.bpmn"), changes), Cause::LeftOut);
        assert!(matches!(&found[..], [only] if only.contains(words)), "{name}: {found:?}");
    }
}

#[test]
fn every_scenario_is_kept_with_what_it_inherits() {
    let project = open("bpmn/scenarios.bpmn");
    let names: Vec<_> = project.scenarios.iter().map(|it| it.label()).collect();
    assert_eq!(names, ["Arrivals only", "With times"]);
    let changed = project.changed(&project.scenarios[1].of, &project.scenarios[1].changes).unwrap();
    assert_eq!(
        (time(&changed, "A"), &changed.workflows[0].arrivals.every),
        (fixed(180.0), &fixed(1800.0))
    );
    assert!(changed.workflows[0].nodes.iter().all(|node| !node.placeholder));

    // No setting of a scenario changes the shape of the arrivals.
    let random = r#"inherits="S1"><b:ElementParameters elementRef="s"><b:ControlParameters><b:InterTriggerTimer>
        <b:NegativeExponentialDistribution mean="9"/></b:InterTriggerTimer></b:ControlParameters></b:ElementParameters>"#;
    let project = open_changed("bpmn/scenarios.bpmn", &[(r#"inherits="S1">"#, random)]);
    let second = &project.workflows[1];
    assert_eq!((&*second.name, &second.arrivals.every), ("With times", &exponential(540.0)));
}
