use egui::{Event, Key, Pos2, Role, vec2};
use egui_kittest::kittest::Queryable;
use slackline_base::verdict::{Cause, Doubt};
use slackline_petri::{ArcKind, Net, diagram::place_missing};
use slackline_project::Project;

use super::models::{net, philosophers};
use crate::support::{
    driver::{CMD, User},
    project_text,
};

fn on(mut net: Net) -> User {
    place_missing(&mut net);
    User::on_project(Project { nets: [net].into_iter().collect(), ..Project::default() })
}

fn shown(user: &User) -> Net {
    user.project().nets[0].clone()
}

fn at(user: &User, figure: &str) -> Pos2 {
    user.window.get_by_role_and_label(Role::GraphicsSymbol, figure).rect().center()
}

#[test]
fn a_net_is_built_by_keys_and_the_answer_follows_each_edit() {
    let mut user = on(net("", ""));
    assert!(user.sees("no transitions yet"));
    for (key, name) in [(Key::P, "idle"), (Key::A, "start"), (Key::A, "busy"), (Key::A, "stop")] {
        user.key(key);
        user.enter(name);
    }
    user.settle();
    assert!(user.sees("Deadlock at the start"));
    user.click_at(at(&user, "Place idle"));
    user.key(Key::Plus);
    user.settle();
    assert!(user.sees("Deadlock after 2 firings"));
    for answer in ["No deadlock, and bounded", "Unbounded"] {
        user.click_at(at(&user, "Transition stop"));
        user.key(Key::C);
        user.click_at(at(&user, "Place idle"));
        user.settle();
        assert!(user.sees(answer), "{answer}");
    }
    assert_eq!(Vec::from_iter(shown(&user).arcs.iter().map(|arc| arc.weight)), [1, 1, 1, 2]);
    user.fill("Capacity", "3");
    user.fill("Tokens", "4");
    assert!(user.sees("A capacity must be"));
    assert_eq!((shown(&user).places[0].tokens, shown(&user).places[0].capacity), (1, Some(3)));
}

#[test]
fn an_arc_between_two_places_is_refused_before_the_drop() {
    let mut user = on(net("a b", "t: a > b"));
    let before = user.project();
    user.click_at(at(&user, "Place a"));
    user.key(Key::C);
    user.hover(at(&user, "Place b"));
    assert!(user.sees("must enter a transition"));
    user.click_at(at(&user, "Place b"));
    assert_eq!(user.project(), before);
}

#[test]
fn an_arc_gets_a_kind_a_weight_and_a_bend_and_one_undo_restores_a_place_with_its_arcs() {
    let mut user = on(net("a b", "t: a > b"));
    let middle = at(&user, "Place a").lerp(at(&user, "Transition t"), 0.5);
    user.click_at(middle);
    user.click("Change to inhibitor arc");
    user.fill("Weight", "2");
    user.drag(middle, middle + vec2(0.0, 80.0));
    let before = shown(&user);
    assert_eq!(
        (before.arcs[0].kind, before.arcs[0].weight, before.arcs[0].bends.len()),
        (ArcKind::Inhibitor, 2, 1)
    );
    user.key(Key::Escape);
    user.click_at(at(&user, "Place a"));
    user.key(Key::Delete);
    assert_eq!(shown(&user).arcs.len(), 1);
    user.chord(CMD, Key::Z);
    assert_eq!(shown(&user), before);
}

#[test]
fn a_copy_has_new_ids_and_its_own_arcs() {
    let mut user = on(net("a=1 b", "t: a > b"));
    user.chord(CMD, Key::A);
    user.chord(CMD, Key::D);
    let text = project_text(&user.project());
    user.send(Event::Paste(text));
    user.settle();
    assert!(user.sees("16 states, 32 edges"));
}

#[test]
fn a_click_fires_a_transition_or_says_what_it_lacks_and_the_game_steps_back() {
    let mut user = on(net("a=1", "s: a > b, t: b > c"));
    let before = user.project();
    user.key(Key::F5);
    user.click_at(at(&user, "Transition t"));
    assert!(user.sees(r#""t" needs 1 token in "b", which has 0"#));
    user.click_at(at(&user, "Transition s"));
    user.click("Fire t");
    assert!(user.sees("Step 2: deadlock"));
    user.click("Step back");
    assert!(user.sees("Step 1: 1 can fire"));
    user.click("Start");
    user.click("Play or pause");
    user.window.run_steps(50);
    assert!(user.sees("Step 2: deadlock"));
    assert_eq!(user.project(), before);
}

#[test]
fn the_witness_plays_into_the_deadlock_and_an_edit_starts_the_game_over() {
    let mut user = on(philosophers(3));
    user.click("Play the witness");
    user.window.run_steps(60);
    assert!(user.sees("Step 3: deadlock") && user.sees("3. left2"));
    user.click_at(at(&user, "Place fork0"));
    user.key(Key::Plus);
    user.settle();
    assert!(user.sees("Step 0: 3 can fire") && user.sees("Every transition is live"));
    user.click("Invariants");
    assert!(user.sees("thinks0 + waits0 + eats0"));
}

#[test]
fn a_workflow_shows_why_a_case_gets_stuck() {
    let user = User::on("start c x a p end, x b p");
    assert!(user.sees(r#"waits for ever for "b" when "x" leads to "a""#));
}

#[test]
fn a_net_in_doubt_has_no_verdict_until_the_doubt_is_checked() {
    let doubt = Doubt::new(Cause::LeftOut, "A guard was left out.", "Model it.");
    let mut user = on(Net { doubts: vec![doubt], ..net("a=1", "t: a > a") });
    assert!(user.sees("Whether it can deadlock is unknown"));
    user.click("1 problem");
    user.click("Mark as checked");
    user.settle();
    assert!(user.sees("No deadlock") && !user.sees("is unknown"));
}
