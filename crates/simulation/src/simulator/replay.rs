//! A trace indexed by time, to say at any moment who waits, who works, and who is about to arrive.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use slackline_base::index::{IndexVec, index_vec};

use super::{Execution, Trace};
use crate::network::{Action, LinkIndex, Network, SUBJECT, StepIndex, TaskIndex};

/// How many cases are at a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// In its queue.
    pub waiting: usize,
    /// Being worked on.
    pub working: usize,
}

/// The workflow in question during one run.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    /// By task, the sorted times at which work became ready, started and ended.
    times: IndexVec<TaskIndex, [Vec<f64>; 3]>,
    /// Each move of a case from one task to the next, by time, with the links it took.
    moves: Vec<(f64, Arc<[LinkIndex]>)>,
    /// When the last case arrived, or an endless one last moved. From then on the run only empties.
    pub length: f64,
}

impl Replay {
    /// Indexes a trace of this network.
    pub fn new(network: &Network, trace: &Trace) -> Self {
        let own = network.own_tasks();
        let mut replay =
            Self { times: index_vec![Default::default(); own.len()], ..Self::default() };
        let mut executions: Vec<&Execution> =
            trace.executions.iter().filter(|it| it.task < own.len()).collect();
        executions.sort_by_key(|execution| execution.case);
        let mut ways = HashMap::new();
        let mut add_move = |time: f64, from: StepIndex, to: Option<StepIndex>| {
            let links = ways.entry((from, to)).or_insert_with(|| way(network, from, to));
            replay.moves.push((time, Arc::clone(links)));
        };
        for case in executions.chunk_by(|a, b| a.case == b.case) {
            // By the time it ended, the task that a token came from, and whether it went on to another.
            let mut ended: HashMap<u64, (StepIndex, bool)> = HashMap::new();
            for execution in case {
                let step = own[execution.task].step;
                let from = ended.get_mut(&execution.ready.to_bits()).map(|(from, went_on)| {
                    *went_on = true;
                    *from
                });
                let from = from.unwrap_or(network.sources[SUBJECT].step);
                add_move(execution.ready, from, Some(step));
                ended.insert(execution.end.to_bits(), (step, false));
                let moments = [execution.ready, execution.start, execution.end];
                for (times, time) in replay.times[execution.task].iter_mut().zip(moments) {
                    times.push(time);
                }
            }
            let last = ended.into_iter().filter(|(_, (_, went_on))| !went_on);
            last.for_each(|(time, (step, _))| add_move(f64::from_bits(time), step, None));
            let last = if network.rounds().is_some() { case.len() - 1 } else { 0 };
            replay.length = replay.length.max(case[last].ready);
        }
        replay.times.iter_mut().flatten().for_each(|times| times.sort_by(f64::total_cmp));
        replay.moves.sort_by(|a, b| a.0.total_cmp(&b.0));
        replay
    }

    /// Who is at a task at a time.
    pub fn occupancy(&self, task: TaskIndex, time: f64) -> Occupancy {
        let [ready, started, ended] =
            self.times[task].each_ref().map(|times| times.partition_point(|&it| it <= time));
        Occupancy { waiting: ready - started, working: started - ended }
    }

    /// The moves that happen after one time and up to another.
    pub fn moves(&self, after: f64, until: f64) -> &[(f64, Arc<[LinkIndex]>)] {
        let [first, last] =
            [after, until].map(|time| self.moves.partition_point(|it| it.0 <= time));
        &self.moves[first..last]
    }
}

/// The fewest links from one step to another with no work between, or else to a join or an end.
fn way(network: &Network, from: StepIndex, to: Option<StepIndex>) -> Arc<[LinkIndex]> {
    let mut came_by: HashMap<StepIndex, LinkIndex> = HashMap::new();
    let mut open = VecDeque::from_iter(network.steps[from].outputs.iter().copied());
    while let Some(link) = open.pop_front() {
        let step = network.links[link].to;
        if *came_by.entry(step).or_insert(link) != link {
            continue;
        }
        let action = network.steps[step].action;
        if to.map_or(matches!(action, Action::Join | Action::End), |to| to == step) {
            let before = |&link: &LinkIndex| {
                let step = network.links[link].from;
                (step != from).then(|| came_by[&step])
            };
            let mut links: Vec<LinkIndex> = std::iter::successors(Some(link), before).collect();
            links.reverse();
            return links.into();
        } else if !matches!(action, Action::Work(_)) {
            open.extend(&network.steps[step].outputs);
        }
    }
    Arc::default()
}
