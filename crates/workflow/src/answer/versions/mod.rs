//! What a new version does: to the drawing, to the deadline, and to the cases that are running.

mod replay;
mod rollout;
mod version;

use emath::{Rect, vec2};
pub use replay::reads_table;
pub use rollout::{RolloutAnswer, calls_table, policy_label};
use slackline_base::problem::Element;
use slackline_view::diagram::{Badge, Diagram, Overlay, Tone};
pub use version::VersionAnswer;

use crate::{
    diagram::{self, rect},
    model::Node,
    versions::{Diff, DifferenceKind},
};

/// The space left above a removed node that is moved down.
const CLEARANCE: f32 = 50.0;
/// The most removed nodes that are moved.
const MAX_MOVED: usize = 200;

/// The colour of a kind of difference. It is always shown with a word.
pub fn tone(kind: DifferenceKind) -> Tone {
    match kind {
        DifferenceKind::Added => Tone::Good,
        DifferenceKind::Removed => Tone::Bad,
        DifferenceKind::Changed => Tone::Warning,
    }
}

/// Draws both versions. A removed node that another has taken the place of moves down.
pub fn diagram(Diff { both, differences }: &Diff) -> Diagram {
    let mut both = both.clone();
    let removed =
        differences.iter().filter(|it| it.kind == DifferenceKind::Removed).take(MAX_MOVED);
    for difference in removed {
        let Element::Node(id) = &difference.element else { continue };
        let is_solid = |node: &&Node| node.kind.is_step() && !node.kind.is_scope();
        let Some(mut own) = both.nodes.get(id).filter(is_solid).map(rect) else { continue };
        let mut others: Vec<Rect> =
            both.nodes.iter().filter(is_solid).filter(|it| it.id != *id).map(rect).collect();
        others.sort_by(|a, b| a.top().total_cmp(&b.top()));
        for other in others {
            if other.intersects(own) {
                own = own.translate(vec2(0.0, other.bottom() + CLEARANCE - own.top()));
            }
        }
        if let Some(node) = both.nodes.get_mut(id) {
            node.at = Some(own.center());
        }
    }
    diagram::diagram(&both)
}

/// The colours and badges that mark the differences on the [`diagram()`].
pub fn overlay(Diff { both, differences }: &Diff) -> Overlay {
    let mut overlay = Overlay {
        figures: vec![Default::default(); both.nodes.len()],
        connectors: vec![Default::default(); both.flows.len()],
    };
    for difference in differences {
        let tone = Some(tone(difference.kind));
        if let Element::Node(id) = &difference.element
            && let Some(node) = both.nodes.position(id)
        {
            overlay.figures[node].tone = tone;
            overlay.figures[node]
                .badges
                .push(Badge { text: difference.kind.word().to_owned(), tone });
        } else if let Element::Flow(id) = &difference.element
            && let Some(flow) = both.flows.position(id)
        {
            overlay.connectors[flow].tone = tone;
        }
    }
    overlay
}
