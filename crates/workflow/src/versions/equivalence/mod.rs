//! Whether two versions allow the same sequences of concepts, and if not, a shortest example.
//!
//! Invariant: the answer is "equivalent" only when that has been shown.

mod align;
mod automaton;
mod concepts;
mod difference;
mod terms;
mod translate;

use std::fmt;

use slackline_base::conditions::Word;

use self::{
    concepts::Concepts,
    difference::{TermComparison, Witness},
    terms::Terms,
};
use super::{diff::Diff, outline::VariantOutline};
use crate::model::Workflow;

/// The most concepts of an example that a sentence lists.
const LISTED: usize = 12;

/// How a new version stands to an old one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Equivalence {
    /// They allow the same sequences.
    Equivalent,
    /// They do not.
    Different(Example),
    /// The comparison failed, for this reason. They count as different, which is safe.
    Unknown(String),
}

/// A sequence that only one version allows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// Whether it is the new version that allows it.
    pub is_new: bool,
    /// The concepts, from start to end.
    pub concepts: Vec<String>,
    /// False if the search for a shorter one hit its limit.
    pub is_shortest: bool,
}

/// Compares two versions. Each group in `same` counts as one concept.
pub fn compare(old: &Workflow, new: &Workflow, same: &[Vec<Word>]) -> Equivalence {
    let mut concepts = Concepts::new(same);
    let [old, new] = [old, new].map(|it| VariantOutline::of(it, |concept| concepts.spell(concept)));
    if !Diff::exists(&old.workflow, &new.workflow) {
        return Equivalence::Equivalent;
    }
    let mut terms = Terms::new();
    let both = match [&old, &new].map(|it| translate::term(it, &concepts, &mut terms)) {
        [Ok(old), Ok(new)] => [old, new],
        [Err(reason), _] | [_, Err(reason)] => return Equivalence::Unknown(reason),
    };
    let mut comparison = TermComparison::new(&mut terms);
    match (comparison.difference(both), comparison.gave_up) {
        (None, false) => Equivalence::Equivalent,
        (None, true) => Equivalence::Unknown("They allow too many orders to compare.".to_owned()),
        (Some(Witness { side, word }), gave_up) => Equivalence::Different(Example {
            is_new: side == 1,
            concepts: word.into_iter().map(|letter| concepts.name(letter)).collect(),
            is_shortest: !gave_up,
        }),
    }
}

impl fmt::Display for Equivalence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equivalent => {
                f.write_str("Equivalent: both allow the same sequences of concepts.")
            }
            Self::Unknown(reason) => write!(f, "Counts as different. {reason}"),
            Self::Different(Example { is_new, concepts, .. }) => {
                let listed = match concepts.len() {
                    0 => "doing nothing".to_owned(),
                    1..=LISTED => concepts.join(" → "),
                    all => format!("{} and {} more", concepts[..LISTED].join(" → "), all - LISTED),
                };
                let side = if *is_new { "newer" } else { "older" };
                write!(f, "Different: only the {side} allows {listed}.")
            }
        }
    }
}
