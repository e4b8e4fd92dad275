//! The firing rule: what each transition needs, and what it does.
//!
//! Places and transitions are numbered by their position in the net, and a marking is the tokens
//! in each place.

use super::{ArcKind, Net};

/// A net without its names and positions.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    start: Vec<u32>,
    /// By transition, in the order of their places.
    effects: Vec<Vec<Effect>>,
}

/// All that the arcs and the capacity say about one transition and one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    /// The place.
    pub place: usize,
    /// The fewest tokens with which the transition can fire.
    pub least: i64,
    /// The most, if there is a limit.
    pub most: Option<i64>,
    /// How many more there are afterwards.
    pub change: i64,
}

impl Effect {
    /// Whether the place lets the transition fire when it has these tokens.
    pub fn allows(&self, tokens: u32) -> bool {
        (self.least..=self.most.unwrap_or(i64::MAX)).contains(&tokens.into())
    }

    /// The tokens after a firing, unless they are too many to count.
    pub(super) fn apply(&self, tokens: u32) -> Option<u32> {
        (i64::from(tokens) + self.change).try_into().ok()
    }

    /// The effect of taking a firing back.
    pub(super) fn reversed(self) -> Self {
        let Self { place, least, most, change } = self;
        Self { place, least: least + change, most: most.map(|it| it + change), change: -change }
    }
}

impl Rules {
    /// The rules of a net. Normal arcs between the same two nodes add up.
    pub fn of(net: &Net) -> Self {
        let mut arcs: Vec<_> = net.arcs.iter().filter_map(|it| Some((net.ends(it)?, it))).collect();
        arcs.sort_by_key(|&(ends, _)| ends);
        let mut effects = vec![Vec::new(); net.transitions.len()];
        for bundle in arcs.chunk_by(|a, b| a.0 == b.0) {
            let (place, transition) = bundle[0].0;
            let weights = |kind: ArcKind, leaves_place: bool| {
                (bundle.iter().map(|(_, arc)| arc))
                    .filter(move |arc| arc.kind == kind)
                    .filter(move |arc| (arc.from == net.places[place].id) == leaves_place)
                    .map(|arc| i64::from(arc.weight))
            };
            let taken: i64 = weights(ArcKind::Normal, true).sum();
            let change = weights(ArcKind::Normal, false).sum::<i64>() - taken;
            let room = net.places[place].capacity.map(|capacity| i64::from(capacity) - change);
            let limits = weights(ArcKind::Inhibitor, true).map(|weight| weight - 1);
            effects[transition].push(Effect {
                place,
                least: weights(ArcKind::Read, true).fold(taken, i64::max),
                most: limits.chain(room.filter(|_| change > 0)).min(),
                change,
            });
        }
        Self { start: net.places.iter().map(|place| place.tokens).collect(), effects }
    }

    /// These rules with one more transition, which only keeps a marking from being a deadlock.
    pub(crate) fn idling_at(mut self, marking: &[u32]) -> Self {
        let exactly = |(place, &tokens): (usize, &u32)| Effect {
            place,
            least: tokens.into(),
            most: Some(tokens.into()),
            change: 0,
        };
        self.effects.push(marking.iter().enumerate().map(exactly).collect());
        self
    }

    /// The first marking.
    pub fn start(&self) -> &[u32] {
        &self.start
    }

    /// The numbers of all transitions.
    pub fn transitions(&self) -> std::ops::Range<usize> {
        0..self.effects.len()
    }

    /// What a transition needs of each place that it touches, and does to it.
    pub fn effects(&self, transition: usize) -> &[Effect] {
        &self.effects[transition]
    }

    /// What keeps a transition from firing.
    pub fn obstacles(&self, transition: usize, marking: &[u32]) -> impl Iterator<Item = &Effect> {
        self.effects[transition].iter().filter(|effect| !effect.allows(marking[effect.place]))
    }

    /// Whether a transition can fire.
    pub fn is_enabled(&self, transition: usize, marking: &[u32]) -> bool {
        self.obstacles(transition, marking).next().is_none()
    }

    /// The transitions that can fire.
    pub fn enabled(&self, marking: &[u32]) -> impl Iterator<Item = usize> {
        self.transitions().filter(|&transition| self.is_enabled(transition, marking))
    }

    /// Fires a transition, and returns whether it could. No place holds more than `u32::MAX`.
    pub fn fire(&self, transition: usize, marking: &mut [u32]) -> bool {
        apply(self.effects[transition].iter().copied(), marking)
    }

    /// Takes a firing back, and returns whether it can have been the last.
    pub(super) fn unfire(&self, transition: usize, marking: &mut [u32]) -> bool {
        apply(self.effects[transition].iter().map(|effect| effect.reversed()), marking)
    }

    /// The marking after a run from the start, if each of its transitions can fire in turn.
    pub fn after(&self, run: &[usize]) -> Option<Vec<u32>> {
        let mut marking = self.start.clone();
        run.iter().all(|&transition| self.fire(transition, &mut marking)).then_some(marking)
    }
}

/// Applies all the effects or none.
pub(super) fn apply(effects: impl Iterator<Item = Effect> + Clone, marking: &mut [u32]) -> bool {
    let fits = |it: Effect| it.allows(marking[it.place]) && it.apply(marking[it.place]).is_some();
    let is_possible = effects.clone().all(fits);
    for effect in effects.filter(|_| is_possible) {
        marking[effect.place] = marking[effect.place].wrapping_add(effect.change as u32);
    }
    is_possible
}
