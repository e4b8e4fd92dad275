//! Markings packed into words, so that one subtraction tests all the places of a word.
//!
//! Each place has a field of bits with a spare bit above it. The spare bits of a marking are 0.
//! If they are set to 1 before a subtraction, a spare bit stays 1 where its field was large enough.
//! After an addition, a spare bit is 1 where its field overflowed.

use slackline_base::index::{IndexSlice, IndexVec};

use crate::{FiringRules, PlaceEffect, PlaceIndex, TransitionIndex};

#[derive(Clone, Copy, Debug)]
struct BitField {
    word: usize,
    shift: u32,
    bits: u32,
}

impl BitField {
    fn max(self) -> u64 {
        (1 << self.bits) - 1
    }
}

/// What a transition needs of one word, and does to it.
#[derive(Clone, Copy, Debug)]
struct Clause {
    word: usize,
    spare: u64,
    least: u64,
    /// With the spare bits set.
    most: u64,
    change: u64,
}

/// Where each place lies in a packed marking, and the transitions in those terms.
pub struct MarkingPacking {
    fields: IndexVec<PlaceIndex, BitField>,
    /// How many words a marking takes.
    pub words: usize,
    /// By word, its spare bits.
    spare: Vec<u64>,
    /// `None` for a transition that needs more tokens than a field can hold.
    clauses: IndexVec<TransitionIndex, Option<Box<[Clause]>>>,
}

impl MarkingPacking {
    /// The tightest packing that holds the first marking, and what any one firing adds to a place.
    pub fn new(rules: &FiringRules) -> Self {
        let mut most: IndexVec<PlaceIndex, i64> =
            rules.start().iter().map(|&tokens| tokens.into()).collect();
        for effect in rules.transitions().flat_map(|it| rules.effects(it)) {
            most[effect.place] = most[effect.place].max(effect.change);
        }
        Self::with_bits(rules, most.into_iter().map(|it| (it.max(1).ilog2() + 1).min(32)))
    }

    /// A packing with wider fields for the places that a firing overflows. `None` if 32 bits are too few.
    pub fn widened(
        &self,
        rules: &FiringRules,
        transition: TransitionIndex,
        marking: &[u64],
    ) -> Option<Self> {
        let mut bits: IndexVec<PlaceIndex, u32> =
            self.fields.iter().map(|field| field.bits).collect();
        for effect in rules.effects(transition) {
            let tokens = effect.apply(self.tokens(marking, effect.place))?;
            if u64::from(tokens) > self.fields[effect.place].max() {
                bits[effect.place] = (2 * bits[effect.place] + 1).min(32);
            }
        }
        Some(Self::with_bits(rules, bits))
    }

    fn with_bits(rules: &FiringRules, bits: impl IntoIterator<Item = u32>) -> Self {
        let (mut word, mut used) = (0, 0);
        let place = |bits: u32| {
            if used + bits >= u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += bits + 1;
            BitField { word, shift: used - bits - 1, bits }
        };
        let fields: IndexVec<PlaceIndex, BitField> = bits.into_iter().map(place).collect();
        let clauses = |transition: TransitionIndex| {
            let same_word =
                |a: &PlaceEffect, b: &PlaceEffect| fields[a.place].word == fields[b.place].word;
            rules.effects(transition).chunk_by(same_word).map(|it| clause(it, &fields)).collect()
        };
        let mut spare = vec![0; word + 1];
        fields.iter().for_each(|it| spare[it.word] |= 1 << (it.shift + it.bits));
        Self { spare, clauses: rules.transitions().map(clauses).collect(), words: word + 1, fields }
    }

    pub fn pack(&self, tokens: impl Iterator<Item = u32>, marking: &mut [u64]) {
        marking.fill(0);
        for (field, tokens) in self.fields.iter().zip(tokens) {
            marking[field.word] |= u64::from(tokens) << field.shift;
        }
    }

    pub fn unpack(&self, marking: &[u64]) -> impl Iterator<Item = u32> {
        self.fields.indices().map(|place| self.tokens(marking, place))
    }

    pub fn tokens(&self, marking: &[u64], place: PlaceIndex) -> u32 {
        let field = self.fields[place];
        (marking[field.word] >> field.shift & field.max()) as u32
    }

    /// Whether one marking has at least the tokens of another in every place.
    pub fn covers(&self, marking: &[u64], other: &[u64]) -> bool {
        let mut words = marking.iter().zip(other).zip(&self.spare);
        words.all(|((word, other), &spare)| ((word | spare) - other) & spare == spare)
    }

    /// The transitions that a marking enables, in order.
    pub fn enabled(&self, marking: &[u64]) -> impl Iterator<Item = TransitionIndex> {
        self.enabled_from(0, marking)
    }

    /// The enabled transitions, leaving out the `first` transitions of the net.
    pub fn enabled_from(
        &self,
        first: usize,
        marking: &[u64],
    ) -> impl Iterator<Item = TransitionIndex> {
        let holds = |it: &Clause| {
            let word = marking[it.word];
            ((word | it.spare) - it.least) & (it.most - word) & it.spare == it.spare
        };
        let transitions = (first..).map(TransitionIndex::new).zip(&self.clauses.raw[first..]);
        transitions
            .filter_map(move |(it, clauses)| clauses.as_ref()?.iter().all(holds).then_some(it))
    }

    /// Fires an enabled transition. Returns false, and spoils the marking, if a field overflows.
    pub fn fire(&self, transition: TransitionIndex, marking: &mut [u64]) -> bool {
        self.clauses[transition].iter().flatten().all(|it| {
            marking[it.word] = marking[it.word].wrapping_add(it.change);
            marking[it.word] & it.spare == 0
        })
    }
}

/// Joins the effects on one word, unless no marking that fits can meet them.
fn clause(effects: &[PlaceEffect], fields: &IndexSlice<PlaceIndex, [BitField]>) -> Option<Clause> {
    let word = fields[effects[0].place].word;
    let mut all = Clause { word, spare: 0, least: 0, most: u64::MAX, change: 0 };
    for effect in effects {
        let field = fields[effect.place];
        let least = u64::try_from(effect.least).ok().filter(|&it| it <= field.max())?;
        let most = u64::try_from(effect.most.unwrap_or(i64::MAX)).ok()?.min(field.max());
        let change = effect.change.min(field.max() as i64 + 1);
        all.spare |= 1 << (field.shift + field.bits);
        all.least |= least << field.shift;
        all.most -= (field.max() - most) << field.shift;
        all.change = all.change.wrapping_add((change as u64) << field.shift);
    }
    Some(all)
}
