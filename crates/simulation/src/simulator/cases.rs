//! The state of one replication: which cases are under way, and what has been measured.

use std::{cell::Cell, ops::Range};

use slackline_base::{
    index::{IndexVec, index_vec},
    problem::Problem,
};

use super::{
    Trace,
    case_table::{CaseTable, Occupant},
    tally::RunTally,
    token::{Token, later},
};
use crate::network::{
    CaseOutcome, EndIndex, Guide, Junction, Lap, Network, SUBJECT, SourceIndex, Step,
};

/// When a case arrived, or infinity for a free slot.
#[derive(Clone, Copy, Debug)]
struct Born(f64);

impl Default for Born {
    fn default() -> Self {
        Self(f64::INFINITY)
    }
}

impl Occupant for Born {
    #[inline]
    fn is_live(&self) -> bool {
        self.0 != f64::INFINITY
    }
}

/// The tokens of a case that may have several at an end, or leave some at a join.
#[derive(Clone, Copy, Debug, Default)]
struct Paths {
    moving: u32,
    parked: u32,
    last_end: f64,
    /// What the ends that it has reached so far make of it.
    outcome: CaseOutcome,
}

impl Occupant for Paths {
    #[inline]
    fn is_live(&self) -> bool {
        self.moving != 0
    }
}

/// The last step of a path, in a network in which no work is cut off.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    /// Its index among the network's ends. The last round of an endless loop stops at none.
    end: Option<EndIndex>,
    outcome: CaseOutcome,
}

impl Exit {
    pub fn at(network: &Network, step: &Step) -> Self {
        let outcome = step.end.and_then(|end| network.ends[end].outcome(false));
        Self { end: step.end, outcome: outcome.unwrap_or(CaseOutcome::Done) }
    }
}

/// Follows the cases of the workflow in question. Other workflows only add load.
pub struct Cases {
    born: CaseTable<Born>,
    /// Kept only if a case may be unfinished when one of its tokens gets to an end.
    paths: Option<CaseTable<Paths>>,
    deadline: f64,
    /// How many cases are under way.
    pub live: u64,
    /// A case whose remaining tokens all wait at joins.
    pub stuck: Option<u32>,
    /// Whether a case went round and round without time passing.
    pub endless: bool,
    /// How many jobs of any workflow were called off after waiting for a server.
    pub given_up: u64,
    /// By source, the cases that are measured.
    pub counted: IndexVec<SourceIndex, Range<u32>>,
    pub tally: RunTally,
    /// When the last case so far ended.
    pub last_end: f64,
    /// Everything that happens, if that is wanted.
    pub trace: Option<Trace>,
    pub guide: Option<Box<dyn Guide>>,
    /// Why the guide found no way for a case.
    pub lost: Option<Problem>,
    /// The time after which no case begins another round of an endless loop.
    pub horizon: f64,
}

impl Cases {
    pub fn new(network: &Network, one_token_ends_a_case: bool) -> Self {
        Self {
            born: CaseTable::default(),
            paths: (!one_token_ends_a_case).then(CaseTable::default),
            deadline: network.deadline.map_or(f64::INFINITY, |deadline| deadline.0),
            live: 0,
            stuck: None,
            endless: false,
            given_up: 0,
            counted: index_vec![u32::MAX..u32::MAX; network.sources.len()],
            tally: RunTally::new(network),
            last_end: 0.0,
            trace: None,
            guide: None,
            lost: None,
            horizon: 0.0,
        }
    }

    pub fn footprint(&self) -> usize {
        self.born.footprint() + self.paths.as_ref().map_or(0, CaseTable::footprint)
    }

    /// Whether forks and joins of this source must be reported here.
    #[inline]
    pub fn follows_paths(&self, source: SourceIndex) -> bool {
        source == SUBJECT && self.paths.is_some()
    }

    pub fn arrive(&mut self, tokens: &[Token]) {
        self.live += tokens.len() as u64;
        self.born.for_each(tokens.iter().copied(), |token, born| *born = Born(token.time));
        if let Some(guide) = &mut self.guide {
            tokens.iter().for_each(|token| guide.arrive(token.case, token.time));
        }
        if let Some(paths) = &mut self.paths {
            for token in tokens {
                *paths.entry(token.case) =
                    Paths { moving: 1, last_end: token.time, ..Paths::default() };
            }
        }
    }

    /// The position of the link that a token of some source takes at a junction.
    #[inline]
    pub fn turn(&mut self, junction: Junction, source: SourceIndex, token: Token) -> usize {
        let Token { time, case, visit } = token;
        match (junction, &mut self.guide) {
            (Junction::Guided(number), Some(guide)) => {
                guide.turn(number, case, visit, time).unwrap_or_else(|problem| {
                    self.lost.get_or_insert(*problem);
                    0
                })
            }
            (Junction::Round, _) if source == SUBJECT && time >= self.horizon => 1,
            (Junction::Round, _) if source == SUBJECT => {
                let Born(began) = std::mem::replace(self.born.entry(case), Born(time));
                self.record(case, began, time, CaseOutcome::Done, false);
                0
            }
            _ => 0,
        }
    }

