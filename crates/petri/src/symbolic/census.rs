//! Counts the markings and edges of a set, level by level from the bottom.

use foldhash::HashMap;

use super::{
    events::{Descent, LevelEvents},
    forest::{Forest, MarkingSet},
};
use crate::Count;

pub struct Census<'a> {
    forest: &'a Forest<'a>,
    /// By level, the nodes of the set.
    levels: Vec<Vec<MarkingSet>>,
    /// By node of the set, its markings.
    markings: Vec<Count>,
}

impl<'a> Census<'a> {
    pub fn of(forest: &'a Forest, set: MarkingSet, depth: usize) -> Self {
        let mut is_listed = vec![false; forest.len()];
        let below = |nodes: &Vec<MarkingSet>| {
            let children = nodes.iter().flat_map(|&node| forest.branches(node)).map(|it| it.1);
            let is_new = |it: &MarkingSet| !std::mem::replace(&mut is_listed[it.index()], true);
            Some(children.filter(is_new).collect())
        };
        let levels: Vec<Vec<MarkingSet>> =
            std::iter::successors(Some(vec![set]), below).take(depth).collect();
        let mut markings = vec![Count::ZERO; forest.len()];
        markings[MarkingSet::FULL.index()] = Count::ONE;
        for &node in levels.iter().rev().flatten() {
            markings[node.index()] = sum_below(forest, node, &markings);
        }
        Self { forest, levels, markings }
    }

    pub fn markings(&self) -> Count {
        self.markings[self.levels[0][0].index()]
    }

    /// By level, the most tokens.
    pub fn bounds(&self) -> Vec<u32> {
        let most = |&node: &MarkingSet| self.forest.branches(node).last().map_or(0, |last| last.0);
        self.levels.iter().map(|nodes| nodes.iter().map(most).max().unwrap_or(0)).collect()
    }

    /// The pairs of a marking and an event that it enables, and by event whether it is in any.
    pub fn edges(&self, events: &LevelEvents) -> (Count, Vec<bool>) {
        let mut edges = vec![Count::ZERO; self.forest.len()];
        let (mut is_enabled, mut known) = (vec![false; events.effects.len()], HashMap::default());
        for (level, nodes) in self.levels.iter().enumerate().rev() {
            for &node in nodes {
                edges[node.index()] = sum_below(self.forest, node, &edges);
            }
            for event in events.at(level) {
                known.clear();
                for &node in nodes {
                    let enabling = self.enabling(event, node, &mut known);
                    is_enabled[event.event] |= enabling != Count::ZERO;
                    edges[node.index()] = edges[node.index()] + enabling;
                }
            }
        }
        (edges[self.levels[0][0].index()], is_enabled)
    }

    /// How many markings of a node enable an event.
    fn enabling(
        &self,
        event: Descent,
        node: MarkingSet,
        known: &mut HashMap<MarkingSet, Count>,
    ) -> Count {
        if event.is_over() {
            return self.markings[node.index()];
        } else if let Some(&count) = known.get(&node) {
            return count;
        }
        let allowed = self.forest.branches(node).iter().filter(|branch| event.allows(branch.0));
        let count = allowed.map(|branch| self.enabling(event.next(), branch.1, known)).sum();
        known.insert(node, count);
        count
    }
}

fn sum_below(forest: &Forest, node: MarkingSet, counts: &[Count]) -> Count {
    forest.branches(node).iter().map(|branch| counts[branch.1.index()]).sum()
}
