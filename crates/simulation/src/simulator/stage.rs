//! Cuts a network into stages, and holds the batches of tokens that pass between them.

use slackline_base::{
    index::{IndexVec, index_vec},
    random::Key,
};

use super::{
    Engine,
    cases::Cases,
    event_loop::EventLoop,
    interpreter::{Interpreter, InterpreterTables},
    sweep,
    token::Token,
};
use crate::network::{Action, LinkIndex, Network, SUBJECT, SourceIndex, Step, StepIndex};

/// A part of a network that can run ahead on its own, given its input.
///
/// Invariant: a stage takes all the tokens on its input links, and puts on its output links all
/// those that leave before the horizon, in time order wherever [`Program::in_order`] asks for it.
pub trait Stage {
    fn advance(&mut self, horizon: f64, streams: &mut Streams, cases: &mut Cases);

    /// The memory it holds, in bytes.
    fn footprint(&self) -> usize {
        0
    }

    /// The join step at which a token of this case of the workflow in question waits.
    fn holding(&mut self, _case: u32) -> Option<StepIndex> {
        None
    }
}

/// The batch on each link. Empty buffers go round again, so the few in use stay in cache.
pub struct Streams {
    batches: IndexVec<LinkIndex, Vec<Token>>,
    spare: Vec<Vec<Token>>,
}

impl Streams {
    pub fn new(links: usize) -> Self {
        Self { batches: index_vec![Vec::new(); links], spare: Vec::new() }
    }

    pub fn take(&mut self, link: LinkIndex) -> Vec<Token> {
        std::mem::take(&mut self.batches[link])
    }

    pub fn put(&mut self, link: LinkIndex, batch: Vec<Token>) {
        self.batches[link] = batch;
    }

    pub fn fresh(&mut self) -> Vec<Token> {
        self.spare.pop().unwrap_or_default()
    }

    pub fn recycle(&mut self, mut batch: Vec<Token>) {
        batch.clear();
        self.spare.push(batch);
    }
}

/// The steps of one stage.
struct Group {
    steps: Vec<StepIndex>,
    needs_events: bool,
}

/// What all replications of a network share.
pub struct Program<'a> {
    pub network: &'a Network,
    /// By link, its place in a depth-first walk. Tokens that tie enter a stage in this order.
    pub link_rank: IndexVec<LinkIndex, usize>,
    /// By step, whether a token can come back to it.
    pub in_loop: IndexVec<StepIndex, bool>,
    /// By step, whether it needs its input in time order. Only queues and event loops care about
    /// order, so the gateways after the last of them need not keep it.
    pub in_order: IndexVec<StepIndex, bool>,
    /// By source, whether two tokens of a case may pass one step without a loop between them.
    pub overlaps: IndexVec<SourceIndex, bool>,
    pub one_token_ends_a_case: bool,
    pub tables: InterpreterTables,
    /// Empty if the interpreter runs the whole network.
    groups: Vec<Group>,
}

impl<'a> Program<'a> {
    pub fn compile(network: &'a Network, engine: Engine) -> Self {
        let steps = &network.steps;
        let mut link_rank = index_vec![0; network.links.len()];
        for (rank, link) in network.depth_first().0.into_iter().enumerate() {
            link_rank[link] = rank;
        }
        let mut in_loop = index_vec![false; steps.len()];
        for group in network.components(std::iter::empty()).iter().filter(|it| network.is_cycle(it))
        {
            group.iter().for_each(|&step| in_loop[step] = true);
        }
        let mut overlaps = index_vec![false; network.sources.len()];
        for fork in steps.iter().filter(|step| step.action == Action::Fork) {
            overlaps[fork.source] = network.sources[fork.source].blocks.is_none();
        }
        let ends_apart = network.sources[SUBJECT].blocks.as_ref().is_some_and(|it| it.ends_apart);
        let joins_unchecked = network.sources[SUBJECT].blocks.is_none()
            && steps.iter().any(|step| step.source == SUBJECT && step.action == Action::Join);
        let interpreted = engine == Engine::Interpreter || !network.is_first_come_first_served();
        let one_token_ends_a_case =
            interpreted || !(overlaps[SUBJECT] || ends_apart || joins_unchecked);
        let tables = if interpreted { InterpreterTables::new(network) } else { Default::default() };

        let groups = if interpreted {
            Vec::new()
        } else if engine == Engine::EventLoop {
            let all = steps.indices().filter(|&step| steps[step].action != Action::Arrive);
            vec![Group { steps: all.collect(), needs_events: true }]
        } else {
            let members = network.tasks_by_pool();
            let sharing = members.iter().flat_map(|tasks| tasks.windows(2));
            let ties =
                sharing.map(|pair| (network.tasks[pair[0]].step, network.tasks[pair[1]].step));
            // In one event loop, a case's junctions come in the order of their times.
            let is_junction = |step: StepIndex| steps[step].junction.is_some();
            let junctions: Vec<StepIndex> = steps
                .indices()
                .filter(|&it| is_junction(it) && steps[it].source == SUBJECT)
                .collect();
            let ties = ties.chain(junctions.windows(2).map(|pair| (pair[0], pair[1])));
            let is_irregular_join = |step: &Step| {
                let is_followed = step.source == SUBJECT && !one_token_ends_a_case;
                step.action == Action::Join && (overlaps[step.source] || is_followed)
            };
            let needs_events = |group: &[StepIndex]| {
                network.is_cycle(group)
                    || is_junction(group[0])
                    || is_irregular_join(&steps[group[0]])
            };
            let groups = network.components(ties).into_iter();
            groups.map(|steps| Group { needs_events: needs_events(&steps), steps }).collect()
        };
        let in_order = in_order(network, &groups);
        Self {
            network,
            link_rank,
            in_loop,
            in_order,
            overlaps,
            one_token_ends_a_case,
            tables,
            groups,
        }
    }

    pub fn stage_count(&self) -> usize {
        self.groups.len()
    }

    /// Empty stages for the replication with this key, upstream first.
    pub fn stages(&self, run: Key) -> Vec<Box<dyn Stage + '_>> {
        if self.groups.is_empty() {
            return vec![Box::new(Interpreter::new(self, run))];
        }
        let stage = |group: &Group| -> Option<Box<dyn Stage>> {
            if group.needs_events {
                Some(Box::new(EventLoop::new(self, &group.steps, run)))
            } else {
                sweep::for_step(self, group.steps[0], run)
            }
        };
        self.groups.iter().filter_map(stage).collect()
    }
}

fn in_order(network: &Network, groups: &[Group]) -> IndexVec<StepIndex, bool> {
    let mut in_order = index_vec![true; network.steps.len()];
    for group in groups.iter().rev().filter(|group| !group.needs_events) {
        let step = &network.steps[group.steps[0]];
        in_order[group.steps[0]] = match step.action {
            Action::Work(_) => true,
            Action::End => network.steering.is_some(),
            _ => step.outputs.iter().any(|&link| in_order[network.links[link].to]),
        };
    }
    in_order
}
