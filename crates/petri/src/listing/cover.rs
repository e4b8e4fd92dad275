//! The coverability graph of Karp and Miller, which gives the bounds of an unbounded net.
//!
//! A place whose tokens can be pumped up counts as having any number. That is exact only for places
//! that no inhibitor arc or capacity limits, so the others must be equal for a marking to cover one.

use indexmap::IndexMap;

use crate::{Behaviour, Bound, Effect, Rules, behaviour::Budget};

/// The most places that are compared or copied, in all.
const MAX_EFFORT: usize = 30_000_000;

/// Each marking with the index of the one that it was reached from.
type Graph = IndexMap<Vec<Bound>, usize, foldhash::fast::RandomState>;

/// Writes down the bounds, the dead transitions and perhaps that there is no deadlock, unless the
/// graph is too large.
pub fn search(rules: &Rules, budget: Budget, found: &mut Behaviour) {
    let Some(graph) = graph(rules, budget) else { return };
    let most = |place: usize| graph.keys().map(|marking| marking[place]).max();
    found.bounds = (0..rules.start().len()).map(most).collect();
    let is_enabled =
        |transition, marking: &[Bound]| fire(rules.effects(transition), marking).is_some();
    let can_fire = |transition| graph.keys().any(|marking| is_enabled(transition, marking));
    found.can_fire = Some(rules.transitions().map(can_fire).collect());
    let surely_goes_on = |marking: &Vec<Bound>| {
        let is_sure = |it: &Effect| it.least == 0 || marking[it.place] != Bound::Infinite;
        let mut sure = rules.transitions().filter(|&it| rules.effects(it).iter().all(is_sure));
        sure.any(|transition| is_enabled(transition, marking))
    };
    if graph.keys().all(surely_goes_on) {
        found.deadlock = Some(false);
    }
}

fn graph(rules: &Rules, budget: Budget) -> Option<Graph> {
    let places = rules.start().len();
    let mut is_limited = vec![false; places];
    for effect in rules.transitions().flat_map(|it| rules.effects(it)) {
        is_limited[effect.place] |= effect.most.is_some();
    }
    let mut graph = Graph::default();
    graph.insert(rules.start().iter().map(|&tokens| Bound::Finite(tokens)).collect(), 0);
    let (mut from, mut effort) = (0, 0);
    while let Some((marking, _)) = graph.get_index(from) {
        let marking = marking.clone();
        effort += rules.transitions().len();
        for next in rules.transitions().filter_map(|it| fire(rules.effects(it), &marking)) {
            let mut next = next?;
            let ancestry = std::iter::successors(Some(from), |&it| (it > 0).then(|| graph[it]));
            for (older, _) in ancestry.filter_map(|it| graph.get_index(it)) {
                effort += places + 8;
                accelerate(&mut next, older, &is_limited);
            }
            graph.entry(next).or_insert(from);
            let bytes = graph.len() * (size_of::<Bound>() * places + 80);
            budget.check(bytes).ok().filter(|()| effort <= MAX_EFFORT)?;
        }
        from += 1;
    }
    Some(graph)
}

/// Nothing if the transition is not enabled, and else the next marking unless it overflows.
fn fire(effects: &[Effect], marking: &[Bound]) -> Option<Option<Vec<Bound>>> {
    let finite = effects.iter().filter_map(|effect| match marking[effect.place] {
        Bound::Finite(tokens) => Some((effect, tokens)),
        Bound::Infinite => None,
    });
    finite.clone().all(|(effect, tokens)| effect.allows(tokens)).then(|| {
        let mut next = marking.to_vec();
        for (effect, tokens) in finite {
            next[effect.place] = Bound::Finite(effect.apply(tokens)?);
        }
        Some(next)
    })
}

fn accelerate(marking: &mut [Bound], older: &[Bound], is_limited: &[bool]) {
    let pairs = marking.iter().zip(older).zip(is_limited);
    if pairs.into_iter().all(|((new, old), &is_limited)| new == old || new > old && !is_limited) {
        let grown = marking.iter_mut().zip(older).filter(|(new, old)| **new > **old);
        grown.for_each(|(new, _)| *new = Bound::Infinite);
    }
}
