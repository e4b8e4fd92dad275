use egui::Key;
use slackline_simulation::network::CaseOutcome;

use super::fault_text;
use crate::support::{
    driver::{CMD, User},
    temporary_file,
};

fn open(text: &str) -> User {
    let file = temporary_file("model.ron", text);
    let mut user = User::on("start a end");
    user.drop_files(&[&file]);
    user.settle();
    user
}

#[test]
fn a_doubt_makes_the_verdict_unknown_until_it_is_checked_or_mended() {
    let tidied = fault_text("give-up")
        .replace(
            r#"kind: Terminate, style: "error")"#,
            r#"kind: End), (id: "Log", kind: Activity(time: Fixed("1 s")))"#,
        )
        .replace(r#"to: "lost")"#, r#"to: "Log"), (from: "Log", to: "lost")"#);
    let mut user = open(&tidied);
    assert!(user.sees("Target 90%: unknown."));
    user.click("1 problem");
    user.click("Mark as checked");
    user.settle();
    assert!(user.sees("Target 90%: met.") && user.sees("Reopen 1 checked doubt"));
    user.chord(CMD, Key::Z);
    user.settle();

    user.select("lost");
    user.click("Outcome");
    user.click("Failed");
    user.settle();
    assert_eq!(user.node("lost").outcome, Some(CaseOutcome::Failed));
    assert!(user.sees("Target 90%: met.") && user.sees("of cases fail."));
}

#[test]
fn the_cases_a_week_stand_beside_the_rate() {
    let mut user = open(&fault_text("office-arrivals"));
    assert!(user.sees("10 cases a week"));
    user.fill("Arrival rate", "3/d");
    user.settle();
    assert!(user.sees("15 cases a week"));
    user.fill("Mean time between arrivals", "2 d");
    user.settle();
    assert!(user.sees("2.5 cases a week"));
}
