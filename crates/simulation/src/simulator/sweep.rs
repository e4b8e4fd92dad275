//! Stages of one step, each a single pass over its batch.

use std::{cell::Cell, collections::VecDeque, hint::select_unpredictable};

use slackline_base::random::Key;

use super::{
    agenda::Agenda,
    case_table::{CaseTable, Occupant},
    cases::{Cases, Exit},
    stage::{Program, Stage, Streams},
    steps::{Chooser, TaskWork},
    token::Token,
};
use crate::network::{Action, SUBJECT, Step, StepIndex};

/// The sweep for a step that is in no loop and shares no pool. Arrivals need none, and steps
/// that are not local never come here.
pub fn for_step<'a>(
    program: &Program<'a>,
    index: StepIndex,
    run: Key,
) -> Option<Box<dyn Stage + 'a>> {
    let network = program.network;
    let step = &network.steps[index];
    Some(match step.action {
        Action::Work(task) => Box::new(Station {
            step,
            work: TaskWork::new(network, task, run),
            servers: network.tasks[task]
                .pool
                .map_or(usize::MAX, |it| network.pools[it].servers as usize),
            jobs: Agenda::default(),
            lengths: Vec::new(),
            last_end: 0.0,
            leaving: VecDeque::new(),
        }),
        Action::Choose => Box::new(Partition {
            step,
            chooser: Chooser::new(network, step, run),
            picks: Vec::new(),
        }),
        Action::Fork => Box::new(Copies { step, overlaps: program.overlaps[step.source] }),
        Action::Merge => Box::new(Interleave { step, in_order: program.in_order[index] }),
        Action::Join => Box::new(Pairing {
            inputs: Interleave { step, in_order: program.in_order[index] },
            waiting: CaseTable::default(),
        }),
        Action::End => Box::new(Finish { step, exit: Exit::at(network, step) }),
        _ => return None,
    })
}

/// A task with a pool to itself.
///
/// Each arrival takes the server that is free first. That server's previous job is the next to
/// leave, so departures come out in time order with no event list.
struct Station<'a> {
    step: &'a Step,
    work: TaskWork,
    servers: usize,
    /// With several servers, the latest job of each that may still be busy.
    jobs: Agenda<Token>,
    /// How long each job of the batch takes.
    lengths: Vec<f64>,
    /// With one server, when it is free.
    last_end: f64,
    /// Departures whose order is settled, from the horizon on.
    leaving: VecDeque<Token>,
}

impl Stage for Station<'_> {
    fn advance(&mut self, horizon: f64, streams: &mut Streams, cases: &mut Cases) {
        let mut batch = streams.take(self.step.inputs[0]);
        let (work, counted) = (&self.work, cases.counted[self.work.source].clone());
        let mut tally = cases.tally.assignments[work.assignment];
        work.lengths(&batch, &mut self.lengths);
        let mut serve = |token: Token, length: f64, free: f64| Token {
            time: tally.serve(token, length, free, &counted),
            ..token
        };
        if self.servers == 1 {
            let mut free = self.last_end;
            for (token, &length) in batch.iter_mut().zip(&self.lengths) {
                *token = serve(*token, length, free);
                free = token.time;
            }
            self.last_end = free;
        } else {
            let idle = batch.len().min(self.servers - self.jobs.len());
            for (token, &length) in batch.drain(..idle).zip(&self.lengths) {
                self.jobs.push(serve(token, length, 0.0));
            }
            let arrivals = batch.iter_mut().zip(self.lengths[idle..].iter().copied());
            self.jobs.exchange(arrivals, serve);
            while let Some(job) = self.jobs.first().filter(|job| job.time < horizon) {
                batch.push(job);
                self.jobs.remove_first();
            }
        }
        cases.tally.assignments[work.assignment] = tally;

        // The few that were held back go before this batch, and its last few are held back.
        let due = self.leaving.partition_point(|token| token.time < horizon);
        self.leaving.extend(batch.drain(batch.partition_point(|token| token.time < horizon)..));
        batch.splice(..0, self.leaving.drain(..due));
        streams.put(self.step.outputs[0], batch);
    }

    fn footprint(&self) -> usize {
        self.jobs.footprint() + self.leaving.capacity() * size_of::<Token>()
    }
}

