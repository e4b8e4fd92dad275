use egui::{Key, Pos2, Role};
use egui_kittest::kittest::Queryable;
use slackline_base::units::Seconds;
use slackline_pipeline::{Pipeline, diagram::place_missing};
use slackline_project::Project;

use crate::support::{
    driver::{CMD, User},
    oracle::pipeline,
};

/// Two jobs that cannot share four tokens, and a third after both: 60 s, or 40 s with six tokens.
fn on_three_jobs() -> User {
    let mut three = pipeline(&[4], "a 30 3, b 20 3, c 10 1 a|b");
    three.window = Some(Seconds(45.0));
    place_missing(&mut three);
    on(three)
}

fn on(pipeline: Pipeline) -> User {
    let mut project = Project::default();
    project.pipelines.add(pipeline);
    User::on_project(project)
}

fn drawn(user: &User) -> Pipeline {
    user.project().pipelines[0].clone()
}

fn job(user: &User, name: &str) -> Pos2 {
    user.window.get_by_role_and_label(Role::GraphicsSymbol, &format!("Job {name}")).rect().center()
}

#[test]
fn a_late_pipeline_names_its_remedy_and_one_click_applies_it() {
    let mut user = on_three_jobs();
    assert!(user.sees("misses its 45 s window by 15 s") && user.sees("if r0 grows from 4 to 6"));
    user.click("Make it fit");
    user.settle();
    assert!(user.sees("Takes 40 s: fits"));
    user.chord(CMD, Key::Z);
    user.settle();
    assert!(user.sees("Takes 1 min: misses"));
}

#[test]
fn a_pipeline_with_a_job_that_has_no_duration_is_not_said_to_fit() {
    let mut two = pipeline(&[], "a 30, b 20");
    two.window = Some(Seconds(45.0));
    two.jobs.get_mut(&"b".into()).unwrap().duration = None;
    place_missing(&mut two);
    let mut user = on(two);
    assert!(user.sees("45 s window is unknown") && !user.sees("fits its"));
    user.click("1 problem");
    user.click("Mark as checked");
    user.settle();
    assert!(user.sees("Takes 30 s: fits"));
}

#[test]
fn a_pipeline_is_drawn_by_keyboard_and_answers_as_it_grows() {
    let mut user = on(Pipeline::default());
    for (key, name, duration) in
        [(Key::J, "load", "5 min"), (Key::T, "raw", ""), (Key::A, "merge", "7 min")]
    {
        user.key(key);
        user.enter(name);
        if !duration.is_empty() {
            user.fill("Duration", duration);
        }
    }
    user.settle();
    assert!(user.sees("Takes 12 min"));
    assert_eq!(drawn(&user).jobs[1].reads, drawn(&user).jobs[0].writes);

    user.chord(CMD, Key::D);
    assert_eq!(drawn(&user).plan().unwrap().before(2.into()), [0]);
    user.command("Fit to window");
    user.click_at(job(&user, "load"));
    user.key(Key::Delete);
    user.settle();
    assert!(user.sees("\"raw\", which no other job writes"));
}

#[test]
fn the_resources_panel_sets_capacities_and_demands() {
    let mut user = on_three_jobs();
    user.command("Resources");
    user.fill("r0 for b", "1");
    user.settle();
    assert!(user.sees("Takes 40 s"));
    user.fill("Capacity of r0", "2");
    user.settle();
    assert!(user.sees("\"a\" needs 3 of \"r0\", whose capacity is 2"));
}

#[test]
fn the_token_game_fires_explains_steps_back_and_plays() {
    let mut user = on_three_jobs();
    user.command("Resources");
    user.key(Key::F5);
    user.click_at(job(&user, "a"));
    assert!(user.sees("3 of 4 in use"));
    user.click_at(job(&user, "b"));
    assert!(user.sees("b waits for 2 more r0"));
    user.key(Key::Period);
    assert!(user.sees("Clock 30 s") && user.sees("0 of 4 in use"));
    user.key(Key::Comma);
    assert!(user.sees("Clock 0 s") && user.sees("3 of 4 in use"));
    user.key(Key::F7);
    user.window.run_steps(420);
    assert!(user.sees("Done at 1 min"));
}

#[test]
fn a_click_in_the_gantt_chart_selects_the_job() {
    let mut user = on_three_jobs();

    let chart = user.window.get_by_role(Role::Figure).rect();
    user.click_at(chart.lerp_inside([0.92, 0.3]));
    assert!(user.sees("50 s to 1 min"));
}
