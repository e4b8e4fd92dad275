//! Finds the nested blocks of a workflow by collapsing its graph, innermost structure first.
//!
//! Three rules apply until one edge is left: edges in a row make a sequence, edges side by side
//! make a choice or a parallel block, and an edge back makes a loop.

use std::collections::{BTreeMap, BTreeSet};

use slackline_base::index::{IndexVec, index_vec};

use super::{
    Action, LinkIndex, Network, SUBJECT, SourceIndex, StepIndex, TaskIndex,
    traffic::{StepFault, UNEVEN_JOIN},
};

/// A part of a workflow with one way in and one way out. Numbers are indices of earlier blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum FlowBlock {
    /// The link with this index, which takes no time.
    Link(LinkIndex),
    /// The task with this index.
    Task(TaskIndex),
    /// One block, then another.
    Sequence(usize, usize),
    /// Two blocks at once.
    Parallel(usize, usize),
    /// `first` with this probability, or else `second`.
    Choice { first: usize, second: usize, probability: f64 },
    /// `body`, then with probability `repeat` the block `back` and all of this again.
    Loop { body: usize, back: usize, repeat: f64 },
}

/// A tree of blocks, listed with parts before wholes so that folding it needs no recursion.
#[derive(Clone, Debug, PartialEq)]
pub struct Blocks {
    /// The blocks. The last is the whole workflow.
    pub list: Vec<FlowBlock>,
    /// Whether parallel paths may end without joining, so that a case reaches several ends.
    pub ends_apart: bool,
}

/// The block that the rules have so far made of everything between two steps.
#[derive(Clone, Copy)]
struct BlockEdge {
    block: usize,
    probability: f64,
}

/// Why the graph does not collapse.
enum Irreducible {
    Unstructured,
    ChoiceIntoJoin(StepIndex),
}

struct Reduction<'a> {
    network: &'a Network,
    blocks: Blocks,
    /// By step, and last for the one sink that stands for every end.
    outputs: IndexVec<StepIndex, BTreeMap<StepIndex, BlockEdge>>,
    inputs: IndexVec<StepIndex, BTreeSet<StepIndex>>,
    /// Steps at which a rule may apply.
    open: Vec<StepIndex>,
}

/// A workflow in which only choices and merges fail to nest. A single token moves through such a
/// graph, and each edge carries a block.
#[derive(Clone, Debug, PartialEq)]
pub struct BlockGraph {
    /// The blocks, with parts before wholes.
    pub blocks: Vec<FlowBlock>,
    /// Each leads from a step to a step through a block. One past the last step stands for every end.
    pub edges: Vec<([StepIndex; 2], usize)>,
}

impl BlockGraph {
    /// The graph of the workflow in question, unless its parallel paths, events or scopes prevent one.
    pub fn of(network: &Network) -> Option<Self> {
        if network.has_intricate_flow() {
            return None;
        }
        let mut reduction = Reduction::new(network);
        reduction.run(SUBJECT).ok()?;
        let mut edges = Vec::new();
        for (from, outputs) in reduction.outputs.iter_enumerated() {
            let ways = outputs.len().max(reduction.inputs[from].len());
            if ways > 1 && matches!(reduction.action(from), Action::Fork | Action::Join) {
                return None;
            }
            edges.extend(outputs.iter().map(|(&to, edge)| ([from, to], edge.block)));
        }
        Some(Self { blocks: reduction.blocks.list, edges })
    }
}

impl Blocks {
    /// The blocks of one source's workflow, or none if it does not nest.
    pub fn derive(network: &Network, source: SourceIndex) -> Result<Option<Self>, StepFault> {
        let mut reduction = Reduction::new(network);
        match reduction.run(source) {
            Ok(is_whole) => Ok(is_whole.then_some(reduction.blocks)),
            Err(Irreducible::Unstructured) => Ok(None),
            Err(Irreducible::ChoiceIntoJoin(join)) => Err((join, UNEVEN_JOIN)),
        }
    }
}

impl<'a> Reduction<'a> {
    fn new(network: &'a Network) -> Self {
        let size = network.steps.len() + 1;
        Self {
            network,
            blocks: Blocks { list: Vec::new(), ends_apart: false },
            outputs: index_vec![BTreeMap::new(); size],
            inputs: index_vec![BTreeSet::new(); size],
            open: Vec::new(),
        }
    }

