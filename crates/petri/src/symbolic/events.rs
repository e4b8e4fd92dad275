//! Transitions applied to whole sets of markings.
//!
//! The closure of a set is found by saturation (Ciardo, Lüttgen and Siminiceanu): a node is closed
//! under the events that begin at its level only once its children are closed under theirs. That
//! keeps the diagrams on the way about as small as the last one.

use super::forest::{Branches, Forest, MarkingSet, SetOperation};
use crate::{PlaceEffect, budget::Stopped};

/// The transitions of a net whose places are renumbered, so that each place's index is its level.
pub struct LevelEvents {
    /// By event, in the order of their levels.
    pub effects: Vec<Vec<PlaceEffect>>,
    /// By level, the events whose first effect is there.
    pub starting: Vec<Vec<usize>>,
}

/// An event part of the way down: the level that it has come to, and its effects from there on.
#[derive(Clone, Copy)]
pub struct Descent<'a> {
    pub event: usize,
    level: usize,
    rest: &'a [PlaceEffect],
}

impl Descent<'_> {
    pub fn is_over(self) -> bool {
        self.rest.is_empty()
    }

    fn effect(&self) -> Option<&PlaceEffect> {
        self.rest.first().filter(|effect| effect.place == self.level)
    }

    pub fn allows(self, tokens: u32) -> bool {
        self.effect().is_none_or(|effect| effect.allows(tokens))
    }

    pub fn next(self) -> Self {
        let rest = &self.rest[usize::from(self.effect().is_some())..];
        Self { level: self.level + 1, rest, ..self }
    }
}

impl LevelEvents {
    pub fn new(levels: usize, mut effects: Vec<Vec<PlaceEffect>>) -> Self {
        let mut starting = vec![Vec::new(); levels];
        for (event, effects) in effects.iter_mut().enumerate() {
            effects.sort_by_key(|effect| effect.place);
            starting[effects.first().map_or(0, |first| first.place.index())].push(event);
        }
        Self { effects, starting }
    }

    /// The events that take these back. A forest must forget its results before it uses them.
    pub fn reversed(&self) -> Self {
        let reverse = |effects: &Vec<PlaceEffect>| effects.iter().map(|it| it.reversed()).collect();
        Self {
            effects: self.effects.iter().map(reverse).collect(),
            starting: self.starting.clone(),
        }
    }