    /// Notes that a fork has turned one token of a case into `branches` tokens.
    #[inline]
    pub fn fork(&mut self, case: u32, branches: usize) {
        if let Some(paths) = &mut self.paths {
            paths.entry(case).moving += branches as u32 - 1;
        }
    }

    /// A token came to a join, and either took a waiting one along or stayed.
    #[inline]
    pub fn join(&mut self, case: u32, paired: bool) {
        let Some(paths) = &mut self.paths else { return };
        let paths = paths.entry(case);
        paths.parked = paths.parked.wrapping_add_signed(1 - 2 * i32::from(paired));
        paths.moving = paths.moving.saturating_sub(u32::from(!paired));
        if paths.moving == 0 {
            self.stuck.get_or_insert(case);
        }
    }

    /// Counts that a case got to the end with this index, which gave it an outcome.
    #[inline]
    pub fn count_at_end(&mut self, case: u32, end: EndIndex, outcome: CaseOutcome) {
        self.tally.ends[end][outcome as usize] += u64::from(self.counted[SUBJECT].contains(&case));
    }

    /// A token came to the last step of a path.
    #[inline]
    pub fn reach(&mut self, token: Token, Exit { end, outcome }: Exit) {
        if let Some(end) = end {
            self.count_at_end(token.case, end, outcome);
        }
        self.end(token, outcome);
    }

    /// A token is done with, and the case too if that was its last.
    #[inline]
    pub fn end(&mut self, Token { mut time, case, .. }: Token, mut outcome: CaseOutcome) {
        if let Some(paths) = &mut self.paths {
            let paths = paths.entry(case);
            paths.moving = paths.moving.saturating_sub(1);
            paths.outcome = paths.outcome.max(outcome);
            outcome = paths.outcome;
            paths.last_end = later(paths.last_end, time);
            time = paths.last_end;
            if paths.moving > 0 {
                return;
            } else if paths.parked > 0 {
                self.stuck.get_or_insert(case);
            }
        }
        let Born(born) = std::mem::take(self.born.entry(case));
        self.live = self.live.saturating_sub(1);
        self.last_end = later(self.last_end, time);
        self.record(case, born, time, outcome, true);
    }

    /// Tokens came to the last step of a path. They are used up.
    // Inlined into its one caller, its loops take twice as long.
    #[inline(never)]
    pub fn reach_all(&mut self, tokens: &mut [Token], exit: Exit) {
        if self.paths.is_some() || self.guide.is_some() || exit.outcome != CaseOutcome::Done {
            return tokens.iter().for_each(|&token| self.reach(token, exit));
        }
        // This does what `reach` does for each token, in short loops that the processor can overlap.
        self.live = self.live.saturating_sub(tokens.len() as u64);
        let (counted, deadline) = (self.counted[SUBJECT].clone(), self.deadline);
        let (mut last_end, mut on_time, mut sum) = (self.last_end, 0, 0.0);
        let mut kept = 0;
        let cells = Cell::from_mut(&mut *tokens).as_slice_of_cells();
        self.born.for_each(cells.iter().map(Cell::get), |token, born| {
            let (Born(began), Token { time: ended, case, .. }) = (std::mem::take(born), token);
            last_end = later(last_end, ended);
            if counted.contains(&case) {
                let time = later(ended - began, 0.0);
                cells[kept].set(Token { time, ..token });
                sum += time;
                on_time += u64::from(meets(deadline, began, ended));
                kept += 1;
            }
        });
        self.last_end = last_end;
        self.tally.cases += kept as u64;
        if let Some(end) = exit.end {
            self.tally.ends[end][CaseOutcome::Done as usize] += kept as u64;
        }
        self.tally.on_time += on_time;
        self.tally.time += sum;
        tokens[..kept].iter().for_each(|token| self.tally.histogram.record(token.time));
    }

    /// Measures a case, or a round of one.
    #[inline]
    fn record(&mut self, case: u32, began: f64, ended: f64, outcome: CaseOutcome, is_last: bool) {
        let on_time = meets(self.deadline, began, ended) && outcome == CaseOutcome::Done;
        if self.counted[SUBJECT].contains(&case) {
            self.tally.record_case(later(ended - began, 0.0), on_time, outcome);
        }
        if let Some(guide) = &mut self.guide {
            let is_counted = outcome != CaseOutcome::Ignored;
            guide.finish(case, Lap { began, ended, on_time, is_counted, is_last });
        }
    }
}

/// Whether a case met the deadline. The margin keeps rounding from making fixed times late.
#[inline]
fn meets(deadline: f64, began: f64, ended: f64) -> bool {
    ended - began <= deadline + 64.0 * f64::EPSILON * ended
}
