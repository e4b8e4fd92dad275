use egui::{Key, vec2};
use slackline_workflow::Kind;

use crate::support::{
    driver::{CMD, User},
    temporary_file,
};

#[test]
fn a_calendar_is_made_edited_and_given_to_a_pool() {
    let mut user = User::on("start a end");
    user.select("a");
    user.fill("Servers", "1");
    user.click("Calendars");
    user.click("Add calendar");
    user.fill("Shift 2 of Calendar 1", "sat 22-6");
    user.fill("Holidays of Calendar 1", "25 December");
    user.click("Resources");
    user.click("Hours of a");
    user.click("Calendar 1");
    let project = user.project();
    let calendar = project.calendars.get(project.pools[0].calendar.as_ref().unwrap()).unwrap();
    assert_eq!(
        (calendar.hours[1].to_string(), calendar.holidays[0].to_string()),
        ("Sat 22:00-06:00".to_owned(), "Dec 25".to_owned())
    );
}

#[test]
fn a_sub_process_and_a_boundary_event_move_with_their_owner_and_are_simulated() {
    let mut user = User::on("start a b c end");
    user.select("a");
    user.command("Append sub-process");
    user.enter("Inner");
    user.key(Key::B);
    user.key(Key::Period);
    user.settle();
    assert!(user.sees("all figures are simulated") && !user.sees("problem"));

    let scope = user.node("Inner").within.unwrap();
    let timer = |user: &User| {
        user.workflow()
            .nodes
            .iter()
            .find(|node| matches!(node.kind, Kind::Boundary(_)))
            .unwrap()
            .at
            .unwrap()
    };
    let before = timer(&user);
    user.chord(CMD, Key::F);
    user.enter(scope.as_str());
    user.key(Key::ArrowDown);
    assert_eq!(timer(&user), before + vec2(0.0, 10.0));
    user.key(Key::Delete);
    assert_eq!(user.flows(), "a>b b>c c>end start>a");
}

#[test]
fn a_dropped_log_asks_for_its_columns_and_calibrates_in_one_step() {
    let rows: String = (10..40)
        .map(|case| format!("{case};A;Desk;2024-03-04 09:{case}:00;2024-03-04 09:{case}:20\n"))
        .collect();
    let path = temporary_file("log.csv", format!("Ticket;Activity;Resource;Start;End\n{rows}"));
    let mut user = User::on("start a end");
    let before = user.project();
    user.drop_files(&[&path]);
    user.click("Case column");
    user.click("Ticket");
    user.click("Calibrate");
    user.settle();
    assert!(user.sees("are in the model but not in the log"));
    user.key(Key::Escape);
    assert!(user.sees("Half of the cases finish within 20 s") && user.sees("observed, 0 s apart"));
    user.chord(CMD, Key::Z);
    assert_eq!(user.project(), before);
}
