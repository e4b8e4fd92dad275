//! A stage in which tokens come back or compete: a loop, or the steps tied by a shared pool.
//!
//! First come, first served means that a job's start is known the moment it arrives. So a token
//! books its server at once, and the only event is the end of its work.

use std::collections::HashMap;

use super::{
    agenda::{Agenda, Timed},
    cases::Cases,
    stage::{Program, Stage, Streams},
    steps::{Chooser, Join, Token, Work},
};
use crate::{
    network::{Action, Junction, SUBJECT},
    random::Key,
};

/// A step, with its links resolved to the operations they lead to. Merges need none.
enum Operation {
    Work {
        work: Work,
        pool: Option<usize>,
        next: usize,
    },
    Choose {
        chooser: Chooser,
        in_loop: bool,
        next: Vec<usize>,
    },
    Turn {
        junction: Junction,
        source: usize,
        in_loop: bool,
        next: Vec<usize>,
    },
    /// Each branch has its link and its operation.
    Fork {
        source: usize,
        overlaps: bool,
        branches: Vec<(usize, usize)>,
    },
    Join {
        source: usize,
        join: usize,
        first: bool,
        next: usize,
    },
    End {
        source: usize,
    },
    Leave {
        output: usize,
    },
}

/// A token on its way to an operation.
#[derive(Clone, Copy, Default)]
struct Event {
    token: Token,
    next: usize,
}

impl Timed for Event {
    #[inline]
    fn time(&self) -> f64 {
        self.token.time
    }
}

/// When each server of a pool that has worked is next free.
struct Servers {
    free: Agenda<f64>,
    unused: u32,
}

pub struct EventLoop {
    /// The links into the stage, with their operations.
    inputs: Vec<(usize, usize)>,
    output_links: Vec<usize>,
    arriving: Vec<Event>,
    agenda: Agenda<Event>,
    router: Router,
}

/// Moves tokens through operations, up to their next piece of work.
#[derive(Default)]
struct Router {
    operations: Vec<Operation>,
    pools: Vec<Servers>,
    /// Each with its step, if that is part of the workflow in question.
    joins: Vec<(Join, Option<usize>)>,
    outputs: Vec<Vec<Token>>,
    /// Tokens that a fork made and that have not moved yet.
    forked: Vec<Event>,
}

impl Router {
    /// Returns the event at which the token moves on, unless it ended, left or waits at a join.
    #[inline(always)]
    fn walk(
        &mut self,
        Event { mut token, next: mut at }: Event,
        cases: &mut Cases,
    ) -> Option<Event> {
        loop {
            // Tested first and alone: most tokens go from work to work.
            if let Operation::Work { work, pool, next } = &self.operations[at] {
                let servers = pool.map(|pool| &mut self.pools[pool]);
                let booked =
                    servers.as_ref().filter(|it| it.unused == 0).and_then(|it| it.free.first());
                let (counted, tally) =
                    (&cases.counted[work.source], &mut cases.tally.tasks[work.task]);
                let end = tally.serve(token, work.length(token), booked.unwrap_or(0.0), counted);
                match servers {
                    Some(servers) if booked.is_some() => servers.free.replace_first(end),
                    Some(servers) => servers.start_unused(end),
                    None => {}
                }

                return Some(Event { token: Token { time: end, ..token }, next: *next });
            }
            at = match &self.operations[at] {
                Operation::Work { .. } => at,
                Operation::Choose { chooser, in_loop, next } => {
                    let branch = chooser.pick(token);
                    token.visit = token.visit.wrapping_add(u32::from(*in_loop));
                    next[branch]
                }
                Operation::Turn { junction, source, in_loop, next } => {
                    let branch = cases.turn(*junction, *source, token);
                    token.visit = token.visit.wrapping_add(u32::from(*in_loop));
                    next[branch]
                }
                Operation::Fork { source, overlaps, branches } => {
                    if cases.follows_paths(*source) {
                        cases.fork(token.case, branches.len());
                    }
                    let on = |link: usize| if *overlaps { token.on_branch(link) } else { token };
                    let (&(link, first), others) = branches.split_first()?;
                    self.forked.extend(
                        others.iter().rev().map(|&(link, next)| Event { token: on(link), next }),
                    );
                    token = on(link);
                    first
                }
                Operation::Join { source, join, first, next } => {
                    let paired = self.joins[*join].0.arrive(&mut token, *first);
                    if cases.follows_paths(*source) {
                        cases.join(token.case, paired);
                    }
                    paired.then_some(*next)?
                }
                Operation::End { source } => {
                    if *source == SUBJECT {
                        cases.end(token);
                    }
                    return None;
                }
                Operation::Leave { output } => {
                    self.outputs[*output].push(token);
                    return None;
                }
            };
        }
    }
}

impl Servers {
    #[cold]
    fn start_unused(&mut self, until: f64) {
        self.unused -= 1;
        self.free.push(until);
    }
}

impl Stage for EventLoop {
    fn advance(&mut self, horizon: f64, streams: &mut Streams, cases: &mut Cases) {
        let Self { arriving, agenda, router, .. } = self;
        arriving.clear();
        for &(link, next) in &self.inputs {
            let batch = streams.take(link);
            arriving.extend(batch.iter().map(|&token| Event { token, next }));
            streams.recycle(batch);
        }
        if self.inputs.len() > 1 {
            arriving.sort_by_key(|event| event.token.time.to_bits());
        }
        router.outputs.resize_with(self.output_links.len(), || streams.fresh());

        for arrival in arriving.iter().map(Some).chain([None]) {
            let until = arrival.map_or(horizon, Timed::time);
            while let Some(due) = agenda.first().filter(|event| event.time() < until) {
                match router.walk(due, cases) {
                    Some(event) => agenda.replace_first(event),
                    None => agenda.remove_first(),
                }
                if let Some(sibling) = router.forked.pop() {
                    launch(sibling, router, agenda, cases);
                }
            }
            if let Some(&arrival) = arrival {
                launch(arrival, router, agenda, cases);
            }
        }
        self.output_links
            .iter()
            .zip(router.outputs.drain(..))
            .for_each(|(&link, batch)| streams.put(link, batch));
    }

