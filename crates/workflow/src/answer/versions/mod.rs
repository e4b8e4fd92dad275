//! What a new version does: to the drawing, to the deadline, and to the cases that are running.

mod effect;
mod rollout;

pub use effect::Effect;
use emath::{Rect, vec2};
pub use rollout::{Comparison, policy_label, story};
use slackline_base::problem::Element;
use slackline_view::diagram::{Badge, Diagram, Overlay, Tone};

use crate::{
    diagram::{self, rect},
    model::Node,
    versions::{Diff, Fate},
};

/// The space above a removed node that has made way, and the most that do.
const CLEARANCE: f32 = 50.0;
const MAX_MOVED: usize = 200;

/// The colour of a fate. A word always goes with it.
pub fn tone(fate: Fate) -> Tone {
    match fate {
        Fate::Added => Tone::Good,
        Fate::Removed => Tone::Bad,
        Fate::Changed => Tone::Warning,
    }
}

/// Draws both versions. A removed node that another has taken the place of moves down.
pub fn diagram(Diff { both, differences }: &Diff) -> Diagram {
    let mut both = both.clone();
    let removed = differences.iter().filter(|it| it.fate == Fate::Removed).take(MAX_MOVED);
    for id in
        removed.filter_map(|it| if let Element::Node(id) = &it.element { Some(id) } else { None })
    {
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
        both.nodes.get_mut(id).into_iter().for_each(|node| node.at = Some(own.center()));
    }
    diagram::diagram(&both)
}

/// The marks for that diagram.
pub fn overlay(Diff { both, differences }: &Diff) -> Overlay {
    let mut overlay = Overlay {
        figures: vec![Default::default(); both.nodes.len()],
        connectors: vec![Default::default(); both.flows.len()],
    };
    for difference in differences {
        let tone = Some(tone(difference.fate));
        if let Element::Node(id) = &difference.element
            && let Some(node) = both.nodes.position(id)
        {
            overlay.figures[node].tone = tone;
            overlay.figures[node]
                .badges
                .push(Badge { text: difference.fate.word().to_owned(), tone });
        } else if let Element::Flow(id) = &difference.element
            && let Some(flow) = both.flows.position(id)
        {
            overlay.connectors[flow].tone = tone;
        }
    }
    overlay
}
