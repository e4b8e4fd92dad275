//! The token game: a run that can be made, taken back and made again.

use slackline_base::index::IndexVec;

use crate::{FiringRules, Marking, PlaceIndex, TransitionIndex};

/// A run of a net, and how much of it has been fired.
#[derive(Clone, Debug)]
pub struct TokenGame {
    rules: FiringRules,
    marking: IndexVec<PlaceIndex, u32>,
    run: Vec<TransitionIndex>,
    fired: usize,
}

impl TokenGame {
    /// A game at the first marking, with a run to play, which may be empty.
    pub fn new(rules: FiringRules, run: Vec<TransitionIndex>) -> Self {
        Self { marking: rules.start().to_vec(), rules, run, fired: 0 }
    }

    /// The rules that it is played by.
    pub fn rules(&self) -> &FiringRules {
        &self.rules
    }

    /// The tokens now.
    pub fn marking(&self) -> &Marking {
        &self.marking
    }

    /// The transitions that have fired, in order.
    pub fn past(&self) -> &[TransitionIndex] {
        &self.run[..self.fired]
    }

    /// Those that were taken back, or are still to be played.
    pub fn future(&self) -> &[TransitionIndex] {
        &self.run[self.fired..]
    }

    /// Fires a transition, and returns whether it could. Leaving the run discards the rest of it.
    pub fn fire(&mut self, transition: TransitionIndex) -> bool {
        if !self.rules.fire(transition, &mut self.marking) {
            return false;
        } else if self.future().first() != Some(&transition) {
            self.run.splice(self.fired.., [transition]);
        }
        self.fired += 1;
        true
    }

    /// Goes backward or forward until `fired` transitions of the run have fired, as far as it can.
    pub fn seek(&mut self, fired: usize) {
        while self.fired > fired {
            self.fired -= 1;
            self.rules.unfire(self.run[self.fired], &mut self.marking);
        }
        while self.fired < fired.min(self.run.len()) && self.fire(self.run[self.fired]) {}
    }
}