/// A choice.
struct Partition<'a> {
    step: &'a Step,
    chooser: Chooser,
    picks: Vec<u32>,
}

impl Stage for Partition<'_> {
    fn advance(&mut self, _: f64, streams: &mut Streams, _: &mut Cases) {
        let mut batch = streams.take(self.step.inputs[0]);
        self.chooser.pick_all(&batch, &mut self.picks);
        if let [first, second] = self.step.outputs[..] {
            // Each token is written to both sides and kept on one, so no branch is mispredicted.
            let mut other = streams.fresh();
            other.resize(batch.len(), Token::default());
            let (mut stayed, mut left) = (0, 0);
            let (stay, leave) = (&mut batch[..], &mut other[..]);
            for (index, &pick) in self.picks.iter().enumerate() {
                let token = stay[index];
                (stay[stayed], leave[left]) = (token, token);
                left += pick as usize;
                stayed = index + 1 - left;
            }
            batch.truncate(stayed);
            other.truncate(left);
            streams.put(first, batch);
            return streams.put(second, other);
        }
        let mut parts = Vec::from_iter(self.step.outputs.iter().map(|_| streams.fresh()));
        batch.iter().zip(&self.picks).for_each(|(&token, &pick)| parts[pick as usize].push(token));
        self.step.outputs.iter().zip(parts).for_each(|(&link, part)| streams.put(link, part));
        streams.recycle(batch);
    }
}

/// A fork.
struct Copies<'a> {
    step: &'a Step,
    overlaps: bool,
}

impl Stage for Copies<'_> {
    fn advance(&mut self, _: f64, streams: &mut Streams, cases: &mut Cases) {
        let batch = streams.take(self.step.inputs[0]);
        if cases.follows_paths(self.step.source) {
            batch.iter().for_each(|token| cases.fork(token.case, self.step.outputs.len()));
        }
        for &link in &self.step.outputs {
            let mut copy = streams.fresh();
            if self.overlaps {
                copy.extend(batch.iter().map(|token| token.on_branch(link)));
            } else {
                copy.extend_from_slice(&batch);
            }
            streams.put(link, copy);
        }
        streams.recycle(batch);
    }
}

/// A merge.
struct Interleave<'a> {
    step: &'a Step,
    /// Whether anything downstream depends on the order of the tokens.
    in_order: bool,
}

impl Interleave<'_> {
    /// All the step's input as one batch, made two at a time as a balanced tree.
    fn gather(&self, streams: &mut Streams) -> Vec<Token> {
        let mut batches = VecDeque::from_iter(self.step.inputs.iter().map(|&it| streams.take(it)));
        loop {
            let mut first = batches.pop_front().unwrap_or_default();
            let Some(second) = batches.pop_front() else { return first };
            if self.in_order {
                let both = merge(&first, &second, streams.fresh());
                streams.recycle(std::mem::replace(&mut first, both));
            } else {
                first.extend_from_slice(&second);
            }
            batches.push_back(first);
            streams.recycle(second);
        }
    }
}

/// Merges two batches by time into an empty one. Ties go to the first.
///
/// Each pick waits for the one before it, so it works from both ends at once, and without a branch.
/// The ends stop short of each other, so nothing is lost where near ties are out of order.
fn merge(mut first: &[Token], mut second: &[Token], mut both: Vec<Token>) -> Vec<Token> {
    let is_before = |a: &Token, b: &Token| a.time.to_bits() <= b.time.to_bits();
    both.resize(first.len() + second.len(), Token::default());
    let mut gap = &mut both[..];
    while let steps @ 1.. = first.len().min(second.len()) / 2 {
        let (front, rest) = gap.split_at_mut(steps);
        let (middle, back) = rest.split_at_mut(rest.len() - steps);
        let (mut i, mut j, mut k, mut l) = (0, 0, first.len(), second.len());
        for (front, back) in front.iter_mut().zip(back.iter_mut().rev()) {
            let from_first = is_before(&first[i], &second[j]);
            *front = *select_unpredictable(from_first, &first[i], &second[j]);
            (i, j) = (i + usize::from(from_first), j + usize::from(!from_first));
            let from_second = is_before(&first[k - 1], &second[l - 1]);
            *back = *select_unpredictable(from_second, &second[l - 1], &first[k - 1]);
            (k, l) = (k - usize::from(!from_second), l - usize::from(from_second));
        }
        (first, second, gap) = (&first[i..k], &second[j..l], middle);
    }
    let (front, back) = gap.split_at_mut(first.len());
    front.copy_from_slice(first);
    back.copy_from_slice(second);
    gap.sort_by_key(|token| token.time.to_bits());
    both
}

