use egui::{Key, vec2};
use slackline_base::setting::Setting;

use crate::support::{
    driver::{CMD, User},
    *,
};

/// One server finishes 53% within the deadline, and two over 90%.
fn on_one_queue() -> User {
    let sketch =
        Sketch::arriving(exponential(1.0)).deadline(3.0).station("editor", 1, exponential(0.8));
    User::on_project(sketch.paths("start editor end"))
}

#[test]
fn one_click_finds_the_fix_and_one_more_applies_it_as_one_step() {
    let mut user = on_one_queue();
    user.click("Find cheapest fix");
    user.settle();
    assert!(user.reads("on time").starts_with("2 servers at 2 an hour: 9"));
    assert!(user.sees("+1 editor: cost +1 an hour, 5"));
    assert!(user.sees("meets the target up to"));
    user.click("Apply");
    user.settle();
    assert!(
        user.project().pools[0].servers == 2
            && user.sees("Target 90%: met.")
            && user.sees("No change")
    );
    user.chord(CMD, Key::Z);
    user.settle();
    user.click("Keep as scenario");
    user.settle();
    let project = user.project();
    assert_eq!(
        (project.pools[0].servers, &project.scenarios[0].changes),
        (1, &vec![Setting::Servers("editor".into(), 2)])
    );
    assert!(user.sees("Change from the base: +4"));
}

#[test]
fn a_locked_pool_is_named_as_the_obstacle() {
    let mut user = on_one_queue();
    user.click("Resources");
    user.click("Lock editor");
    user.settle();
    user.key(Key::F6);
    user.settle();
    assert!(user.sees("No staffing reaches 90%") && user.sees("The limits on editor"));
}

#[test]
fn a_drag_of_a_slider_moves_the_answer_and_undoes_at_once() {
    let mut user = on_one_queue();
    let before = user.project();
    user.click("What if");
    let middle = user.rect("Slide Arrival rate").center();
    user.pull(middle, middle - vec2(40.0, 0.0), Default::default());
    user.hover(middle - vec2(115.0, 0.0));
    user.settle();
    assert!(user.sees("Target 90%: met."));
    user.release(middle - vec2(115.0, 0.0));
    user.chord(CMD, Key::Z);
    assert_eq!(user.project(), before);
}

#[test]
fn a_scenario_is_edited_beside_its_model_and_a_sweep_and_a_report_follow() {
    let mut user = on_one_queue();
    user.click("What if");
    user.click("New scenario");
    user.fill("Time of editor", "50%");
    user.settle();
    assert_eq!(user.project().scenarios[0].changes[0].value(), 0.4);
    assert!(user.sees("Within deadline: 98."));
    user.click("Reset Time of editor");
    assert_eq!(user.project().scenarios[0].changes, []);

    user.click("Sweep");
    user.settle();
    assert!(user.sees("Within deadline; target; today"));
    let folder = tempfile::tempdir().unwrap();
    user.chord(CMD, Key::E);
    user.enter(folder.path().join("out").to_str().unwrap());
    user.settle();
    let page = std::fs::read_to_string(folder.path().join("out.html")).unwrap();
    assert!(page.contains("The cheapest fix") && page.contains("Scenario changes nothing"));
}

#[test]
fn while_a_scenario_is_chosen_the_fix_is_for_it_and_goes_into_it() {
    let mut user = on_one_queue();
    user.click("What if");
    user.click("New scenario");
    user.fill("Arrival rate", "300%");
    user.settle();
    user.key(Key::F6);
    user.settle();
    assert!(user.sees("For the scenario"));
    user.click("Apply");
    user.settle();
    // Erlang's formula asks for 4 servers at that rate.
    let project = user.project();
    assert_eq!(project.pools[0].servers, 1);
    assert_eq!(project.scenarios[0].changes[1..], [Setting::Servers("editor".into(), 4)]);
}

#[test]
fn the_fix_shows_and_keeps_the_goal_of_a_workflow_that_shares_the_pool() {
    let mut user = User::on_project(fault("shared-pool"));
    user.key(Key::F6);
    user.settle();
    assert!(user.reads("Counter (goal: 90% within 15 min)").ends_with(", met"));
    user.click("Apply");
    user.settle();
    assert_eq!(user.project().pools[0].servers, 7);
}

#[test]
fn a_pool_can_be_emptied_and_work_without_any_server_is_an_error() {
    let mut user = on_one_queue();
    user.click("Resources");
    user.fill("Servers of editor", "0");
    user.settle();
    assert!(user.project().pools[0].servers == 0 && user.sees("has no servers in any pool"));
}
