//! The coverability graph of Karp and Miller, which gives the bounds of an unbounded net.
//!
//! A place whose tokens can grow without end counts as having any number. That is exact only if no
//! inhibitor arc or capacity limits the place. So one marking covers another only if they are equal
//! in every limited place.

use indexmap::IndexMap;

use crate::{Behaviour, FiringRules, PlaceEffect, TokenBound, budget::SearchBudget};

/// The most places that are compared or copied, in all.
const MAX_EFFORT: usize = 30_000_000;

/// Each marking with the index of the one that it was reached from.
type CoverabilityGraph = IndexMap<Vec<TokenBound>, usize, foldhash::fast::RandomState>;

/// Writes down the bounds, the dead transitions and perhaps that there is no deadlock, unless the
/// graph is too large.
pub fn search(rules: &FiringRules, budget: SearchBudget, found: &mut Behaviour) {
    let Some(graph) = graph(rules, budget) else { return };
    let most = |place: usize| graph.keys().map(|marking| marking[place]).max();
    found.bounds = (0..rules.start().len()).map(most).collect();
    let is_enabled =
        |transition, marking: &[TokenBound]| fire(rules.effects(transition), marking).is_some();
    let can_fire = |transition| graph.keys().any(|marking| is_enabled(transition, marking));
    found.can_fire = Some(rules.transitions().map(can_fire).collect());
    let surely_goes_on = |marking: &Vec<TokenBound>| {
        let is_sure =
            |it: &PlaceEffect| it.least == 0 || marking[it.place.index()] != TokenBound::Infinite;
        let mut sure = rules.transitions().filter(|&it| rules.effects(it).iter().all(is_sure));
        sure.any(|transition| is_enabled(transition, marking))
    };
    if graph.keys().all(surely_goes_on) {
        found.deadlock = Some(false);
    }
}

fn graph(rules: &FiringRules, budget: SearchBudget) -> Option<CoverabilityGraph> {
    let places = rules.start().len();
    let mut is_limited = vec![false; places];
    for effect in rules.transitions().flat_map(|it| rules.effects(it)) {
        is_limited[effect.place.index()] |= effect.most.is_some();
    }
    let mut graph = CoverabilityGraph::default();
    graph.insert(rules.start().iter().map(|&tokens| TokenBound::Finite(tokens)).collect(), 0);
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
            let bytes = graph.len() * (size_of::<TokenBound>() * places + 80);
            if budget.check(bytes).is_err() || effort > MAX_EFFORT {
                return None;
            }
        }
        from += 1;
    }
    Some(graph)
}

/// The next marking. It is `None` if the transition is not enabled, and `Some(None)` on overflow.
fn fire(effects: &[PlaceEffect], marking: &[TokenBound]) -> Option<Option<Vec<TokenBound>>> {
    let finite = effects.iter().filter_map(|effect| match marking[effect.place.index()] {
        TokenBound::Finite(tokens) => Some((effect, tokens)),
        TokenBound::Infinite => None,
    });
    finite.clone().all(|(effect, tokens)| effect.allows(tokens)).then(|| {
        let mut next = marking.to_vec();
        for (effect, tokens) in finite {
            next[effect.place.index()] = TokenBound::Finite(effect.apply(tokens)?);
        }
        Some(next)
    })
}

/// If a marking covers an older one, makes each place that has grown since then unbounded.
fn accelerate(marking: &mut [TokenBound], older: &[TokenBound], is_limited: &[bool]) {
    let mut pairs = marking.iter().zip(older).zip(is_limited);
    if pairs.all(|((new, old), &is_limited)| new == old || new > old && !is_limited) {
        let grown = marking.iter_mut().zip(older).filter(|(new, old)| **new > **old);
        grown.for_each(|(new, _)| *new = TokenBound::Infinite);
    }
}
