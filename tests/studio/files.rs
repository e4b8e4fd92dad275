use std::path::Path;

use egui::{Key, Modifiers};
use slackline::studio::Host;

use crate::support::{
    driver::{CMD, User},
    open_project, repository,
};

fn save_as(user: &mut User, path: &Path) {
    user.chord(CMD | Modifiers::SHIFT, Key::S);
    user.enter(path.to_str().unwrap());
}

fn deadline_in(path: &Path) -> f64 {
    open_project(path).workflows[0].deadline.unwrap().0
}

#[test]
fn unsaved_work_is_asked_about_before_it_is_lost() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::on_sample();
    user.fill("Deadline", "7");
    let edited = user.project();
    user.chord(CMD, Key::N);
    user.click("Cancel");
    assert_eq!(user.project(), edited);

    user.window
        .input_mut()
        .viewports
        .entry(egui::ViewportId::ROOT)
        .or_default()
        .events
        .push(egui::ViewportEvent::Close);
    user.frames();
    assert!(user.sees("Save your changes?"));
    user.key(Key::Escape);

    user.command("Samples");
    user.click("Help desk");
    user.click("Save");
    user.enter(folder.path().join("kept").to_str().unwrap());
    assert_eq!(
        (deadline_in(&folder.path().join("kept.ron")), &*user.workflow().name),
        (7.0, "Help desk")
    );
}

#[test]
fn saving_takes_in_what_is_being_typed_and_asks_before_it_overwrites() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("order.ron");
    let mut user = User::on_sample();
    save_as(&mut user, &path);
    user.key(Key::Enter);
    user.text("8");
    user.chord(CMD, Key::S);
    assert_eq!(deadline_in(&path), 8.0);

    std::fs::copy(repository("samples/help-desk.ron"), &path).unwrap();
    user.chord(CMD, Key::S);
    assert!(user.sees("The file has changed on disk") && deadline_in(&path) == 3600.0);
    user.click("Replace");
    assert_eq!(deadline_in(&path), 8.0);

    let mut other = User::on_sample();
    save_as(&mut other, &path);
    assert!(other.sees("The file exists") && deadline_in(&path) == 8.0);
}

#[test]
fn a_bad_file_or_a_failed_save_is_reported_and_leaves_the_project_open() {
    let mut user = User::on_sample();
    let before = user.project();
    user.drop_files(&[&repository("Cargo.toml")]);
    assert!(user.sees("Cargo.toml: is no kind of model"));
    user.key(Key::Enter);
    save_as(&mut user, &repository("no/such/folder.ron"));
    assert!(user.sees("folder.ron: cannot be written") && user.project() == before);
}

#[test]
fn a_model_opens_with_placeholders_until_its_parameters_are_dropped_too() {
    let mut user = User::on_sample();
    user.drop_files(&[&repository("benches/cases/order13.bpmn")]);
    assert!(user.sees("There are 14 more doubts"));
    user.drop_files(&[&repository("benches/cases/order13.json")]);
    assert!(!user.sees("placeholder") && user.project().pools.len() == 13);
}

#[test]
fn the_picture_is_exported_with_its_overlay() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::on_sample();
    user.command("Export as SVG");
    user.enter(folder.path().join("picture").to_str().unwrap());
    user.settle();
    assert!(
        std::fs::read_to_string(folder.path().join("picture.svg"))
            .unwrap()
            .contains(">90% of 1 server<")
    );
}

#[test]
fn work_that_was_never_saved_is_offered_at_the_next_start_and_only_then() {
    let folder = tempfile::tempdir().unwrap();
    let start = || {
        User::start(Host { data_folder: Some(folder.path().to_owned()), ..Host::default() }, None)
    };
    let mut user = start();
    user.fill("Deadline", "7");
    let edited = user.project();
    while folder.path().join("recovery").read_dir().map_or(0, Iterator::count) < 2 {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    assert!(!start().sees("Recover unsaved work?"), "the first window is still open");
    drop(user);

    let mut user = start();
    user.click("Recover");
    assert_eq!(user.project(), edited);
    user.chord(CMD, Key::Q);
    user.click("Discard changes");
    drop(user);
    assert_eq!(folder.path().join("recovery").read_dir().unwrap().count(), 0);
}

#[test]
fn work_is_kept_when_the_system_ends_the_program_without_asking() {
    let folder = tempfile::tempdir().unwrap();
    let start = || {
        User::start(Host { data_folder: Some(folder.path().to_owned()), ..Host::default() }, None)
    };
    let mut user = start();
    user.fill("Deadline", "7");
    // After Cmd+Q on macOS, this is the last call that the studio gets.
    eframe::App::on_exit(user.window.state_mut(), None);
    let mut next = start();
    next.click("Recover");
    assert_eq!(next.project(), user.project());
}
