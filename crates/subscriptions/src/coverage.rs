//! Finds the events that no filter matches, and those for which two filters tie.
//!
//! Invariant: every example that it gives lies in the domain and shows what it is said to show.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use slackline_base::conditions::{Condition, Event, Filter, Range, Unit, Value, Word};

/// The most kinds of event that are told apart.
const MAX_KINDS: usize = 50_000;

/// What a list of filters does with all possible events.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    /// An event that none matches.
    pub gap: Option<Event>,
    /// Pairs of positions that are equally specific and the best for an event. The first wins.
    pub ties: Vec<([usize; 2], Event)>,
    /// The positions of those that are the best for no event.
    pub never_first: Vec<usize>,
}

impl Coverage {
    /// Tries every kind of event, unless there are over 50,000.
    ///
    /// `domain` says what an attribute can be: a value that meets any of the conditions it returns.
    /// [`Condition::Any`] allows every value and a missing one. An empty list allows only a missing one.
    pub fn of(filters: &[&Filter], domain: impl Fn(&Word) -> Vec<Condition>) -> Option<Self> {
        let ranks: Vec<_> = filters.iter().map(|filter| filter.specificity()).collect();
        let (mut gap, mut ties, mut wins) = (None, IndexMap::new(), vec![false; filters.len()]);
        for (matching, example) in kinds(filters, domain)? {
            let Some(best) = matching.ones().min_by_key(|&it| ranks[it]) else {
                gap = Some(example);
                continue;
            };
            wins[best] = true;
            for rival in matching.ones().filter(|&it| it != best && ranks[it] == ranks[best]) {
                ties.entry([best, rival]).or_insert_with(|| example.clone());
            }
        }
        ties.sort_keys();
        let never_first = (0..filters.len()).filter(|&it| !wins[it]).collect();
        Some(Self { gap, ties: ties.into_iter().collect(), never_first })
    }
}

/// Each set of filters that some event matches exactly, with such an event.
fn kinds(
    filters: &[&Filter],
    domain: impl Fn(&Word) -> Vec<Condition>,
) -> Option<IndexMap<FixedBitSet, Event>> {
    let names: indexmap::IndexSet<&Word> =
        filters.iter().flat_map(|filter| filter.iter().map(|(name, _)| name)).collect();
    let mut kinds = IndexMap::from([((0..filters.len()).collect(), Event::default())]);
    for name in names {
        let asked: Vec<&Condition> =
            filters.iter().map(|filter| filter.get(name).unwrap_or(&Condition::Any)).collect();
        let mut finer = IndexMap::<FixedBitSet, Event>::new();
        for value in representatives(&asked, &domain(name)) {
            let accepts = |&it: &usize| asked[it].accepts(value.as_ref());
            for (matching, example) in &kinds {
                let mut still = FixedBitSet::with_capacity(filters.len());
                still.extend(FixedBitSet::ones(matching).filter(accepts));
                finer.entry(still).or_insert_with(|| {
                    let mut example = example.clone();
                    example.set(name.clone(), value.clone());
                    example
                });
            }
            if finer.len() > MAX_KINDS {
                return None;
            }
        }
        kinds = finer;
    }
    Some(kinds)
}

/// One value from each part of the domain in which all values meet the same conditions.
fn representatives(asked: &[&Condition], domain: &[Condition]) -> Vec<Option<Value>> {
    let conditions = || asked.iter().copied().chain(domain);
    let ranges: Vec<Range> = conditions().filter_map(Condition::range).collect();
    let unit = ranges.first().map_or(Unit::Plain, Range::unit);
    let mut ends: Vec<f64> =
        ranges.iter().flat_map(Range::ends).filter(|it| it.is_finite()).collect();
    ends.sort_by(f64::total_cmp);
    ends.dedup();
    let between = ends.windows(2).map(|pair| pair[0].midpoint(pair[1]));
    let below = ends.first().map(|least| (least - 1.0).min(least.next_down()));
    let above = ends.last().map(|greatest| (greatest + 1.0).max(greatest.next_up()));
    let numbers = ends.iter().copied().chain(between).chain(above).chain(below);
    let words = conditions().filter_map(|condition| match condition {
        Condition::Is(text @ Value::Text(_)) => Some(text.clone()),
        _ => None,
    });
    let values = numbers.map(|number| Value::Number(number, unit)).chain(words).map(Some);
    let is_possible = |value: &Option<Value>| domain.iter().any(|it| it.accepts(value.as_ref()));
    let possible: Vec<_> = values.chain([None]).filter(is_possible).collect();
    if possible.is_empty() { vec![None] } else { possible }
}
