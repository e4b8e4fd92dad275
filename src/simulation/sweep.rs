//! Stages of one step, each a single pass over its batch.

use std::{collections::VecDeque, hint::select_unpredictable};

use super::{
    agenda::Agenda,
    cases::Cases,
    stage::{Program, Stage, Streams},
    steps::{Chooser, Join, Token, Work},
};
use crate::{
    network::{Action, SUBJECT, Step},
    random::Key,
};

/// The sweep for a step that is in no loop and shares no pool. Arrivals need none, and steps
/// that are not local never come here.
pub fn for_step<'a>(program: &Program<'a>, index: usize, run: Key) -> Option<Box<dyn Stage + 'a>> {
    let network = program.network;
    let step = &network.steps[index];
    Some(match step.action {
        Action::Work(task) => Box::new(Station {
            step,
            work: Work::new(network, task, run),
            servers: network.tasks[task]
                .pool
                .map_or(usize::MAX, |it| network.pools[it].servers as usize),
            jobs: Agenda::default(),
            last_end: 0.0,
            leaving: VecDeque::new(),
        }),
        Action::Choose => Box::new(Partition {
            step,
            chooser: Chooser::new(network, step, run),
            parts: Vec::new(),
        }),
        Action::Fork => Box::new(Copies { step, overlaps: program.overlaps[step.source] }),
        Action::Merge => Box::new(Interleave { step }),
        Action::Join => {
            Box::new(Pairing { step, index, joins: vec![Join::default(); step.inputs.len() - 1] })
        }
        Action::End => Box::new(Finish { step }),
        _ => return None,
    })
}

/// A task with a pool to itself.
///
/// Each arrival takes the server that is free first. That server's previous job is the next to
/// leave, so departures come out in time order with no event list.
struct Station<'a> {
    step: &'a Step,
    work: Work,
    servers: usize,
    /// With several servers, the latest job of each that may still be busy.
    jobs: Agenda<Token>,
    /// With one server, when it is free.
    last_end: f64,
    /// Departures whose order is settled, from the horizon on.
    leaving: VecDeque<Token>,
}

impl Stage for Station<'_> {
    fn advance(&mut self, horizon: f64, streams: &mut Streams, cases: &mut Cases) {
        let mut batch = streams.take(self.step.inputs[0]);
        let (work, counted) = (self.work.clone(), cases.counted[self.work.source].clone());
        let mut tally = cases.tally.tasks[work.task];
        if self.servers == 1 {
            let mut free = self.last_end;
            for token in &mut batch {
                free = work.perform(*token, free, &counted, &mut tally);
                token.time = free;
            }
            self.last_end = free;
        } else {
            let idle = batch.len().min(self.servers - self.jobs.len());
            for token in batch.drain(..idle) {
                let time = work.perform(token, 0.0, &counted, &mut tally);
                self.jobs.push(Token { time, ..token });
            }
            self.jobs.exchange(&mut batch, |token, previous| Token {
                time: work.perform(token, previous.time, &counted, &mut tally),
                ..token
            });
            while let Some(job) = self.jobs.first().filter(|job| job.time < horizon) {
                batch.push(job);
                self.jobs.remove_first();
            }
        }
        cases.tally.tasks[work.task] = tally;

        let mut departures = streams.fresh();
        let due = self.leaving.partition_point(|token| token.time < horizon);
        departures.extend(self.leaving.drain(..due));
        let (now, later) = batch.split_at(batch.partition_point(|token| token.time < horizon));
        departures.extend_from_slice(now);
        self.leaving.extend(later);
        streams.put(self.step.outputs[0], departures);
        streams.recycle(batch);
    }

    fn footprint(&self) -> usize {
        self.jobs.footprint() + self.leaving.capacity() * size_of::<Token>()
    }
}

/// A choice.
struct Partition<'a> {
    step: &'a Step,
    chooser: Chooser,
    parts: Vec<Vec<Token>>,
}

impl Stage for Partition<'_> {
    fn advance(&mut self, _: f64, streams: &mut Streams, _: &mut Cases) {
        let batch = streams.take(self.step.inputs[0]);
        self.parts.resize_with(self.step.outputs.len(), || streams.fresh());
        for &token in &batch {
            self.parts[self.chooser.pick(token)].push(token);
        }
        self.step
            .outputs
            .iter()
            .zip(self.parts.drain(..))
            .for_each(|(&link, part)| streams.put(link, part));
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

/// Combines a step's input batches two at a time, as a balanced tree, into its output.
///
/// `pass` gets the number of the pair, and each of its tokens in time order with whether it came
/// from the first batch. It says whether the token goes on.
#[inline]
fn combine(
    step: &Step,
    streams: &mut Streams,
    mut pass: impl FnMut(usize, &mut Token, bool) -> bool,
) {
    const SENTINEL: Token = Token { time: f64::INFINITY, case: 0, visit: 0 };
    let mut batches: VecDeque<Vec<Token>> =
        step.inputs.iter().map(|&link| streams.take(link)).collect();
    for pair in 0.. {
        let Some(mut first) = batches.pop_front() else { return };
        let Some(mut second) = batches.pop_front() else {
            return streams.put(step.outputs[0], first);
        };
        let mut both = streams.fresh();
        both.resize(first.len() + second.len(), SENTINEL);
        first.push(SENTINEL);
        second.push(SENTINEL);
        let (mut i, mut j, mut kept) = (0, 0, 0);
        for _ in 0..both.len() {
            let (a, b) = (&first[i], &second[j]);
            let from_first = a.time.to_bits() <= b.time.to_bits();
            let mut token = *select_unpredictable(from_first, a, b);
            i += usize::from(from_first);
            j += usize::from(!from_first);
            let goes_on = pass(pair, &mut token, from_first);
            both[kept] = token;
            kept += usize::from(goes_on);
        }
        both.truncate(kept);
        batches.push_back(both);
        streams.recycle(first);
        streams.recycle(second);
    }
}

/// A merge.
struct Interleave<'a> {
    step: &'a Step,
}

impl Stage for Interleave<'_> {
    fn advance(&mut self, _: f64, streams: &mut Streams, _: &mut Cases) {
        combine(self.step, streams, |_, _, _| true);
    }
}

/// A join.
struct Pairing<'a> {
    step: &'a Step,
    index: usize,
    joins: Vec<Join>,
}

impl Stage for Pairing<'_> {
    fn advance(&mut self, _: f64, streams: &mut Streams, cases: &mut Cases) {
        let joins = &mut self.joins[..];
        if cases.follows_paths(self.step.source) {
            combine(self.step, streams, |pair, token, first| {
                let paired = joins[pair].arrive(token, first);
                cases.join(token.case, paired);
                paired
            });
        } else {
            combine(self.step, streams, |pair, token, first| joins[pair].arrive(token, first));
        }
    }

    fn footprint(&self) -> usize {
        self.joins.iter().map(Join::footprint).sum()
    }

    fn holding(&mut self, case: u32) -> Option<usize> {
        let holds =
            self.step.source == SUBJECT && self.joins.iter_mut().any(|join| join.holds(case));
        holds.then_some(self.index)
    }
}

/// An end.
struct Finish<'a> {
    step: &'a Step,
}

impl Stage for Finish<'_> {
    fn advance(&mut self, _: f64, streams: &mut Streams, cases: &mut Cases) {
        let batch = streams.take(self.step.inputs[0]);
        if self.step.source == SUBJECT {
            batch.iter().for_each(|&token| cases.end(token));
        }
        streams.recycle(batch);
    }
}
