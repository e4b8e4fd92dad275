//! Finds the reachable markings as one set, without listing them.

mod census;
mod events;
mod forest;
mod order;

use slackline_base::index::{IndexVec, index_vec};

use self::{
    census::Census,
    events::LevelEvents,
    forest::{Forest, MarkingSet},
};
use super::{
    Behaviour, FiringRules, PlaceEffect, PlaceIndex, StateSpaceSize, TokenBound, TransitionIndex,
    budget::{SearchBudget, Stopped},
};

/// The most places. Operations recurse once for each, so this bounds the stack.
const MAX_PLACES: usize = 10_000;

pub(super) fn search(
    rules: &FiringRules,
    liveness: bool,
    budget: SearchBudget,
    found: &mut Behaviour,
) -> Result<(), Stopped> {
    let depth = rules.start().len();
    if !(1..=MAX_PLACES).contains(&depth) {
        return Err(Stopped);
    }
    let levels = order::levels(rules);
    let levelled = |it: &PlaceEffect| PlaceEffect { place: levels[it.place.index()].into(), ..*it };
    let effects = rules.transitions().map(|it| rules.effects(it).iter().map(levelled).collect());
    let forward = LevelEvents::new(depth, effects.collect());
    let mut start = index_vec![0; depth];
    levels.iter().zip(rules.start()).for_each(|(&level, &tokens)| start[level] = tokens);

    let mut forest = Forest::new(budget);
    let first = forest.single(&start.raw)?;
    let reached = forward.saturate(&mut forest, 0, [first, MarkingSet::FULL])?;
    let stuck = forward.stuck(&mut forest, 0, reached)?;
    let deadlocks = Census::of(&forest, stuck, depth).markings();
    let census = Census::of(&forest, reached, depth);
    let (bounds, (edges, can_fire)) = (census.bounds(), census.edges(&forward));
    found.size = Some(StateSpaceSize { states: census.markings(), edges, deadlocks });
    found.bounds = Some(levels.iter().map(|&level| TokenBound::Finite(bounds[level])).collect());
    found.can_fire = Some(can_fire.clone().into());
    found.deadlock = Some(false);

    forest.forget();
    let mut back = Backward { forest, events: forward.reversed(), reached };
    if stuck != MarkingSet::EMPTY {
        found.note_deadlock(rules);
        found.witness = Some(back.shortest_run(start, stuck, &forward)?);
    } else if liveness {
        // Where the first marking can always come back, whatever fires once is live.
        let is_reversible = back.is_always_reachable(first)?;
        let is_live = |(event, can_fire)| Ok(can_fire && (is_reversible || back.is_live(event)?));
        found.is_live =
            Some(can_fire.into_iter().enumerate().map(is_live).collect::<Result<_, _>>()?);
    }
    Ok(())
}

/// Searches against the direction of firing, within the reachable markings.
struct Backward<'a> {
    forest: Forest<'a>,
    events: LevelEvents,
    reached: MarkingSet,
}

impl Backward<'_> {
    fn is_always_reachable(&mut self, set: MarkingSet) -> Result<bool, Stopped> {
        Ok(self.events.saturate(&mut self.forest, 0, [set, self.reached])? == self.reached)
    }

    fn is_live(&mut self, event: usize) -> Result<bool, Stopped> {
        let enabling = self.events.image(&mut self.forest, event, [self.reached; 2])?;
        self.is_always_reachable(enabling)
    }

    /// Finds the sets of markings within 0, 1, 2, … firings of a goal until one holds `marking`,
    /// and then fires a transition into each smaller set in turn.
    fn shortest_run(
        &mut self,
        mut marking: IndexVec<PlaceIndex, u32>,
        goal: MarkingSet,
        forward: &LevelEvents,
    ) -> Result<Vec<TransitionIndex>, Stopped> {
        let (mut rings, mut outer) = (Vec::new(), goal);
        while !self.forest.contains(outer, &marking.raw) {
            rings.push(outer);
            outer = self.events.step(&mut self.forest, 0, [outer, self.reached])?;
        }
        let enter = |&ring: &MarkingSet| {
            let inward = |(event, effects): (usize, &Vec<PlaceEffect>)| {
                if !effects.iter().all(|it| it.allows(marking[it.place])) {
                    return None;
                }
                let mut next = marking.clone();
                super::firing::apply(effects.iter().copied(), &mut next);
                self.forest.contains(ring, &next.raw).then_some((event, next))
            };
            let event;
            (event, marking) =
                forward.effects.iter().enumerate().find_map(inward).ok_or(Stopped)?;
            Ok(TransitionIndex::new(event))
        };
        rings.iter().rev().map(enter).collect()
    }
}