    /// The events that begin at a level.
    pub fn at(&self, level: usize) -> impl Iterator<Item = Descent<'_>> {
        let descent = move |&event: &usize| Descent { event, level, rest: &self.effects[event] };
        self.starting[level].iter().map(descent)
    }

    /// All that can be reached from a set without leaving another.
    pub fn saturate(
        &self,
        forest: &mut Forest,
        level: usize,
        [set, within]: [MarkingSet; 2],
    ) -> Result<MarkingSet, Stopped> {
        if level == self.starting.len() || set == within {
            return Ok(set);
        }
        forest.remember((SetOperation::Saturate, set, within), |forest| {
            let branches = forest.map(set, |forest, (tokens, child)| {
                let sets = [child, forest.child(within, tokens)];
                Ok((tokens, self.saturate(forest, level + 1, sets)?))
            })?;
            self.close(forest, level, branches, within)
        })
    }

    /// Closes branches to saturated nodes under the events that begin at their level.
    fn close(
        &self,
        forest: &mut Forest,
        level: usize,
        mut branches: Branches,
        within: MarkingSet,
    ) -> Result<MarkingSet, Stopped> {
        let is_busy = !self.starting[level].is_empty();
        let mut open: Vec<u32> = branches.iter().filter(|_| is_busy).map(|it| it.0).collect();
        while let Some(tokens) = open.pop() {
            forest.spend(self.starting[level].len())?;
            for event in self.at(level) {
                let branch = branches[branches.partition_point(|it| it.0 < tokens)];
                let reached = self.fire_branch(forest, event, branch, within, true)?;
                if forest.add(&mut branches, reached)? && open.last() != Some(&reached.0) {
                    open.push(reached.0);
                }
            }
        }
        forest.node(&branches)
    }

    fn fire_branch(
        &self,
        forest: &mut Forest,
        event: Descent,
        (tokens, child): (u32, MarkingSet),
        within: MarkingSet,
        saturates: bool,
    ) -> Result<(u32, MarkingSet), Stopped> {
        if !event.allows(tokens) {
            return Ok((tokens, MarkingSet::EMPTY));
        }
        let after = event.effect().map_or(Some(tokens), |it| it.apply(tokens)).ok_or(Stopped)?;
        let sets = [child, forest.child(within, after)];
        Ok((after, self.fire(forest, event.next(), sets, saturates)?))
    }

    /// The part of `within` that one event leads to from a set, and perhaps all that follows.
    fn fire(
        &self,
        forest: &mut Forest,
        event: Descent,
        [set, within]: [MarkingSet; 2],
        saturates: bool,
    ) -> Result<MarkingSet, Stopped> {
        if within == MarkingSet::EMPTY {
            return Ok(MarkingSet::EMPTY);
        } else if event.is_over() && (within == MarkingSet::FULL || within == set) {
            return Ok(set);
        }
        // Past its last effect every event does the same, so they share their results.
        let number = if event.is_over() { u32::MAX } else { event.event as u32 };
        let operation = if saturates {
            SetOperation::FireAndSaturate(number)
        } else {
            SetOperation::Fire(number)
        };
        forest.remember((operation, set, within), |forest| {
            let branches = forest
                .map(set, |forest, it| self.fire_branch(forest, event, it, within, saturates))?;
            if saturates {
                self.close(forest, event.level, branches, within)
            } else {
                forest.node(&branches)
            }
        })
    }

    /// The part of `within` that this event leads to from a set.
    pub fn image(
        &self,
        forest: &mut Forest,
        event: usize,
        sets: [MarkingSet; 2],
    ) -> Result<MarkingSet, Stopped> {
        self.fire(forest, Descent { event, level: 0, rest: &self.effects[event] }, sets, false)
    }

    /// A set, and the part of `within` around it that any one event leads to.
    pub fn step(
        &self,
        forest: &mut Forest,
        level: usize,
        [set, within]: [MarkingSet; 2],
    ) -> Result<MarkingSet, Stopped> {
        if set == within {
            return Ok(set);
        }
        forest.remember((SetOperation::Step, set, within), |forest| {
            let mut branches = forest.map(set, |forest, (tokens, child)| {
                Ok((tokens, self.step(forest, level + 1, [child, forest.child(within, tokens)])?))
            })?;
            for event in self.at(level) {
                for index in 0..forest.branches(set).len() {
                    let branch = forest.branches(set)[index];
                    let reached = self.fire_branch(forest, event, branch, within, false)?;
                    forest.add(&mut branches, reached)?;
                }
            }
            forest.node(&branches)
        })
    }

    /// The part of a set that enables no event.
    pub fn stuck(
        &self,
        forest: &mut Forest,
        level: usize,
        set: MarkingSet,
    ) -> Result<MarkingSet, Stopped> {
        if level == self.starting.len() {
            return Ok(set);
        }
        forest.remember((SetOperation::Stuck, set, set), |forest| {
            let below =
                forest.map(set, |forest, it| Ok((it.0, self.stuck(forest, level + 1, it.1)?)))?;
            let below = forest.node(&below)?;
            self.at(level).try_fold(below, |rest, event| disabled(forest, event, rest))
        })
    }
}

/// The part of a set that does not enable an event.
fn disabled(forest: &mut Forest, event: Descent, set: MarkingSet) -> Result<MarkingSet, Stopped> {
    if event.is_over() || set == MarkingSet::EMPTY {
        return Ok(MarkingSet::EMPTY);
    }
    forest.remember((SetOperation::Disabled(event.event as u32), set, set), |forest| {
        let branches = forest.map(set, |forest, (tokens, child)| {
            let is_undecided = event.allows(tokens);
            Ok((tokens, if is_undecided { disabled(forest, event.next(), child)? } else { child }))
        })?;
        forest.node(&branches)
    })
}
