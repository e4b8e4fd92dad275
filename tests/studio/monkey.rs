//! Long random runs of keys, clicks and drags. `SLACKLINE_ROUNDS` makes them longer.

use egui::{Key, Modifiers, Rect, accesskit::Role};
use egui_kittest::kittest::{NodeT, Queryable};
use rand::RngExt;
use slackline::samples::Sample;
use slackline_base::random::Draws;

use crate::support::{
    driver::{CMD, User},
    project_text,
};

/// Buttons with these words reach beyond the window: to files, sockets or jobs.
const OUTWARD: &[&str] = &[
    "run",
    "receiver",
    "monitor",
    "file",
    "save",
    "export",
    "import",
    "open",
    "read",
    "calibrate",
    "search",
    "help",
    "experiments",
    "resume",
];
const TYPED: &[&str] = &["0", "3", "-1", "1e9", "90%", "2 h", "1..2", "a", "", "Prüfung"];
const PLAIN_KEYS: &[&str] = &[
    "A", "B", "C", "D", "E", "F", "G", "I", "J", "N", "O", "P", "R", "T", "U", "V", "W", "X", "1",
    "2", "Period", "Comma", "Plus", "Minus", "F5", "Delete", "Enter", "Enter", "Escape", "Escape",
    "Left", "Down",
];

fn pick<T: Copy>(among: &[T], draws: &mut Draws) -> Option<T> {
    among.get(draws.random_range(0..among.len().max(1))).copied()
}

/// Where the widgets of some roles are.
fn places(user: &User, roles: &[Role]) -> Vec<Rect> {
    let nodes = user
        .window
        .query_all_by(|node| roles.contains(&node.role()) && node.bounding_box().is_some());
    let is_inward = |label: String| OUTWARD.iter().all(|word| !label.to_lowercase().contains(word));
    nodes
        .filter(|node| node.accesskit_node().label().is_none_or(is_inward))
        .map(|node| node.rect())
        .collect()
}

fn act(user: &mut User, draws: &mut Draws) {
    let mut spot = |roles: &[Role]| {
        let area = pick(&places(user, roles), draws)?;
        Some(if roles == [Role::Canvas] {
            area.lerp_inside([draws.random(), draws.random()])
        } else {
            area.center()
        })
    };
    let [figure, canvas, widget] = [
        &[Role::GraphicsSymbol][..],
        &[Role::Canvas],
        &[Role::Button, Role::CheckBox, Role::ComboBox, Role::TextInput, Role::Slider],
    ]
    .map(&mut spot);
    let on_canvas =
        |at: &egui::Pos2| places(user, &[Role::Canvas]).iter().any(|it| it.contains(*at));
    match (draws.random_range(0..20), figure.filter(on_canvas), canvas, widget) {
        (0..3, Some(figure), ..) => user.click_at(figure),
        (3..5, Some(figure), Some(canvas), _) => user.drag(figure, canvas),
        (5..11, .., Some(widget)) => user.click_at(widget),
        (11..13, ..) => user.enter(pick(TYPED, draws).unwrap()),
        (13, ..) => user.chord(
            CMD,
            pick(&[Key::Z, Key::Z, Key::Y, Key::A, Key::D, Key::L, Key::T], draws).unwrap(),
        ),
        _ => user.chord(Modifiers::NONE, Key::from_name(pick(PLAIN_KEYS, draws).unwrap()).unwrap()),
    }
}

#[test]
#[ignore = "takes a minute"]
fn no_sequence_of_commands_breaks_the_window_or_the_project() {
    let rounds = std::env::var("SLACKLINE_ROUNDS").map_or(80, |it| it.parse().unwrap());
    // The party sample is left out, because its jobs are real.
    for (seed, sample) in (0..).zip(Sample::ALL).filter(|(_, it)| **it != Sample::PARTY) {
        let mut user = User::on_project(sample.project().unwrap());
        let mut draws = slackline_base::random::Key::new(rounds).draws(seed);
        for round in 0..rounds {
            act(&mut user, &mut draws);
            assert!(
                !user.sees("This is a bug"),
                "{}, round {round}: {}",
                sample.name,
                user.reads("This is a bug")
            );
            let saved = project_text(&user.project());
            assert_eq!(
                slackline_project::file::read(&saved).err(),
                None,
                "{}, round {round}",
                sample.name
            );
        }
    }
}
