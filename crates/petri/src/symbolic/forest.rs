//! Sets of markings as shared decision diagrams.
//!
//! Each place is a level. A node has a branch for each number of tokens, to a node on the next
//! level, and no level is skipped. Equal sets are the same node, and a node comes after its children.

use std::hash::BuildHasher;

use foldhash::{HashMap, fast::RandomState};
use hashbrown::HashTable;
use smallvec::SmallVec;

use crate::budget::{SearchBudget, Stopped};

/// How many branches may be handled for each byte of the budget.
const EFFORT_PER_BYTE: usize = 2;

/// A set of markings of the places from some level on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MarkingSet(u32);

impl MarkingSet {
    /// No marking.
    pub const EMPTY: Self = Self(0);
    /// The one marking of no places, below the last level. As a limit on a set, it allows anything.
    pub const FULL: Self = Self(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A number of tokens, and what the further places can then have.
pub type Branch = (u32, MarkingSet);
/// In the order of their tokens.
pub type Branches = SmallVec<[Branch; 8]>;

/// An operation whose results are remembered. Numbers are those of events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SetOperation {
    Union,
    Saturate,
    Step,
    Stuck,
    Fire(u32),
    FireAndSaturate(u32),
    Disabled(u32),
}

pub struct Forest<'a> {
    branches: Vec<Branch>,
    /// Where the branches of each node begin, and where the last end.
    starts: Vec<u32>,
    nodes: HashTable<MarkingSet>,
    hasher: RandomState,
    results: HashMap<(SetOperation, MarkingSet, MarkingSet), MarkingSet>,
    effort: usize,
    budget: SearchBudget<'a>,
}

impl<'a> Forest<'a> {
    pub fn new(budget: SearchBudget<'a>) -> Self {
        let (branches, nodes, hasher, results) = Default::default();
        Self { branches, starts: vec![0; 3], nodes, hasher, results, effort: 0, budget }
    }

    /// How many nodes there are.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn branches(&self, node: MarkingSet) -> &[Branch] {
        branches_of(node, &self.branches, &self.starts)
    }

    /// The set that the branch for `tokens` leads to. Every child of [`MarkingSet::FULL`] is full too.
    pub fn child(&self, node: MarkingSet, tokens: u32) -> MarkingSet {
        let branches = self.branches(node);
        match branches.binary_search_by_key(&tokens, |branch| branch.0) {
            Ok(index) => branches[index].1,
            Err(_) if node == MarkingSet::FULL => node,
            Err(_) => MarkingSet::EMPTY,
        }
    }

    /// The set of one marking, given by level.
    pub fn single(&mut self, marking: &[u32]) -> Result<MarkingSet, Stopped> {
        marking.iter().try_rfold(MarkingSet::FULL, |below, &tokens| self.node(&[(tokens, below)]))
    }

    pub fn contains(&self, set: MarkingSet, marking: &[u32]) -> bool {
        marking.iter().fold(set, |node, &tokens| self.child(node, tokens)) == MarkingSet::FULL
    }

    /// The node with these branches, none of which is empty.
    pub fn node(&mut self, branches: &[Branch]) -> Result<MarkingSet, Stopped> {
        self.spend(branches.len())?;
        if branches.is_empty() {
            return Ok(MarkingSet::EMPTY);
        }
        let of = |&node: &MarkingSet| branches_of(node, &self.branches, &self.starts);
        let new = MarkingSet(self.len() as u32);
        let (hash, rehash) =
            (self.hasher.hash_one(branches), |it: &MarkingSet| self.hasher.hash_one(of(it)));
        let node = *self.nodes.entry(hash, |it| of(it) == branches, rehash).or_insert(new).get();
        if node == new {
            self.branches.extend_from_slice(branches);
            self.starts.push(self.branches.len().try_into().map_err(|_| Stopped)?);
        }
        Ok(node)
    }

    /// The branches that come of those of a node. `map` must keep them in order.
    pub fn map(
        &mut self,
        node: MarkingSet,
        mut map: impl FnMut(&mut Self, Branch) -> Result<Branch, Stopped>,
    ) -> Result<Branches, Stopped> {
        let mut mapped = Branches::new();
        for index in 0..self.branches(node).len() {
            let branch = map(self, self.branches(node)[index])?;
            if branch.1 != MarkingSet::EMPTY {
                mapped.push(branch);
            }
        }
        Ok(mapped)
    }

    pub fn union(&mut self, a: MarkingSet, b: MarkingSet) -> Result<MarkingSet, Stopped> {
        let [a, b] = if a.0 <= b.0 { [a, b] } else { [b, a] };
        if a == MarkingSet::EMPTY || a == b {
            return Ok(b);
        }
        self.remember((SetOperation::Union, a, b), |forest| {
            let mut all = Branches::from_slice(forest.branches(a));
            for index in 0..forest.branches(b).len() {
                forest.add(&mut all, forest.branches(b)[index])?;
            }
            forest.node(&all)
        })
    }

    /// Adds a set to some branches, and returns whether that changed them.
    pub fn add(&mut self, branches: &mut Branches, (tokens, set): Branch) -> Result<bool, Stopped> {
        match branches.binary_search_by_key(&tokens, |branch| branch.0) {
            _ if set == MarkingSet::EMPTY => Ok(false),
            Ok(index) => {
                let before = branches[index].1;
                branches[index].1 = self.union(before, set)?;
                Ok(branches[index].1 != before)
            }
            Err(index) => {
                self.spend(branches.len() - index + 8)?;
                branches.insert(index, (tokens, set));
                Ok(true)
            }
        }
    }

    /// The result of an operation, which is worked out only once.
    pub fn remember(
        &mut self,
        key: (SetOperation, MarkingSet, MarkingSet),
        work: impl FnOnce(&mut Self) -> Result<MarkingSet, Stopped>,
    ) -> Result<MarkingSet, Stopped> {
        if let Some(&known) = self.results.get(&key) {
            return Ok(known);
        }
        let result = work(self)?;
        // Results can be worked out again, so they make way before the nodes run out of room.
        if self.results.len() == self.results.capacity() && self.footprint(3) > self.budget.bytes {
            self.results.clear();
        }
        self.results.insert(key, result);
        Ok(result)
    }

    /// Forgets all results. They are wrong once the events that their numbers stand for change.
    pub fn forget(&mut self) {
        self.results.clear();
    }

    /// Counts work, so that a search that makes no new nodes ends too.
    pub fn spend(&mut self, effort: usize) -> Result<(), Stopped> {
        self.effort += effort + 1;
        self.budget.check(self.footprint(1).max(self.effort / EFFORT_PER_BYTE))
    }

    /// The bytes that it needs with `result_tables` tables of results, and a count for each node.
    fn footprint(&self, result_tables: usize) -> usize {
        8 * self.branches.len() + 64 * self.len() + 24 * result_tables * self.results.capacity()
    }
}

fn branches_of<'a>(node: MarkingSet, branches: &'a [Branch], starts: &[u32]) -> &'a [Branch] {
    &branches[starts[node.index()] as usize..starts[node.index() + 1] as usize]
}
