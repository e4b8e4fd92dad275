//! The firing rule: what each transition needs, and what it does.

use slackline_base::index::{IndexVec, index_vec};

use crate::{ArcKind, Marking, Net, PlaceIndex, TransitionIndex};

/// What the searches and the token game need of a net: its first marking and its effects.
#[derive(Clone, Debug, Default)]
pub struct FiringRules {
    start: IndexVec<PlaceIndex, u32>,
    /// The effects of each transition are in the order of their places.
    effects: IndexVec<TransitionIndex, Vec<PlaceEffect>>,
}

/// All that the arcs and the capacity say about one transition and one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlaceEffect {
    /// The place.
    pub place: PlaceIndex,
    /// The fewest tokens with which the transition can fire.
    pub least: i64,
    /// The most, if there is a limit.
    pub most: Option<i64>,
    /// How many more there are afterwards.
    pub change: i64,
}

impl PlaceEffect {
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

impl FiringRules {
    /// The rules of a net. Normal arcs between the same two nodes add up.
    pub fn of(net: &Net) -> Self {
        let mut arcs: Vec<_> = net.arcs.iter().filter_map(|it| Some((net.ends(it)?, it))).collect();
        arcs.sort_by_key(|&(ends, _)| ends);
        let mut effects = index_vec![Vec::new(); net.transitions.len()];
        for bundle in arcs.chunk_by(|a, b| a.0 == b.0) {
            let (place, transition) = bundle[0].0;
            let weights = |kind: ArcKind, leaves_place: bool| {
                (bundle.iter().map(|(_, arc)| arc))
                    .filter(move |arc| arc.kind == kind)
                    .filter(move |arc| (arc.from == net.place(place).id) == leaves_place)
                    .map(|arc| i64::from(arc.weight))
            };
            let taken: i64 = weights(ArcKind::Normal, true).sum();
            let change = weights(ArcKind::Normal, false).sum::<i64>() - taken;
            let room = net.place(place).capacity.map(|capacity| i64::from(capacity) - change);
            let limits = weights(ArcKind::Inhibitor, true).map(|weight| weight - 1);
            effects[transition].push(PlaceEffect {
                place,
                least: weights(ArcKind::Read, true).fold(taken, i64::max),
                most: limits.chain(room.filter(|_| change > 0)).min(),
                change,
            });
        }
        Self { start: net.places.iter().map(|place| place.tokens).collect(), effects }
    }

    /// Adds a transition that fires only in `marking` and changes nothing, so that is no deadlock.
    pub(crate) fn idling_at(mut self, marking: &Marking) -> Self {
        let exactly = |(place, &tokens): (PlaceIndex, &u32)| PlaceEffect {
            place,
            least: tokens.into(),
            most: Some(tokens.into()),
            change: 0,
        };
        self.effects.push(marking.iter_enumerated().map(exactly).collect());
        self
    }

    /// The first marking.
    pub fn start(&self) -> &Marking {
        &self.start
    }

    /// All transitions, in order.
    pub fn transitions(&self) -> impl ExactSizeIterator<Item = TransitionIndex> + use<> {
        (0..self.effects.len()).map(TransitionIndex::new)
    }

    /// What a transition needs of each place that it touches, and does to it.
    pub fn effects(&self, transition: TransitionIndex) -> &[PlaceEffect] {
        &self.effects[transition]
    }

    /// What keeps a transition from firing.
    pub(crate) fn obstacles(
        &self,
        transition: TransitionIndex,
        marking: &Marking,
    ) -> impl Iterator<Item = &PlaceEffect> {
        self.effects[transition].iter().filter(|effect| !effect.allows(marking[effect.place]))
    }

    /// The transitions that can fire.
    pub fn enabled(&self, marking: &Marking) -> impl Iterator<Item = TransitionIndex> {
        self.transitions()
            .filter(|&transition| self.obstacles(transition, marking).next().is_none())
    }

    /// Fires a transition, and returns whether it could. No place holds more than `u32::MAX`.
    pub fn fire(&self, transition: TransitionIndex, marking: &mut Marking) -> bool {
        apply(self.effects[transition].iter().copied(), marking)
    }

    /// Takes a firing back, and returns whether it can have been the last.
    pub(super) fn unfire(&self, transition: TransitionIndex, marking: &mut Marking) -> bool {
        apply(self.effects[transition].iter().map(|effect| effect.reversed()), marking)
    }

    /// The marking after a run from the start, if each of its transitions can fire in turn.
    pub fn after(&self, run: &[TransitionIndex]) -> Option<IndexVec<PlaceIndex, u32>> {
        let mut marking = self.start.clone();
        run.iter().all(|&transition| self.fire(transition, &mut marking)).then_some(marking)
    }
}

/// Applies all the effects or none.
pub(super) fn apply(
    effects: impl Iterator<Item = PlaceEffect> + Clone,
    marking: &mut Marking,
) -> bool {
    let fits =
        |it: PlaceEffect| it.allows(marking[it.place]) && it.apply(marking[it.place]).is_some();
    if !effects.clone().all(fits) {
        return false;
    }
    for effect in effects {
        marking[effect.place] = marking[effect.place].wrapping_add(effect.change as u32);
    }
    true
}
