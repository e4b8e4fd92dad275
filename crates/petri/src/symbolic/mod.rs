//! Finds the reachable markings as one set, without listing them.

mod census;
mod events;
mod forest;
mod order;

use self::{
    census::Census,
    events::Events,
    forest::{Forest, Node},
};
use super::{
    Behaviour, Bound, Effect, Rules, Size,
    behaviour::{Budget, Stopped},
};

/// The most places. Operations recurse once for each, so this bounds the stack.
const MAX_PLACES: usize = 10_000;

pub(super) fn search(
    rules: &Rules,
    liveness: bool,
    budget: Budget,
    found: &mut Behaviour,
) -> Result<(), Stopped> {
    let depth = rules.start().len();
    if !(1..=MAX_PLACES).contains(&depth) {
        return Err(Stopped);
    }
    let levels = order::levels(rules);
    let levelled = |it: &Effect| Effect { place: levels[it.place], ..*it };
    let effects = rules.transitions().map(|it| rules.effects(it).iter().map(levelled).collect());
    let forward = Events::new(depth, effects.collect());
    let mut start = vec![0; depth];
    levels.iter().zip(rules.start()).for_each(|(&level, &tokens)| start[level] = tokens);

    let mut forest = Forest::new(budget);
    let first = forest.single(&start)?;
    let reached = forward.saturate(&mut forest, 0, [first, Node::FULL])?;
    let stuck = forward.stuck(&mut forest, 0, reached)?;
    let deadlocks = Census::of(&forest, stuck, depth).markings();
    let census = Census::of(&forest, reached, depth);
    let (bounds, (edges, can_fire)) = (census.bounds(), census.edges(&forward));
    found.size = Some(Size { states: census.markings(), edges, deadlocks });
    found.bounds = Some(levels.iter().map(|&level| Bound::Finite(bounds[level])).collect());
    found.can_fire = Some(can_fire.clone());
    found.deadlock = Some(false);

    forest.forget();
    let mut back = Backward { forest, events: forward.reversed(), reached };
    if stuck != Node::EMPTY {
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
    events: Events,
    reached: Node,
}

impl Backward<'_> {
    fn is_always_reachable(&mut self, set: Node) -> Result<bool, Stopped> {
        Ok(self.events.saturate(&mut self.forest, 0, [set, self.reached])? == self.reached)
    }

    fn is_live(&mut self, event: usize) -> Result<bool, Stopped> {
        let enabling = self.events.image(&mut self.forest, event, [self.reached; 2])?;
        self.is_always_reachable(enabling)
    }

    /// Grows rings around a goal until one holds the marking, and then walks in through them.
    fn shortest_run(
        &mut self,
        mut marking: Vec<u32>,
        goal: Node,
        forward: &Events,
    ) -> Result<Vec<usize>, Stopped> {
        let (mut rings, mut outer) = (Vec::new(), goal);
        while !self.forest.contains(outer, &marking) {
            rings.push(outer);
            outer = self.events.step(&mut self.forest, 0, [outer, self.reached])?;
        }
        let enter = |&ring: &Node| {
            let inward = |(event, effects): (usize, &Vec<Effect>)| {
                effects.iter().all(|it| it.allows(marking[it.place])).then_some(())?;
                let mut next = marking.clone();
                super::firing::apply(effects.iter().copied(), &mut next);
                self.forest.contains(ring, &next).then_some((event, next))
            };
            let event;
            (event, marking) =
                forward.effects.iter().enumerate().find_map(inward).ok_or(Stopped)?;
            Ok(event)
        };
        rings.iter().rev().map(enter).collect()
    }
}
