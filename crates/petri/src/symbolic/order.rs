//! Chooses the order of the places. Diagrams are small when each transition's places lie close together.
//!
//! From a few first guesses, each place is pulled again and again to the middle of its transitions
//! (the FORCE method of Aloul, Markov and Sakallah), and the tightest order that comes up is kept.

use crate::FiringRules;

/// The most pulls from one guess, and the most arcs that all of them together may look at.
const ROUNDS: usize = 40;
const MAX_EFFORT: usize = 2_000_000;

/// By place, its level.
pub fn levels(rules: &FiringRules) -> Vec<usize> {
    let places = rules.start().len();
    let groups: Vec<Vec<usize>> = (rules.transitions())
        .map(|it| rules.effects(it).iter().map(|effect| effect.place.index()).collect::<Vec<_>>())
        .filter(|group| group.len() > 1)
        .collect();
    let mut groups_of = vec![Vec::new(); places];
    for (index, group) in groups.iter().enumerate() {
        group.iter().for_each(|&place| groups_of[place].push(index));
    }
    let graph = PlaceGroups { groups, groups_of };
    let rounds = ROUNDS.min(MAX_EFFORT / (graph.groups.iter().flatten().count() + places));
    let guesses = [(0..places).collect(), graph.walk(true), graph.walk(false)];
    let pulled = guesses.into_iter().flat_map(|guess| {
        std::iter::successors(Some(guess), |it| Some(graph.pull(it)).filter(|next| next != it))
            .take(rounds + 1)
    });
    let scored = pulled.map(|levels| (graph.looseness(&levels), levels));
    let best = scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1).unwrap_or_default();
    flow_upward(rules, best)
}

struct PlaceGroups {
    /// The places of each transition.
    groups: Vec<Vec<usize>>,
    /// By place, the groups that it is in.
    groups_of: Vec<Vec<usize>>,
}

impl PlaceGroups {
    /// The levels in which a walk, depth first or breadth first, meets the places.
    fn walk(&self, is_deep: bool) -> Vec<usize> {
        let places = self.groups_of.len();
        let (mut levels, mut is_used) = (vec![None; places], vec![false; self.groups.len()]);
        let mut open: std::collections::VecDeque<usize> = Default::default();
        let (mut roots, mut count) = (0..places, 0);
        while let Some(place) =
            if is_deep { open.pop_back() } else { open.pop_front() }.or_else(|| roots.next())
        {
            if levels[place].is_none() {
                (levels[place], count) = (Some(count), count + 1);
                let groups = self.groups_of[place].iter().copied();
                let fresh = groups.filter(|&it| !std::mem::replace(&mut is_used[it], true));
                open.extend(fresh.flat_map(|it| &self.groups[it]));
            }
        }
        levels.into_iter().flatten().collect()
    }

    /// Moves each place toward its groups. Large groups pull least, since no order keeps them close.
    fn pull(&self, levels: &[usize]) -> Vec<usize> {
        let middle = |group: &Vec<usize>| {
            group.iter().map(|&place| levels[place]).sum::<usize>() as f64 / group.len() as f64
        };
        let middles: Vec<f64> = self.groups.iter().map(middle).collect();
        let target = |(groups, &level): (&Vec<usize>, &usize)| {
            let pulls =
                groups.iter().map(|&it| (middles[it], (self.groups[it].len() as f64).powi(-2)));
            let (sum, weight) =
                pulls.fold((0.0, 0.0), |all, it| (all.0 + it.0 * it.1, all.1 + it.1));
            if groups.is_empty() { level as f64 } else { sum / weight }
        };
        let targets: Vec<f64> = self.groups_of.iter().zip(levels).map(target).collect();
        let mut order: Vec<usize> = (0..levels.len()).collect();
        order.sort_by(|&a, &b| targets[a].total_cmp(&targets[b]).then(levels[a].cmp(&levels[b])));
        let mut pulled = vec![0; levels.len()];
        order.into_iter().enumerate().for_each(|(level, place)| pulled[place] = level);
        pulled
    }

    /// The spans of all groups, each per place in it.
    fn looseness(&self, levels: &[usize]) -> f64 {
        let span = |group: &Vec<usize>| {
            let levels = || group.iter().map(|&place| levels[place]);
            (levels().max().unwrap_or(0) - levels().min().unwrap_or(0)) as f64 / group.len() as f64
        };
        self.groups.iter().map(span).sum()
    }
}

/// Turns an order over if its tokens mostly flow down, since saturation works from the bottom up.
fn flow_upward(rules: &FiringRules, levels: Vec<usize>) -> Vec<usize> {
    let marked = || levels.iter().zip(rules.start()).filter(|(_, tokens)| **tokens > 0);
    let is_high =
        2 * marked().map(|(level, _)| level).sum::<usize>() < marked().count() * levels.len();
    if is_high { levels.iter().map(|level| levels.len() - 1 - level).collect() } else { levels }
}