    fn footprint(&self) -> usize {
        self.agenda.footprint() + self.router.joins.iter().map(|it| it.0.footprint()).sum::<usize>()
    }

    fn holding(&mut self, case: u32) -> Option<usize> {
        self.router.joins.iter_mut().find_map(|(join, step)| step.filter(|_| join.holds(case)))
    }
}

/// Sets off a token that is not on the agenda, and all that forks have made.
#[inline]
fn launch(first: Event, router: &mut Router, agenda: &mut Agenda<Event>, cases: &mut Cases) {
    let mut moving = Some(first);
    while let Some(event) = moving {
        if let Some(event) = router.walk(event, cases) {
            agenda.push(event);
        }
        moving = router.forked.pop();
    }
}

impl EventLoop {
    pub fn new(program: &Program, steps: &[usize], run: Key) -> Self {
        let network = program.network;
        let mut compiler = Compiler::default();
        for &step in steps {
            compiler.inside.insert(step, compiler.operation_count);
            compiler.operation_count += match network.steps[step].action {
                Action::Arrive | Action::Merge => 0,
                Action::Join => 2 * (network.steps[step].inputs.len() - 1),
                _ => 1,
            };
        }
        steps.iter().for_each(|&step| compiler.add(program, step, run));

        let mut links: Vec<usize> =
            steps.iter().flat_map(|&step| &network.steps[step].inputs).copied().collect();
        links.retain(|&link| !compiler.inside.contains_key(&network.links[link].from));
        links.sort_by_key(|&link| program.link_rank[link]);
        let inputs = links.into_iter().map(|link| (link, compiler.target(program, link))).collect();
        let Compiler { mut router, output_links, .. } = compiler;
        router.operations.extend((0..output_links.len()).map(|output| Operation::Leave { output }));
        Self { inputs, output_links, arriving: Vec::new(), agenda: Agenda::default(), router }
    }
}

/// Builds the operations of a stage. Those of its steps come first, then one for each way out.
#[derive(Default)]
struct Compiler {
    /// By step, its first operation.
    inside: HashMap<usize, usize>,
    operation_count: usize,
    /// By pool of the network, its place among the stage's.
    pools: HashMap<usize, usize>,
    output_links: Vec<usize>,
    /// By link out of the stage, its operation.
    exits: HashMap<usize, usize>,
    router: Router,
}

impl Compiler {
    /// The operation that a link leads to.
    fn target(&mut self, program: &Program, mut link: usize) -> usize {
        loop {
            let index = program.network.links[link].to;
            let step = &program.network.steps[index];
            let Some(&first) = self.inside.get(&index) else {
                return *self.exits.entry(link).or_insert_with(|| {
                    self.output_links.push(link);
                    self.operation_count + self.output_links.len() - 1
                });
            };
            match step.action {
                Action::Merge => link = step.outputs[0],
                // A step's inputs are in the order of the links.
                Action::Join => return first + step.inputs.partition_point(|&input| input < link),
                _ => return first,
            }
        }
    }

    fn add(&mut self, program: &Program, index: usize, run: Key) {
        let network = program.network;
        let step = &network.steps[index];
        let source = step.source;
        let next: Vec<usize> =
            step.outputs.iter().map(|&link| self.target(program, link)).collect();
        let operation = match step.action {
            Action::Arrive | Action::Merge => return,
            Action::Work(task) => {
                let pool = network.tasks[task].pool.map(|pool| {
                    *self.pools.entry(pool).or_insert_with(|| {
                        let unused = network.pools[pool].servers;
                        self.router.pools.push(Servers { free: Agenda::default(), unused });
                        self.router.pools.len() - 1
                    })
                });
                Operation::Work { work: Work::new(network, task, run), pool, next: next[0] }
            }
            Action::Choose => {
                let (chooser, in_loop) = (Chooser::new(network, step, run), program.in_loop[index]);
                match step.junction {
                    Some(junction) => Operation::Turn { junction, source, in_loop, next },
                    None => Operation::Choose { chooser, in_loop, next },
                }
            }
            Action::Fork => {
                let branches = step.outputs.iter().copied().zip(next).collect();
                Operation::Fork { source, overlaps: program.overlaps[source], branches }
            }
            Action::Join => return self.add_join(index, source, step.inputs.len(), next[0]),
            // Steps that are not local never come here.
            _ => Operation::End { source },
        };
        self.router.operations.push(operation);
    }

    /// A tree of pairs. Its first sides are the step's inputs, and the rest take the pairs' results.
    fn add_join(&mut self, step: usize, source: usize, inputs: usize, after: usize) {
        let Router { operations, joins, .. } = &mut self.router;
        let inner = operations.len() + inputs;
        for next in (inner..inner + inputs - 2).chain([after]) {
            let join = joins.len();
            joins.push((Join::default(), (source == SUBJECT).then_some(step)));
            operations.extend([true, false].map(|first| Operation::Join {
                source,
                join,
                first,
                next,
            }));
        }
    }
}
