//! What a new version does: to the drawing, to the deadline, and to the cases that are running.

mod effect;
mod rollout;

pub use effect::Effect;
pub use rollout::{Comparison, policy_label, story};

use crate::{
    diagram::{Badge, Overlay, Tone},
    versions::{Diff, Fate},
    workflow::Element,
};

/// The colour of a fate. A word always goes with it.
pub fn tone(fate: Fate) -> Tone {
    match fate {
        Fate::Added => Tone::Good,
        Fate::Removed => Tone::Bad,
        Fate::Changed => Tone::Warning,
    }
}

/// The marks for the diagram of [`Diff::both`].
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
