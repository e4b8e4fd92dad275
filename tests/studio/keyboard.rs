use egui::{Event, Key, Modifiers, OutputCommand, vec2};
use slackline_simulation::queueing::Analysis;

use crate::support::{
    driver::{CMD, User},
    *,
};

/// Types the name that a new activity is waiting for, then its mean time and servers.
fn describe(user: &mut User, name: &str, milliseconds: u32, servers: u32) {
    user.enter(name);
    user.key(Key::Enter);
    user.text(&format!("{milliseconds} ms"));
    user.key(Key::Tab);
    user.enter(&servers.to_string());
}

#[test]
fn order13_is_built_from_an_empty_canvas_with_keys_alone() {
    let mut user = User::on_sample();
    user.chord(CMD, Key::N);
    user.key(Key::Enter);
    user.text("5 s");
    [Key::Tab, Key::Tab].into_iter().for_each(|key| user.key(key));
    user.enter("8/s");
    user.key(Key::N);
    user.enter("start");
    let (right, down, left) = (Key::ArrowRight, Key::ArrowDown, Key::ArrowLeft);
    let steps: [(&[Key], Key, &str, u32, u32); 13] = [
        (&[], Key::T, "a1", 200, 3),
        (&[], Key::T, "a2", 100, 2),
        (&[], Key::P, "a3", 100, 2),
        (&[], Key::T, "a4", 150, 2),
        (&[down], Key::E, "a5", 400, 5),
        (&[right], Key::T, "a6", 100, 1),
        (&[], Key::T, "a7", 200, 2),
        (&[], Key::X, "a10", 100, 1),
        (&[down], Key::E, "a11", 500, 2),
        (&[right], Key::T, "a12", 100, 2),
        (&[], Key::T, "a13", 200, 3),
        (&[], Key::O, "a8", 150, 1),
        (&[], Key::T, "a9", 100, 1),
    ];
    for (moves, key, name, milliseconds, servers) in steps {
        if name == "a8" {
            user.key(Key::Period);
            // Back to the choice, to set its odds and put the loop into its first flow.
            user.chord(CMD, Key::F);
            user.enter("a10");
            user.chord(Modifiers::ALT, left);
            user.key(Key::Enter);
            user.enter("60");
            user.key(Key::F);
        }
        moves.iter().for_each(|&arrow| user.chord(Modifiers::ALT, arrow));
        user.key(key);
        describe(&mut user, name, milliseconds, servers);
    }
    user.settle();
    let network = network(&user.project());
    assert!(
        (Analysis::of(&network).critical_path.unwrap().length.0 - 4.6158096).abs() < 1e-7,
        "{}",
        user.flows()
    );
    assert!(user.sees("finish within 5 s. Target 90%: not met.") && !user.sees("problem"));
}

#[test]
fn keys_connect_nudge_and_lay_out_with_one_undo_each() {
    let mut user = User::on("start a b end");
    user.chord(CMD, Key::F);
    user.enter("a");
    user.key(Key::C);
    user.chord(Modifiers::ALT, Key::ArrowDown);
    user.key(Key::Enter);
    assert_eq!(user.flows(), "a>b a>c b>end start>a");

    let (connected, c) = (user.project(), user.node("c").at.unwrap());
    user.key(Key::ArrowDown);
    user.chord(Modifiers::SHIFT, Key::ArrowLeft);
    assert_eq!(user.node("c").at, Some(c + vec2(-50.0, 10.0)));
    user.chord(CMD, Key::L);
    assert!(user.node("c").at.unwrap().x > user.node("a").at.unwrap().x);
    (0..2).for_each(|_| user.chord(CMD, Key::Z));
    assert_eq!(user.project(), connected);
    user.chord(CMD | Modifiers::SHIFT, Key::Z);
    assert_eq!(user.node("c").at, Some(c + vec2(-50.0, 10.0)));
}

#[test]
fn a_probability_keeps_the_sum_of_its_choice() {
    let mut user = User::on("start x 0.5 a end, x 0.3 b end, x 0.2 c end");
    user.select("x");
    user.fill("Probability of a", "75");
    let workflow = user.workflow();
    assert_eq!(
        workflow.outgoing(&"x".into()).map(|flow| flow.probability.unwrap().0).collect::<Vec<_>>(),
        [0.75, 0.15, 0.1]
    );
}

#[test]
fn nodes_are_duplicated_and_cut_and_pasted_into_another_project() {
    let mut user = User::on("start a b end");
    user.chord(CMD, Key::A);
    user.chord(CMD, Key::D);
    assert_eq!((user.workflow().nodes.len(), user.workflow().flows.len()), (10, 6));
    user.window.event(Event::Cut);
    user.window.step();
    let Some(OutputCommand::CopyText(text)) =
        user.window.output().platform_output.commands.first().cloned()
    else {
        panic!()
    };
    assert_eq!(user.workflow().nodes.len(), 5);

    let mut other = User::on_sample();
    other.chord(CMD, Key::N);
    other.send(Event::Paste(text));
    assert_eq!((other.workflow().nodes.len(), other.workflow().flows.len()), (5, 3));
    other.send(Event::Paste("a shopping list".to_owned()));
    assert!(other.sees("The clipboard holds no nodes"));
}
