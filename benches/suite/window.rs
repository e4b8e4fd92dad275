//! The frames of editing a large workflow, and the start of the real program.

use std::{
    process::Command,
    time::{Duration, Instant},
};

use egui::{Event, Key, Modifiers, pos2};
use slackline::{formats, samples::Sample};
use slackline_base::progress::Progress;
use slackline_simulation::simulator::{Settings, simulate};
use slackline_workflow::diagram::tidy;

use crate::{
    headless::{Window, milliseconds},
    support::{Recipe, network, program::PROGRAM},
};

fn report(what: &str, goal: f64, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    let [median, high] =
        [0.5, 0.95].map(|share| times[(share * (times.len() - 1) as f64).round() as usize]);
    println!("| {what} | {median:.1} | {high:.1} | {goal} |");
}

fn timed(mut work: impl FnMut()) -> Vec<f64> {
    let once = |_| {
        let started = Instant::now();
        work();
        milliseconds(started.elapsed())
    };
    (0..9).map(once).collect()
}

pub fn edit() {
    println!("| What | Median, ms | 95th percentile, ms | Goal, ms |\n|---|---|---|---|");
    let order = Sample::ORDER.project().unwrap();
    let first_estimate = || {
        let (progress, network) = (Progress::default(), network(&order));
        let analysis = slackline_simulation::queueing::Analysis::of(&network);
        analysis.case_time(&network, &progress).unwrap();
        simulate(&network, &analysis, &Settings::default(), &progress, |_| progress.cancel())
            .unwrap_err();
    };
    report("order13: edit to first estimate", 100.0, timed(first_estimate));

    let project = Recipe { activities: 1690, ..Recipe::MIXED }.make(1);
    let workflow = &project.workflows[0];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.ron");
    formats::save(&path, &project, None).unwrap();
    let open = || Window::open(&path);
    report(
        &format!("{} nodes: open, to the first frame", workflow.nodes.len()),
        300.0,
        timed(|| drop(open())),
    );
    report("Layout alone", 200.0, timed(|| drop(tidy(workflow))));

    let mut window = open();
    window.settle();
    let empty = pos2(260.0, 140.0);
    report("Pan, all in view", 4.0, window.drag(empty));
    let name = workflow.activities().nth(1000).unwrap().0.label();
    let node = window.find(&name);
    report("Drag one node", 4.0, window.drag(node));
    window.frame(vec![Event::PointerMoved(node)]);
    let zoom = |step: u32| {
        window.frame(vec![Event::Zoom(if step % 200 < 100 { 0.95 } else { 1.0 / 0.95 })])
    };
    report("Zoom, right out and in", 4.0, (0..400).map(zoom).collect());
    window.key(Modifiers::COMMAND, Key::A);
    report("Drag all nodes", 4.0, window.drag(node));

    window.find(&name);
    let mut repeat =
        |modifiers, key| -> Vec<f64> { (0..20).map(|_| window.key(modifiers, key)).collect() };
    report("Edit: nudge a node", 16.0, repeat(Modifiers::NONE, Key::ArrowDown));
    report("Edit: delete a node", 16.0, repeat(Modifiers::NONE, Key::Delete));
    report("Undo", 16.0, repeat(Modifiers::COMMAND, Key::Z));
    report("Edit: append a gateway, moving all to its right", 16.0, {
        let append = |_| (window.find(&name), window.key(Modifiers::NONE, Key::G)).1;
        (0..20).map(append).collect()
    });
    report(
        "Layout, as an edit",
        200.0,
        (0..9)
            .map(|_| {
                window.key(Modifiers::COMMAND, Key::Z).max(window.key(Modifiers::COMMAND, Key::L))
            })
            .collect(),
    );
}

/// From the start of the process until its window is on screen, which is after its first frame.
/// It needs xdotool and an X display: Xvfb with `-noreset`, for one.
pub fn start() {
    let once = |_| {
        let (home, started) = (tempfile::tempdir().unwrap(), Instant::now());
        let mut program = Command::new(PROGRAM);
        program.env("XDG_DATA_HOME", home.path()).env_remove("WAYLAND_DISPLAY");
        let mut program = program.spawn().unwrap();
        let mut search = Command::new("xdotool");
        search.args(["search", "--onlyvisible", "--pid", &program.id().to_string()]);
        while search.output().unwrap().stdout.is_empty() {
            assert_eq!(program.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(10));
        }
        let time = milliseconds(started.elapsed());
        program.kill().unwrap();
        program.wait().unwrap();
        time
    };
    report("Start, to the window on screen", 300.0, (0..9).map(once).collect());
}
