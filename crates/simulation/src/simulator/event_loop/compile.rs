//! Turns the steps of a stage into the instructions of its event loop.

use std::collections::HashMap;

use slackline_base::random::Key;

use super::{CoinSwitch, EventLoop, Instruction, TokenRouter, servers::Servers};
use crate::{
    network::{Action, LinkIndex, PoolIndex, SUBJECT, SourceIndex, StepIndex},
    simulator::{
        agenda::Agenda,
        cases::Exit,
        stage::Program,
        steps::{Chooser, Join, TaskWork},
    },
};

impl EventLoop {
    pub fn new(program: &Program, steps: &[StepIndex], run: Key) -> Self {
        let network = program.network;
        let mut compiler = Compiler::default();
        for &step in steps {
            compiler.inside.insert(step, compiler.instruction_count);
            compiler.instruction_count += match network.steps[step].action {
                Action::Arrive | Action::Merge => 0,
                Action::Join => 2 * (network.steps[step].inputs.len() - 1),
                _ => 1,
            };
        }
        steps.iter().for_each(|&step| compiler.add(program, step, run));

        let mut links: Vec<LinkIndex> =
            steps.iter().flat_map(|&step| &network.steps[step].inputs).copied().collect();
        links.retain(|&link| !compiler.inside.contains_key(&network.links[link].from));
        links.sort_by_key(|&link| program.link_rank[link]);
        let inputs = links.into_iter().map(|link| (link, compiler.target(program, link))).collect();
        let Compiler { mut router, output_links, .. } = compiler;
        router
            .instructions
            .extend((0..output_links.len()).map(|output| Instruction::Leave { output }));
        join_switches_to_work(&mut router.instructions);
        Self { inputs, output_links, arriving: Vec::new(), agenda: Agenda::default(), router }
    }
}

/// Builds the instructions of a stage. Those of its steps come first, then one for each way out.
#[derive(Default)]
struct Compiler {
    /// By step, its first instruction.
    inside: HashMap<StepIndex, usize>,
    instruction_count: usize,
    /// By pool of the network, its place among the stage's.
    pools: HashMap<PoolIndex, usize>,
    output_links: Vec<LinkIndex>,
    /// By link out of the stage, its instruction.
    exits: HashMap<LinkIndex, usize>,
    router: TokenRouter,
}

impl Compiler {
    /// The instruction that a link leads to.
    fn target(&mut self, program: &Program, mut link: LinkIndex) -> usize {
        loop {
            let index = program.network.links[link].to;
            let step = &program.network.steps[index];
            let Some(&first) = self.inside.get(&index) else {
                return *self.exits.entry(link).or_insert_with(|| {
                    self.output_links.push(link);
                    self.instruction_count + self.output_links.len() - 1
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

    fn add(&mut self, program: &Program, index: StepIndex, run: Key) {
        let network = program.network;
        let step = &network.steps[index];
        let source = step.source;
        let next: Vec<usize> =
            step.outputs.iter().map(|&link| self.target(program, link)).collect();
        let instruction = match step.action {
            Action::Arrive | Action::Merge => return,
            Action::Work(task) => {
                let pool = network.tasks[task].pool.map(|pool| {
                    *self.pools.entry(pool).or_insert_with(|| {
                        self.router.pools.push(Servers::new(network.pools[pool].servers));
                        self.router.pools.len() - 1
                    })
                });
                Instruction::Work {
                    work: TaskWork::new(network, task, run),
                    pool,
                    then: CoinSwitch::to(next[0]),
                }
            }
            Action::Choose => {
                let (chooser, in_loop) = (Chooser::new(network, step, run), program.in_loop[index]);
                match (step.junction, chooser.coin()) {
                    (Some(junction), _) => Instruction::Turn { junction, source, in_loop, next },
                    (_, Some(coin)) => {
                        Instruction::Switch(CoinSwitch { coin, in_loop, next: [next[0], next[1]] })
                    }
                    _ => Instruction::Choose { chooser, in_loop, next },
                }
            }
            Action::Fork => {
                let branches = step.outputs.iter().copied().zip(next).collect();
                Instruction::Fork { source, overlaps: program.overlaps[source], branches }
            }
            Action::Join => return self.add_join(index, source, step.inputs.len(), next[0]),
            // Steps that are not local never come here.
            _ => Instruction::End { source, exit: Exit::at(network, step) },
        };
        self.router.instructions.push(instruction);
    }

    /// A tree of pairs. Its first sides are the step's inputs, and the rest take the pairs' results.
    fn add_join(&mut self, step: StepIndex, source: SourceIndex, inputs: usize, after: usize) {
        let TokenRouter { instructions, joins, .. } = &mut self.router;
        let inner = instructions.len() + inputs;
        for next in (inner..inner + inputs - 2).chain([after]) {
            let join = joins.len();
            joins.push((Join::default(), (source == SUBJECT).then_some(step)));
            let side = |first| Instruction::Join { source, join, first, next };
            instructions.extend([side(true), side(false)]);
        }
    }
}

/// A choice depends on nothing but its token, so it can be made when the work before it is booked.
fn join_switches_to_work(instructions: &mut [Instruction]) {
    for at in 0..instructions.len() {
        if let Instruction::Work { then, .. } = &instructions[at]
            && let Instruction::Switch(switch) = instructions[then.next[0]]
            && let Instruction::Work { then, .. } = &mut instructions[at]
        {
            *then = switch;
        }
    }
}
