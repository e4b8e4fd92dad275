//! Turns the steps of a stage into the operations of its event loop.

use std::collections::HashMap;

use slackline_base::random::Key;

use super::{EventLoop, Operation, Router, Switch, servers::Servers};
use crate::{
    network::{Action, SUBJECT},
    simulator::{
        agenda::Agenda,
        cases::Exit,
        stage::Program,
        steps::{Chooser, Join, Work},
    },
};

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
        join_switches_to_work(&mut router.operations);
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
                        self.router.pools.push(Servers::new(network.pools[pool].servers));
                        self.router.pools.len() - 1
                    })
                });
                Operation::Work {
                    work: Work::new(network, task, run),
                    pool,
                    then: Switch::to(next[0]),
                }
            }
            Action::Choose => {
                let (chooser, in_loop) = (Chooser::new(network, step, run), program.in_loop[index]);
                match (step.junction, chooser.coin()) {
                    (Some(junction), _) => Operation::Turn { junction, source, in_loop, next },
                    (_, Some(coin)) => {
                        Operation::Switch(Switch { coin, in_loop, next: [next[0], next[1]] })
                    }
                    _ => Operation::Choose { chooser, in_loop, next },
                }
            }
            Action::Fork => {
                let branches = step.outputs.iter().copied().zip(next).collect();
                Operation::Fork { source, overlaps: program.overlaps[source], branches }
            }
            Action::Join => return self.add_join(index, source, step.inputs.len(), next[0]),
            // Steps that are not local never come here.
            _ => Operation::End { source, exit: Exit::at(network, step) },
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

/// A choice depends on nothing but its token, so it can be made when the work before it is booked.
fn join_switches_to_work(operations: &mut [Operation]) {
    for at in 0..operations.len() {
        if let Operation::Work { then, .. } = &operations[at]
            && let Operation::Switch(switch) = operations[then.next[0]]
            && let Operation::Work { then, .. } = &mut operations[at]
        {
            *then = switch;
        }
    }
}
