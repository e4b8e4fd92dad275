use egui::{Key, Modifiers, PointerButton};
use slackline_project::Project;
use slackline_workflow::versions::Grounds;

use crate::support::{
    driver::{CMD, User},
    shapes::{Shape::*, commit, project, step, takes},
};

/// Cases that call "S" twice, whose second version is faster and has one more step.
fn two_versions() -> Project {
    let mut project = project([Then(vec![Call("S"), step("rest"), Call("S")]).workflow("main")]);
    project
        .workflows
        .update(|_| true, |it| it.deadline = Some(slackline_base::units::Seconds(9.0)));
    for shape in [takes("scan", 5.0), Then(vec![takes("scan", 1.0), step("rank")])] {
        project.workflows.put(shape.variant("S", "plain", ""));
        project.workflows.update(|_| true, slackline_workflow::diagram::place_missing);
        commit(&mut project, &[], "", None).unwrap();
    }
    project
}

#[test]
fn a_selection_is_extracted_opened_committed_and_left_again() {
    let mut user = User::on("start a b c end");
    user.select("b");
    user.command("Extract a sub-workflow");
    assert!(user.flows().starts_with("Sub-workflow>c a>Sub-workflow"), "{}", user.flows());
    user.click_with(user.at("Sub-workflow"), PointerButton::Primary, Modifiers::NONE, 2);
    user.click("Versions");
    user.settle();
    assert!(user.sees("Activity b") && !user.sees("Activity a") && user.sees("New."));
    user.fill("Commit message", "First");
    assert_eq!(user.project().repository.commits[0].message, "First");
    user.click("Back to Test");
    assert!(user.sees("Activity a"));
    (0..2).for_each(|_| user.chord(CMD, Key::Z));
    assert_eq!(user.project().workflows.len(), 1);
}

#[test]
fn an_old_version_is_compared_simulated_restored_and_asserted_equivalent() {
    let mut user = User::on_project(two_versions());
    user.click("Versions");
    user.click("Open S: plain");
    user.click("v2, different");
    user.settle();
    assert!(user.sees("only the older allows scan") && user.sees("Within deadline: +100%"));
    assert!(user.sees("Changes from v1 to v2"));
    let before = user.project();
    user.command("Select all");
    user.key(Key::Delete);
    user.key(Key::ArrowRight);
    assert_eq!(user.project(), before);

    user.click("v1, first");
    user.settle();
    assert!(user.sees("With v1: 0% finish within 9 s"));
    user.click("Restore as the draft");
    user.settle();
    user.fill("Reason why S: plain is equivalent", "Ranking is optional");
    user.fill("Commit message", "Go back");
    let grounds = user.project().repository.commits[2].versions[0].equivalent.clone();
    assert_eq!(grounds, Some(Grounds::Asserted("Ranking is optional".to_owned())));
    assert!(user.sees("v3, asserted"));
}

#[test]
fn a_condition_with_a_gap_is_a_problem_until_a_variant_fills_it() {
    let mut user = User::on_project(two_versions());
    user.fill("Attributes", "size: 1 | 2");
    user.click("S: plain");
    user.fill("Condition", "size: 1");
    user.settle();
    assert!(user.sees("No variant of \"S\" suits a case with size: 2"));
    user.command("Add a variant");
    user.fill("Condition", "size: 2");
    user.settle();
    assert!(user.sees("100% (at least 99.9%) finish within 9 s"));
}

#[test]
fn a_commit_is_scheduled_and_one_case_is_followed() {
    let mut project = two_versions();
    project.repository.rollout_length = Some(slackline_base::units::Seconds(40.0));
    let mut user = User::on_project(project);
    user.click("Rollout");
    user.settle();
    assert!(user.sees("No commit is scheduled"));
    user.fill("Time of commit 2", "20.5 s");
    user.settle();
    assert!(user.sees("none see half of one. With always the latest version, 6 would"));
    user.click("Over time");
    assert!(user.sees("Versions of S in use"));
    user.click("One case");
    user.settle();
    assert!(user.sees("Held back: commit 2"));
}
