use emath::{pos2, vec2};
use slackline_petri::{
    Net,
    diagram::{diagram, place_missing},
    edit::NetChange,
};
use slackline_view::diagram::Shape;

use super::models::{net, random};

#[test]
fn laid_out_nodes_lie_apart_and_arcs_end_on_their_outlines() {
    for mut net in (0..100).map(random) {
        place_missing(&mut net);
        let diagram = diagram(&net);
        for figure in &diagram.figures {
            assert_eq!(diagram.obstacles.touching(figure.rect.expand(8.0)).count(), 1);
        }
        // Three side by side are wider than a bar.
        let few = |ends: [usize; 2]| {
            diagram
                .connectors
                .iter()
                .filter(|it| ends.iter().all(|end| it.ends.contains(end)))
                .count()
                < 3
        };
        for connector in diagram.connectors.iter().filter(|it| few(it.ends)) {
            for (end, point) in connector
                .ends
                .into_iter()
                .zip([connector.points[0], *connector.points.last().unwrap()])
            {
                let figure = &diagram.figures[end];
                let off = match figure.shape {
                    Shape::Bar => figure.rect.signed_distance_to_pos(point),
                    _ => figure.rect.center().distance(point) - figure.rect.width() / 2.0,
                };
                assert!(off.abs() < 0.1, "{off}");
            }
        }
    }
}

fn pair() -> Net {
    let mut net = net("p", "t: p > p");
    NetChange::Move(vec![("p".into(), pos2(0.0, 0.0)), ("t".into(), pos2(200.0, 0.0))])
        .apply(&mut net)
        .unwrap();
    net
}

#[test]
fn a_name_moves_out_of_the_way_of_an_arc() {
    let mut net = pair();
    NetChange::Move(vec![("t".into(), pos2(0.0, 200.0))]).apply(&mut net).unwrap();
    let figures = diagram(&net).figures;
    assert!(figures[0].label_at.unwrap().y < -20.0 && figures[1].label_at.is_none());
}

#[test]
fn opposite_arcs_run_side_by_side() {
    let heights = diagram(&pair()).connectors.into_iter().map(|it| it.bounds.center().y);
    assert_eq!(Vec::from_iter(heights), [-5.5, 5.5]);
}

#[test]
fn a_drag_adds_moves_and_removes_a_bend_and_bends_move_with_both_ends() {
    let mut net = pair();
    let drag = |net: &mut Net, from, to| {
        let bends = diagram(net).drag_bend(0, [from, to], 7.0);
        NetChange::Bend(vec![(net.arcs[0].id.clone(), bends.clone())]).apply(net).unwrap();
        bends
    };
    assert_eq!(drag(&mut net, pos2(90.0, 0.0), pos2(90.0, 60.0)), [pos2(90.0, 60.0)]);
    assert_eq!(drag(&mut net, pos2(92.0, 58.0), pos2(100.0, 80.0)), [pos2(100.0, 80.0)]);
    let mut moved = net.clone();
    NetChange::Move(vec![("p".into(), pos2(10.0, 0.0)), ("t".into(), pos2(210.0, 0.0))])
        .apply(&mut moved)
        .unwrap();
    assert_eq!(moved.arcs[0].bends, [net.arcs[0].bends[0] + vec2(10.0, 0.0)]);
    assert!(drag(&mut net, pos2(100.0, 80.0), pos2(100.0, 2.0)).is_empty());
}
