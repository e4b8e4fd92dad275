use egui::Key;
use slackline_base::progress::Progress;
use slackline_simulation::simulator::{Replay, Trace};

use crate::support::{
    driver::{CMD, User},
    program::run_on,
    *,
};

#[test]
fn open_edit_save_and_reopen_give_the_answer_of_the_command_line() {
    let path = temporary_file("order.ron", repository_text("samples/order.ron"));
    let mut user = User::on("start a end");
    user.chord(CMD, Key::O);
    user.enter(path.to_str().unwrap());
    user.settle();
    assert!(user.reads("finish within 5 s").ends_with("not met."));

    user.click("Resources");
    for pool in ["Card payments", "Billing", "Pricing"] {
        user.click(&format!("Add a server to {pool}"));
    }
    user.settle();
    let answer = user.reads("finish within 5 s");
    assert!(answer.ends_with("Target 90%: met."), "{answer}");
    user.chord(CMD, Key::S);

    let mut next_day = User::on("start a end");
    next_day.drop_files(&[&path]);
    assert_eq!(
        (next_day.project(), next_day.reads("finish within 5 s")),
        (user.project(), answer.clone())
    );
    let (_, printed, _) = run_on("simulate", &path, &[]);
    assert_eq!(printed.lines().next(), Some(&*answer));
}

#[test]
fn an_overload_is_named_and_undone() {
    let mut user = User::on_sample();
    user.fill("Arrival rate", "10");
    user.settle();
    assert!(user.sees(
        "Pool \"Card payments\" is overloaded at 112.5%. It has 1 server and needs at least 2."
    ));
    user.chord(CMD, Key::Z);
    user.settle();
    assert!(user.sees("Target 90%: not met."));
}

#[test]
fn a_value_that_is_no_duration_is_refused_and_changes_nothing() {
    let mut user = User::on_sample();
    let before = user.project();
    user.fill("Deadline", "soon");
    assert!(user.sees("Deadline: \"soon\" is not a duration"));
    assert_eq!(user.project(), before);
}

#[test]
fn a_problem_in_the_list_leads_to_its_node() {
    let mut user = User::on("start a b end");
    user.click("Problems (1)");
    user.click("Activity \"c\" is never reached. Connect it to the start, or delete it.");
    user.key(Key::Delete);
    user.settle();
    assert!(user.sees("No problems"));
}

#[test]
fn a_bar_selects_its_activity_and_hovering_gives_its_figures() {
    let mut user = User::on_sample();
    user.click_at(user.rect("Time by activity; work; wait").lerp_inside([0.5, 0.1]));
    user.key(Key::E);
    user.enter("Slowest");
    assert_eq!(user.node("Slowest").id, "charge".into());
    user.settle();
    user.hover(user.at("Check credit"));
    user.window.run_steps(20);
    assert!(user.sees("Credit check, 5 servers") && user.sees("64%"));
}

#[test]
fn each_overlay_has_a_legend_and_play_runs_its_clock() {
    let mut user = User::on_sample();
    for (key, words) in [
        (Key::Num2, "Amber from 80%"),
        (Key::Num3, "mean wait"),
        (Key::Num4, "thicker a flow"),
        (Key::Num1, "Bold"),
    ] {
        user.key(key);
        assert!(user.sees(words), "{words}");
    }
    user.key(Key::F5);
    user.settle();
    let clock = |user: &User| user.reads("Clock ");
    let before = clock(&user);
    user.click("Pause");
    let paused = clock(&user);
    user.frames();
    assert!(before != paused && paused == clock(&user));
}

#[test]
fn a_replay_counts_the_queue_and_follows_the_flows() {
    // A case every second and 2.5 s of work: at 7.2 s, seven have come, two have left and one is in work.
    let network = network(
        &Sketch::arriving(fixed(1.0)).station("a", 1, fixed(2.5)).paths("start x1 x2 a end"),
    );
    let replay =
        Replay::new(&network, &Trace::record(&network, 20, 1, &Progress::default()).unwrap());
    let occupancy = replay.occupancy(0.into(), 7.2);
    assert_eq!((occupancy.waiting, occupancy.working), (4, 1));
    let moves: Vec<(f64, usize)> =
        replay.moves(2.9, 3.6).iter().map(|(time, links)| (*time, links.len())).collect();
    assert_eq!(moves, [(3.0, 5), (3.5, 1)]);
}

#[test]
fn asking_for_a_fix_without_a_deadline_leads_to_its_field() {
    let mut user = User::on("start a end");
    user.key(egui::Key::F6);
    assert!(user.sees("Set a deadline first"));
    user.enter("2 s");
    assert_eq!(user.workflow().deadline, Some(slackline_base::units::Seconds(2.0)));
}

#[test]
fn a_small_but_tall_diagram_opens_where_its_names_can_be_read() {
    let mut project = User::on("start a b c end").project();
    let mut rows = (0..).map(|row| Some(egui::pos2(0.0, 900.0 * row as f32)));
    let stack = |it: &mut slackline_workflow::Workflow| {
        it.nodes.update(|_| true, |node| node.at = rows.next().unwrap())
    };
    project.workflows.update(|_| true, stack);
    let mut user = User::on_project(project);
    assert!(user.rect("Activity a").width() > 50.0 && user.sees("Minimap"));
    user.command("Fit to window");
    assert!(user.rect("Activity a").width() < 25.0 && !user.sees("Minimap"));
}
