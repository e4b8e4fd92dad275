//! The markings found so far, numbered in the order that they were found.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::{HashTable, hash_table::Entry};

use super::packing::MarkingPacking;
use crate::{
    FiringRules, TransitionIndex,
    budget::{SearchBudget, Stopped},
};

pub struct MarkingStore {
    pub packing: MarkingPacking,
    /// All markings, end to end.
    words: Vec<u64>,
    /// By marking, the one that it was first reached from.
    parents: Vec<u32>,
    numbers: HashTable<u32>,
    hasher: RandomState,
}

impl MarkingStore {
    /// A store with the first marking in it.
    pub fn new(rules: &FiringRules) -> Self {
        let packing = MarkingPacking::new(rules);
        let mut start = vec![0; packing.words];
        packing.pack(rules.start().iter().copied(), &mut start);
        let (numbers, hasher) = Default::default();
        let mut store = Self { packing, words: Vec::new(), parents: Vec::new(), numbers, hasher };
        store.insert(&start, 0);
        store
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn marking(&self, number: usize) -> &[u64] {
        &self.words[number * self.packing.words..][..self.packing.words]
    }

    /// The most bytes that the store needs while `more` markings are added to it.
    pub fn footprint(&self, more: usize) -> usize {
        let count = self.len() + more;
        let tables = if count > self.numbers.capacity() { 3 } else { 1 };
        let bytes = count * (8 * self.packing.words + 4) + tables * self.numbers.allocation_size();
        if u32::try_from(count).is_ok() { bytes } else { usize::MAX }
    }

    /// Adds a marking, and returns whether it is new.
    pub fn insert(&mut self, marking: &[u64], parent: usize) -> bool {
        let stored =
            |&number: &u32| &self.words[number as usize * marking.len()..][..marking.len()];
        let is_same = |number: &u32| stored(number).iter().zip(marking).all(|(a, b)| a == b);
        let rehash = |number: &u32| self.hasher.hash_one(stored(number));
        let Entry::Vacant(slot) =
            self.numbers.entry(self.hasher.hash_one(marking), is_same, rehash)
        else {
            return false;
        };
        slot.insert(self.parents.len() as u32);
        self.parents.push(parent as u32);
        self.words.extend_from_slice(marking);
        true
    }

    /// The number of the marking that a transition leads to, once all markings are stored.
    pub fn successor(
        &self,
        from: usize,
        transition: TransitionIndex,
        next: &mut Vec<u64>,
    ) -> Option<usize> {
        self.marking(from).clone_into(next);
        if !self.packing.fire(transition, next) {
            return None;
        }
        let is_same = |&number: &u32| self.marking(number as usize) == &next[..];
        self.numbers.find(self.hasher.hash_one(&next[..]), is_same).map(|&number| number as usize)
    }

    /// A marking and those that it was reached through, back to the first.
    pub fn ancestry(&self, number: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(number), |&it| (it > 0).then(|| self.parents[it] as usize))
    }

    /// The transitions by which a marking was first reached.
    pub fn run_to(&self, number: usize) -> Vec<TransitionIndex> {
        let mut next = Vec::new();
        let step = |to: usize| {
            let from = self.parents[to] as usize;
            let mut enabled = self.packing.enabled(self.marking(from));
            enabled.find(|&transition| self.successor(from, transition, &mut next) == Some(to))
        };
        let mut run: Vec<TransitionIndex> =
            self.ancestry(number).take_while(|&it| it > 0).filter_map(step).collect();
        run.reverse();
        run
    }

    /// Packs every marking anew, in place.
    pub fn repack(&mut self, wider: MarkingPacking, budget: SearchBudget) -> Result<(), Stopped> {
        let (old, count) = (std::mem::replace(&mut self.packing, wider), self.len());
        let (words, bytes) = (self.packing.words, self.footprint(0));
        budget.check(bytes)?;
        self.words.resize(count * words, 0);
        self.numbers.clear();
        let mut before = vec![0; old.words];
        for number in (0..count).rev() {
            budget.check(bytes)?;
            before.copy_from_slice(&self.words[number * old.words..][..old.words]);
            self.packing.pack(old.unpack(&before), &mut self.words[number * words..][..words]);
            let hash =
                |&it: &u32| self.hasher.hash_one(&self.words[it as usize * words..][..words]);
            self.numbers.insert_unique(hash(&(number as u32)), number as u32, hash);
        }
        Ok(())
    }
}
