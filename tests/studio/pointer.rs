use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, vec2};
use slackline_base::units::Seconds;
use slackline_workflow::Kind;

use crate::support::driver::{CMD, User};

const LINE: &str = "start a b end";
const LINE_FLOWS: &str = "a>b b>end start>a";

#[test]
fn a_drag_moves_a_node_in_one_step_snapped_to_its_neighbours_or_the_grid() {
    let mut user = User::on(LINE);
    let (before, b) = (user.project(), user.node("b").at.unwrap());
    user.drag(user.at("c"), user.at("b") + vec2(4.0, 203.0));
    assert_eq!(user.node("c").at, Some(b + vec2(0.0, 200.0)));
    user.chord(CMD, Key::Z);
    assert_eq!(user.project(), before);
}

#[test]
fn escape_drops_a_drag() {
    let mut user = User::on(LINE);
    let (before, to) = (user.project(), user.at("a") + vec2(50.0, 90.0));
    user.pull(user.at("a"), to, Modifiers::NONE);
    user.key(Key::Escape);
    user.release(to);
    assert_eq!(user.project(), before);
}

#[test]
fn a_node_dropped_on_a_flow_is_inserted_and_deleting_it_closes_the_gap() {
    let mut user = User::on(LINE);
    user.drag(user.at("c"), user.at("a").lerp(user.at("b"), 0.5));
    assert_eq!(user.flows(), "a>c b>end c>b start>a");
    user.key(Key::Delete);
    assert_eq!(user.flows(), LINE_FLOWS);
}

#[test]
fn the_palette_places_by_two_clicks_or_by_a_drag_and_makes_room() {
    let mut user = User::on(LINE);
    user.click("Create note");
    user.click_at(user.at("end") + vec2(0.0, 200.0));
    user.enter("Ask finance");
    assert_eq!(user.node("Ask finance").kind, Kind::Note);

    user.drag(user.rect("Create parallel block").center(), user.at("a").lerp(user.at("b"), 0.5));
    user.enter("New");
    user.settle();
    assert_eq!((user.workflow().nodes.len(), user.workflow().flows.len()), (10, 8));
    assert!(user.sees("1 problem"), "only c is loose");
    let figures = slackline_workflow::diagram::diagram(&user.workflow()).figures;
    assert!(
        figures.iter().all(|it| figures
            .iter()
            .filter(|other| other.rect.intersects(it.rect))
            .count()
            == 1)
    );
}

#[test]
fn the_pad_appends_and_connects_and_a_wrong_target_is_refused_before_the_drop() {
    let mut user = User::on("start a");
    user.select("a");
    user.click("Append activity");
    user.enter("d");
    user.pull(user.rect("Connect").center(), user.at("start"), Modifiers::NONE);
    assert!(user.sees("No flow can enter a start"));
    user.release(user.at("start"));
    assert_eq!(user.flows(), "a>d start>a");
    user.click("Connect");
    user.select("c");
    assert_eq!(user.flows(), "a>d d>c start>a");
}

#[test]
fn a_flow_is_bent_straightened_reconnected_and_labelled() {
    let mut user = User::on(LINE);
    let route = |user: &User| user.workflow().flows[1].route.len();
    let middle = user.at("a").lerp(user.at("b"), 0.5);
    user.drag(middle, middle - vec2(0.0, 90.0));
    assert_eq!(route(&user), 4);
    user.click("Remove bend points");
    assert_eq!(route(&user), 0);
    user.click_with(middle, PointerButton::Primary, Modifiers::NONE, 2);
    user.enter("urgent");
    assert_eq!(user.workflow().flows[1].name, "urgent");
    user.drag(user.rect("Activity b").left_center(), user.at("c"));
    assert_eq!(user.flows(), "a>c b>end start>a");
}

#[test]
fn a_lasso_selects_many_to_edit_and_align_at_once() {
    let mut user = User::on(LINE);
    let corner = user.at("b") + vec2(30.0, 30.0);
    user.pull(user.at("a") - vec2(70.0, 70.0), corner, Modifiers::SHIFT);
    user.release(corner);
    user.click_with(user.at("c"), PointerButton::Primary, Modifiers::SHIFT, 1);
    user.fill("Mean time", "2 s");
    assert!(user.workflow().activities().all(|(_, it)| it.time.stated_mean() == Seconds(2.0)));
    user.command("Align middles");
    user.drag(user.at("b"), user.at("b") + vec2(0.0, 100.0));
    user.command("Distribute horizontally");
    let [c, a, b] = ["c", "a", "b"].map(|name| user.node(name).at.unwrap());
    assert_eq!((a - c, a.y), (b - a, c.y));
}

#[test]
fn a_double_click_renames_a_corner_resizes_and_the_menu_changes_the_type() {
    let mut user = User::on(LINE);
    user.click_with(user.at("a"), PointerButton::Primary, Modifiers::NONE, 2);
    user.enter("Prüfen");
    let corner = user.rect("Activity Prüfen").max;
    user.drag(corner, corner + vec2(30.0, 20.0));
    assert_eq!(user.node("Prüfen").size, Some(vec2(140.0, 100.0)));
    user.click_with(user.at("b"), PointerButton::Secondary, Modifiers::NONE, 1);
    user.click("Change type");
    user.click("Change to exclusive gateway");
    assert_eq!((user.node("b").kind, user.workflow().flows.len()), (Kind::Exclusive, 3));
}

#[test]
fn text_half_typed_goes_to_the_node_it_was_typed_for() {
    let mut user = User::on(LINE);
    user.select("a");
    user.key(Key::Enter);
    user.text("7 s");
    user.select("b");
    assert_eq!(
        ["a", "b"].map(|it| user.node(it).activity().unwrap().time.stated_mean().0),
        [7.0, 0.001]
    );
}

#[test]
fn the_view_pans_zooms_at_the_pointer_fits_and_follows_the_minimap() {
    let mut user = User::on(LINE);
    let (a, b) = (user.at("a"), user.at("b"));
    user.drag(a + vec2(0.0, -100.0), a + vec2(40.0, -70.0));
    assert!(user.at("a").distance(a + vec2(40.0, 30.0)) < 1.0);
    let anchor = user.at("a");
    user.hover(anchor);
    user.send(Event::Zoom(3.0));
    assert!(
        user.at("a").distance(anchor) < 1.0
            && (user.at("b").distance(anchor) - 3.0 * a.distance(b)).abs() < 1.0
    );
    let (unit, phase, source) =
        (MouseWheelUnit::Point, egui::TouchPhase::Move, egui::MouseWheelSource::Unknown);
    user.send(Event::MouseWheel {
        unit,
        delta: vec2(0.0, 5.0),
        phase,
        source,
        modifiers: Modifiers::NONE,
    });
    assert!(user.at("a").y > anchor.y + 4.0);
    let before = user.at("b");
    user.click_at(user.rect("Minimap").lerp_inside([0.75, 0.3]));
    assert!(user.at("b").x < before.x - 100.0);
    user.click("Fit to window");
    assert!(user.at("a").distance(a) < 1.0);
}
