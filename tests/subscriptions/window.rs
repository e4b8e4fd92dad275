use egui::{Event, Key, Role, vec2};
use egui_kittest::kittest::Queryable;
use slackline_project::Project;

use super::watches::queue;
use crate::support::{
    driver::{CMD, User},
    repository, sample,
};

fn on_job_site() -> User {
    User::on_project(sample("job-site"))
}

fn listed(user: &User) -> Vec<String> {
    let all = user.project().subscriptions.subscribers;
    all.iter().map(|it| format!("{} {}", it.id, it.when)).collect()
}

#[test]
fn dragging_the_event_ranks_the_matches_and_publishing_shows_both_deliveries() {
    let mut user = on_job_site();
    user.fill("Event's commute", "2 h");
    assert!(user.sees("The most specific is harbor-trainee"));
    let chart = user.window.get_by_role(Role::Figure).rect();
    user.drag(chart.center(), chart.center() + vec2(0.25 * chart.width(), 0.0));
    assert!(user.sees("meets 1 of 12") && user.sees("The most specific is temp-agency"));
    user.fill("Event's age", "26");
    user.key(Key::OpenBracket);
    user.fill("Matches for the publisher", "2");
    user.key(Key::F5);
    assert!(user.sees("1. harbor-trainee") && user.sees("2. game-studio") && !user.sees("3. "));
    assert!(user.sees("4 subscribers got the event"));
}

#[test]
fn subscriptions_are_typed_pasted_imported_and_undone() {
    let mut user = User::on_project(Project::default());
    user.key(Key::N);
    user.settle();
    user.enter("junior");
    user.fill("New attribute", "age");
    user.fill("age of junior", "25..20");
    assert!(user.sees("is reversed"));
    user.fill("age of junior", "20..25");
    user.send(Event::Paste("id\tage\nanyone\t20..60\njunior\t20..24\n".into()));
    assert_eq!(listed(&user), ["junior age: 20..24", "anyone age: 20..60"]);
    user.settle();
    user.fill("Id of anyone", "junior");
    assert!(user.sees("Another subscription has that id"));
    user.click("Delete junior");
    user.command("Import subscriptions");
    user.enter(repository("samples/job-site.csv").to_str().unwrap());
    user.settle();
    assert_eq!(listed(&user).len(), 13);
    (0..3).for_each(|_| user.chord(CMD, Key::Z));
    assert_eq!(listed(&user), ["junior age: 20..25"]);
}

#[test]
fn a_watch_fires_into_the_inbox_and_stops_when_the_model_is_mended() {
    let mut user = User::on_project(queue(0.5));
    user.click("Watches");
    user.click("Add watch");
    user.click("Utilization of any pool from 85% to 100%");
    assert!(user.sees("No watch fires"));
    user.fill("Words of watch1", "utilization above 40%");
    assert!(user.sees("Watches (1)") && user.sees("Utilization of a is"));
    user.click("Resources");
    user.click("Add a server to a");
    user.settle();
    assert!(!user.sees("Watches (1)") && user.sees("Utilization of a was"));
    user.click("Clear past alerts");
    assert!(!user.sees("Utilization of a was"));
}
