//! Orders in which to visit the steps of a network. None recurses, so depth costs no stack.

use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use slackline_base::index::{IndexVec, index_vec};

use super::{LinkIndex, Network, StepIndex};

impl Network {
    /// The groups of steps that can all reach each other, upstream groups first. Each pair in
    /// `ties` is kept in one group.
    pub fn components(
        &self,
        ties: impl Iterator<Item = (StepIndex, StepIndex)>,
    ) -> Vec<Vec<StepIndex>> {
        let mut graph = DiGraph::<(), ()>::with_capacity(self.steps.len(), self.links.len());
        let nodes: IndexVec<StepIndex, _> = self.steps.iter().map(|_| graph.add_node(())).collect();
        let links = self.links.iter().map(|link| (link.from, link.to));
        for (from, to) in links.chain(ties.flat_map(|(a, b)| [(a, b), (b, a)])) {
            graph.add_edge(nodes[from], nodes[to], ());
        }
        let groups = kosaraju_scc(&graph).into_iter().rev();
        groups.map(|group| group.into_iter().map(|node| node.index().into()).collect()).collect()
    }

    /// By step, whether it is one of `steps` or a token can get there from one of them.
    pub fn onward_from(&self, steps: impl Iterator<Item = StepIndex>) -> IndexVec<StepIndex, bool> {
        let mut reached = index_vec![false; self.steps.len()];
        let mut open: Vec<StepIndex> = steps.collect();
        while let Some(step) = open.pop() {
            if !std::mem::replace(&mut reached[step], true) {
                open.extend(self.steps[step].outputs.iter().map(|&link| self.links[link].to));
            }
        }
        reached
    }

    /// Whether a group from [`components`](Self::components) can be passed more than once.
    pub(crate) fn is_cycle(&self, group: &[StepIndex]) -> bool {
        match *group {
            [step] => self.steps[step].outputs.iter().any(|&link| self.links[link].to == step),
            _ => true,
        }
    }

    /// Walks depth first from each source. Returns the links in the order they were taken, and the
    /// steps in an order in which only the links that close a loop lead backwards.
    pub(crate) fn depth_first(&self) -> (Vec<LinkIndex>, Vec<StepIndex>) {
        let (mut links, mut finished) = (Vec::new(), Vec::new());
        let mut seen = index_vec![false; self.steps.len()];
        let outputs = |step: StepIndex| (step, self.steps[step].outputs.iter());
        let mut path: Vec<_> =
            self.sources.iter().rev().map(|source| outputs(source.step)).collect();
        while let Some((step, remaining)) = path.last_mut() {
            if let Some(&link) = remaining.next() {
                links.push(link);
                let next = self.links[link].to;
                if !std::mem::replace(&mut seen[next], true) {
                    path.push(outputs(next));
                }
            } else {
                finished.push(*step);
                path.pop();
            }
        }
        finished.reverse();
        (links, finished)
    }
}
