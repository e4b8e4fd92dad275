//! What moves through a network.

use rand::Rng;
use slackline_base::random::Key;

use super::agenda::Timed;
use crate::network::LinkIndex;

/// A case's place on one of its paths.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Token {
    /// When it gets there, in seconds.
    pub time: f64,
    /// The case's number within its workflow.
    pub case: u32,
    /// Differs between any two passes of one case through one step, so that they draw afresh.
    pub visit: u32,
}

impl Token {
    #[inline]
    pub fn draw_index(self) -> u64 {
        u64::from(self.visit) << 32 | u64::from(self.case)
    }

    /// The copy for one branch of a fork, where branches may meet again without a join.
    #[inline]
    pub fn on_branch(self, link: LinkIndex) -> Self {
        let offset = Key::new(link.index() as u64).draws(self.visit.into()).next_u32();
        Self { visit: offset, ..self }
    }
}

impl Timed for Token {
    #[inline]
    fn time(&self) -> f64 {
        self.time
    }
}

/// The later of two times. Times are never NaN, so this is one instruction where `max` is four.
#[inline]
pub fn later(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