impl Stage for Interleave<'_> {
    fn advance(&mut self, _: f64, streams: &mut Streams, _: &mut Cases) {
        let batch = self.gather(streams);
        streams.put(self.step.outputs[0], batch);
    }
}

/// A join to which each case comes once by every link, so that counting its tokens is enough.
struct Pairing<'a> {
    inputs: Interleave<'a>,
    waiting: CaseTable<Arrived>,
}

/// How many tokens of a case have come to a join, and the greatest of their times and visits.
#[derive(Clone, Copy, Debug, Default)]
struct Arrived {
    count: u32,
    visit: u32,
    time: u64,
}

impl Occupant for Arrived {
    #[inline]
    fn is_live(&self) -> bool {
        self.count != 0
    }
}

impl Stage for Pairing<'_> {
    fn advance(&mut self, _: f64, streams: &mut Streams, _: &mut Cases) {
        let (step, mut batch) = (self.inputs.step, self.inputs.gather(streams));
        let (links, mut kept) = (step.inputs.len() as u32, 0);
        let tokens = Cell::from_mut(&mut batch[..]).as_slice_of_cells();
        self.waiting.for_each(
            tokens.iter().map(Cell::get),
            |Token { time, case, visit }, arrived| {
                let (time, visit) = (arrived.time.max(time.to_bits()), arrived.visit.max(visit));
                let is_last = arrived.count + 1 == links;
                // As a mask, so that the last token empties the slot without a branch.
                let stays = u64::from(is_last).wrapping_sub(1);
                *arrived = Arrived {
                    count: (arrived.count + 1) & stays as u32,
                    visit: visit & stays as u32,
                    time: time & stays,
                };
                tokens[kept].set(Token { time: f64::from_bits(time), case, visit });
                kept += usize::from(is_last);
            },
        );
        batch.truncate(kept);
        streams.put(step.outputs[0], batch);
    }

    fn footprint(&self) -> usize {
        self.waiting.footprint()
    }
}

/// An end.
struct Finish<'a> {
    step: &'a Step,
    exit: Exit,
}

impl Stage for Finish<'_> {
    fn advance(&mut self, _: f64, streams: &mut Streams, cases: &mut Cases) {
        let mut batch = streams.take(self.step.inputs[0]);
        if self.step.source == SUBJECT {
            cases.reach_all(&mut batch, self.exit);
        }
        streams.recycle(batch);
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn a_merge_is_a_stable_sort_and_loses_nothing_of_input_that_is_out_of_order() {
        let mut draws = Key::new(3).draws(0);
        for round in 0..400 {
            let mut all: Vec<Token> = (0..draws.random_range(0..60))
                .map(|case| Token { time: draws.random_range(0..20).into(), case, visit: 0 })
                .collect();
            let (cut, is_sorted) = (draws.random_range(0..=all.len()), round % 2 == 0);
            let sort = |tokens: &mut [Token]| tokens.sort_by_key(|it| it.time.to_bits());
            if is_sorted {
                sort(&mut all[..cut]);
                sort(&mut all[cut..]);
            }
            let mut merged = merge(&all[..cut], &all[cut..], Vec::new());
            if is_sorted {
                sort(&mut all);
            } else {
                merged.sort_by_key(|it| it.case);
            }
            assert_eq!(merged, all);
        }
    }
}
