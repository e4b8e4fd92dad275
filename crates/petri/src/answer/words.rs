//! Runs, lists and obstacles in words.

use slackline_base::units::count;

use crate::{FiringRules, Marking, Net, PlaceEffect, TransitionIndex};

/// The most names in one sentence.
pub(super) const MAX_NAMES: usize = 8;

/// Some transitions in order. A long run is cut in the middle.
pub fn run(net: &Net, run: &[TransitionIndex]) -> String {
    let names = |part: &[TransitionIndex]| {
        part.iter().map(|&it| net.transition(it).label()).collect::<Vec<_>>().join(", ")
    };
    match run.len().saturating_sub(MAX_NAMES) {
        0 | 1 => names(run),
        cut => {
            let (first, rest) = run.split_at(MAX_NAMES / 2);
            format!("{}, {cut} more, {}", names(first), names(&rest[cut..]))
        }
    }
}

/// What keeps a transition from firing, a phrase for each place.
pub fn lacks(
    net: &Net,
    rules: &FiringRules,
    transition: TransitionIndex,
    marking: &Marking,
) -> Vec<String> {
    let phrase = |effect: &PlaceEffect| {
        let (place, tokens) = (net.place(effect.place).label(), marking[effect.place]);
        match effect.most.filter(|_| i64::from(tokens) >= effect.least) {
            None => {
                format!("needs {} in \"{place}\", which has {tokens}", count(effect.least, "token"))
            }
            Some(..0) => format!("gives \"{place}\" more than its capacity"),
            Some(0) => format!("needs \"{place}\" to be empty"),
            Some(most) => format!("needs at most {most} in \"{place}\", which has {tokens}"),
        }
    };
    rules.obstacles(transition, marking).map(phrase).collect()
}