    /// Applies the rules while any does, and returns whether one edge is left.
    fn run(&mut self, source: SourceIndex) -> Result<bool, Irreducible> {
        let network = self.network;
        let sink = network.steps.next_idx();
        for (index, link) in network.links.iter_enumerated() {
            if network.steps[link.from].source == source {
                let to = if network.steps[link.to].action == Action::End { sink } else { link.to };
                let block = self.block(FlowBlock::Link(index));
                self.connect(link.from, to, BlockEdge { block, probability: link.probability })?;
            }
        }
        while let Some(step) = self.open.pop() {
            self.close_loop(step);
            self.bypass(step)?;
        }
        Ok(self.outputs[network.sources[source].step].contains_key(&sink))
    }

    fn block(&mut self, block: FlowBlock) -> usize {
        self.blocks.list.push(block);
        self.blocks.list.len() - 1
    }

    fn action(&self, step: StepIndex) -> Action {
        self.network.steps.get(step).map_or(Action::End, |step| step.action)
    }

    /// Adds an edge, combining it with one that already joins the same steps.
    fn connect(
        &mut self,
        from: StepIndex,
        to: StepIndex,
        mut edge: BlockEdge,
    ) -> Result<(), Irreducible> {
        if let Some(&twin) = self.outputs[from].get(&to) {
            let (first, second) = (twin.block, edge.block);
            edge.block = match (self.action(from), self.action(to)) {
                (Action::Choose, Action::Merge | Action::End) => {
                    edge.probability += twin.probability;
                    let probability = twin.probability / edge.probability;
                    self.block(FlowBlock::Choice { first, second, probability })
                }
                (Action::Fork, end @ (Action::Join | Action::End)) => {
                    self.blocks.ends_apart |= end == Action::End;
                    self.block(FlowBlock::Parallel(first, second))
                }
                (Action::Choose, Action::Join) => return Err(Irreducible::ChoiceIntoJoin(to)),
                _ => return Err(Irreducible::Unstructured),
            };
        }
        self.outputs[from].insert(to, edge);
        self.inputs[to].insert(from);
        self.open.extend([from, to]);
        Ok(())
    }

    fn only_output(&self, step: StepIndex) -> Option<(StepIndex, BlockEdge)> {
        let outputs = &self.outputs[step];
        outputs.first_key_value().filter(|_| outputs.len() == 1).map(|(&to, &edge)| (to, edge))
    }

    /// Removes a step with one way in and one way out.
    fn bypass(&mut self, step: StepIndex) -> Result<(), Irreducible> {
        let from = self.inputs[step].first().filter(|&&from| from != step);
        let (Some(&from), 1, Some((to, after))) =
            (from, self.inputs[step].len(), self.only_output(step))
        else {
            return Ok(());
        };
        let Some(mut edge) = self.outputs[from].remove(&step) else { return Ok(()) };
        self.inputs[step].clear();
        self.outputs[step].clear();
        self.inputs[to].remove(&step);
        if let Action::Work(task) = self.action(step) {
            let task = self.block(FlowBlock::Task(task));
            edge.block = self.block(FlowBlock::Sequence(edge.block, task));
        }
        edge.block = self.block(FlowBlock::Sequence(edge.block, after.block));
        self.connect(from, to, edge)
    }

    /// Folds the way back from a choice into the edge that leads to it from the merge `head`.
    fn close_loop(&mut self, head: StepIndex) {
        let Some((tail, body)) = self.only_output(head) else { return };
        if (self.action(head), self.action(tail)) != (Action::Merge, Action::Choose) {
            return;
        }
        let Some(back) = self.outputs[tail].remove(&head) else { return };
        self.inputs[head].remove(&tail);
        let repeat = back.probability;
        self.outputs[tail].values_mut().for_each(|edge| edge.probability /= 1.0 - repeat);
        let block = self.block(FlowBlock::Loop { body: body.block, back: back.block, repeat });
        self.outputs[head].insert(tail, BlockEdge { block, ..body });
        self.open.push(tail);
    }
}
