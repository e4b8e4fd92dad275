//! What each kind of step does to one token. Sweeps and the event loop both build on this.

use std::{hint::select_unpredictable, ops::Range};

use multiversion::multiversion;
use rand::Rng;
use slackline_base::random::{Key, Sampler};

use super::{
    case_table::{CaseTable, Occupant},
    tally::TaskTally,
    token::{Token, later},
};
use crate::network::{AssignmentIndex, Network, SourceIndex, Step, TaskIndex};

/// A task's work.
#[derive(Clone, Debug)]
pub struct TaskWork {
    pub assignment: AssignmentIndex,
    pub source: SourceIndex,
    key: Key,
    time: Sampler,
}

impl TaskWork {
    pub fn new(network: &Network, task: TaskIndex, run: Key) -> Self {
        let step = &network.steps[network.tasks[task].step];
        let time = Sampler::new(&network.tasks[task].time);
        let assignment = task.first_assignment();
        Self { assignment, source: step.source, key: step.key.within(run), time }
    }

    /// How long it takes for a token.
    #[inline(always)]
    pub fn length(&self, token: Token) -> f64 {
        self.time.sample(self.key.draws(token.draw_index()))
    }

    /// Replaces `lengths` with those for a batch.
    #[inline(never)]
    pub fn lengths(&self, batch: &[Token], lengths: &mut Vec<f64>) {
        let key = self.key;
        self.time.sample_all(batch.iter().map(|token| key.draws(token.draw_index())), lengths);
    }
}

impl TaskTally {
    /// Counts a token's work on a server that is free from `free`. Returns when it ends.
    #[inline(always)]
    pub fn serve(&mut self, token: Token, length: f64, free: f64, counted: &Range<u32>) -> f64 {
        let start = later(token.time, free);
        self.executions += 1;
        // Adding nothing is quicker than choosing between two sums.
        let is_counted = counted.contains(&token.case);
        self.count += u64::from(is_counted);
        self.wait += if is_counted { start - token.time } else { 0.0 };
        self.work += if is_counted { length } else { 0.0 };
        start + length
    }
}

/// Picks one of two links.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coin {
    key: Key,
    threshold: u64,
}

impl Coin {
    /// Whether a token takes the second.
    #[inline(always)]
    pub fn toss(self, token: Token) -> bool {
        self.threshold <= self.key.draws(token.draw_index()).next_u64()
    }
}

#[multiversion(targets = "simd")]
fn toss_all(coin: Coin, batch: &[Token], sides: &mut [u32]) {
    for (side, &token) in sides.iter_mut().zip(batch) {
        *side = coin.toss(token).into();
    }
}

/// Picks one of a choice's links.
#[derive(Clone, Debug)]
pub struct Chooser {
    key: Key,
    /// The cumulative probability after each link but the last, in units of 2⁻⁶⁴.
    thresholds: Vec<u64>,
}

impl Chooser {
    pub fn new(network: &Network, step: &Step, run: Key) -> Self {
        let cumulative = step.outputs.iter().scan(0.0, |sum, &link| {
            *sum += network.links[link].probability;
            Some((*sum * u64::MAX as f64) as u64)
        });
        Self {
            key: step.key.within(run),
            thresholds: cumulative.take(step.outputs.len() - 1).collect(),
        }
    }

    /// The same choice as a coin, if it has exactly two links.
    #[inline]
    pub fn coin(&self) -> Option<Coin> {
        let [threshold] = self.thresholds[..] else { return None };
        Some(Coin { key: self.key, threshold })
    }

    /// Replaces `picks` with the position of the link for each token of a batch.
    pub fn pick_all(&self, batch: &[Token], picks: &mut Vec<u32>) {
        picks.resize(batch.len(), 0);
        match self.coin() {
            Some(coin) => toss_all(coin, batch, picks),
            None => {
                picks.iter_mut().zip(batch).for_each(|(pick, &it)| *pick = self.pick(it) as u32)
            }
        }
    }

    /// The position of the link among the step's outputs.
    #[inline]
    pub fn pick(&self, token: Token) -> usize {
        if let Some(coin) = self.coin() {
            return coin.toss(token).into();
        }
        let draw = self.key.draws(token.draw_index()).next_u64();
        self.thresholds.partition_point(|&threshold| threshold <= draw)
    }
}

/// The tokens of one case that wait at a [`Join`].
#[derive(Clone, Copy, Debug, Default)]
struct Waiting {
    /// How many more have come by the first side than by the second.
    balance: i32,
    visit: u32,
}

impl Occupant for Waiting {
    #[inline]
    fn is_live(&self) -> bool {
        self.balance != 0
    }
}

/// Pairs up the tokens of each case from two sides. A wider join is a tree of these.
#[derive(Clone, Debug, Default)]
pub struct Join(CaseTable<Waiting>);

impl Join {
    /// Takes a token from the `first` side or the other. Returns whether it found its partner, in
    /// which case it goes on for both.
    #[inline]
    pub fn arrive(&mut self, token: &mut Token, first: bool) -> bool {
        let waiting = self.0.entry(token.case);
        let side = 2 * i32::from(first) - 1;
        let paired = waiting.balance * side < 0;
        // The result must not depend on which came first, nor repeat for the next pair.
        let visit = waiting.visit.max(token.visit);
        waiting.balance += side;
        waiting.visit = select_unpredictable(waiting.is_live(), visit, 0);
        token.visit = visit.wrapping_add(waiting.balance.unsigned_abs() << 20);
        paired
    }

    /// Whether a token of this case waits here.
    pub fn holds(&mut self, case: u32) -> bool {
        self.0.entry(case).is_live()
    }

    pub fn footprint(&self) -> usize {
        self.0.footprint()
    }
}
