//! Finds a shortest sequence that only one of two terms allows.
//!
//! Where both are built by one operator, such a sequence must take, in one pair of parts, a way that
//! the other side lacks. So the best of the pairs' own examples, padded with the shortest ways
//! through the other parts, is as short as any, and it only remains to try it on the whole. That
//! never lists the orders of a parallel block. Whatever is left goes to a best-first search.

use std::{cmp::Reverse, collections::BinaryHeap};

use foldhash::{HashMap, HashSet};

use super::{
    align::align,
    automaton::{Letter, NEVER},
    terms::{Operator, Term, Terms},
};

/// The effort after which searching stops. It takes some tens of milliseconds.
const SEARCH_EFFORT: usize = 4_000_000;
/// The effort after which examples are no longer tried on the whole.
const MAX_EFFORT: usize = 4 * SEARCH_EFFORT;

/// A sequence, and which of two terms alone allows it.
#[derive(Clone, Debug)]
pub struct Witness {
    pub side: usize,
    pub word: Vec<Letter>,
}

pub struct TermComparison<'a> {
    terms: &'a mut Terms,
    known: HashMap<[Term; 2], Option<Witness>>,
    /// Whether the limit was hit, so that a sequence may have been missed, or a shorter one.
    pub gave_up: bool,
}

/// A pair of remainders that the search has reached.
struct Visit {
    both: [Term; 2],
    /// The visit before it, and the letter between.
    came_by: Option<(usize, Letter)>,
}

impl<'a> TermComparison<'a> {
    pub fn new(terms: &'a mut Terms) -> Self {
        terms.effort = 0;
        Self { terms, known: HashMap::default(), gave_up: false }
    }

    pub fn difference(&mut self, both: [Term; 2]) -> Option<Witness> {
        if both[0] == both[1] {
            return None;
        } else if let Some(known) = self.known.get(&both) {
            return known.clone();
        }
        let found = self.work_out(both);
        self.known.insert(both, found.clone());
        found
    }

    fn work_out(&mut self, both: [Term; 2]) -> Option<Witness> {
        if let Some(witness) = self.by_length(both, Vec::new()) {
            return Some(witness);
        } else if let Some((operator, pairs)) = align(self.terms, both) {
            let witness = self.among(operator, &pairs)?;
            if self.refuses(both[1 - witness.side], &witness.word) {
                return Some(witness);
            }
        }
        self.search(both)
    }

    /// If one term has a shorter way to its end than the other, returns `word` followed by that way.
    fn by_length(&self, both: [Term; 2], mut word: Vec<Letter>) -> Option<Witness> {
        let [old, new] = self.lengths(both);
        if old == new {
            return None;
        }
        let side = usize::from(new < old);
        self.terms.spell(both[side], &mut word);
        Some(Witness { side, word })
    }

    fn lengths(&self, both: [Term; 2]) -> [usize; 2] {
        both.map(|term| self.terms.facts(term).shortest)
    }

    /// The shortest sequence of the whole that has a difference of one pair in it.
    fn among(&mut self, operator: Operator, pairs: &[[Term; 2]]) -> Option<Witness> {
        let is_padded = matches!(operator, Operator::Then | Operator::Beside);
        let found: Vec<(usize, Witness)> = (pairs.iter().enumerate())
            .filter_map(|(index, &pair)| Some((index, self.difference(pair)?)))
            .collect();
        // Both sides have the same shortest length, so what a pair adds to that decides.
        let (index, Witness { side, word: own }) =
            found.into_iter().min_by_key(|(index, it)| {
                it.word.len() - if is_padded { self.lengths(pairs[*index])[it.side] } else { 0 }
            })?;
        let mut word = Vec::new();
        for (other, pair) in pairs.iter().enumerate() {
            if other == index {
                word.extend(&own);
            } else if is_padded {
                self.terms.spell(pair[side], &mut word);
            }
        }
        Some(Witness { side, word })
    }

    /// Whether a term is known not to allow a sequence.
    fn refuses(&mut self, mut term: Term, word: &[Letter]) -> bool {
        if word.iter().any(|&letter| !self.terms.facts(term).letters.contains(letter)) {
            return true;
        }
        for &letter in word {
            if self.terms.effort > MAX_EFFORT {
                return false;
            }
            term = self.terms.after(term, letter);
        }
        self.terms.facts(term).shortest > 0
    }

    /// A* over the pairs of remainders, for one whose shortest ways to the end differ in length.
    fn search(&mut self, both: [Term; 2]) -> Option<Witness> {
        let mut visits = vec![Visit { both, came_by: None }];
        let mut open = BinaryHeap::from([(Reverse(0), false, 0, 0)]);
        let mut seen = HashSet::default();
        let mut cut_short = false;
        while let Some((_, differs, depth, index)) = open.pop() {
            let both = visits[index].both;
            if differs {
                let steps = std::iter::successors(visits[index].came_by, |it| visits[it.0].came_by);
                let mut word: Vec<Letter> = steps.map(|(_, letter)| letter).collect();
                word.reverse();
                return self.by_length(both, word);
            } else if cut_short || !seen.insert(both) {
                continue;
            }
            let [old, new] = both.map(|term| &self.terms.facts(term).first);
            for letter in old.union(new).collect::<Vec<_>>() {
                if self.terms.effort > SEARCH_EFFORT {
                    (cut_short, self.gave_up) = (true, true);
                    break;
                }
                self.terms.effort += 16;
                let both = both.map(|term| self.terms.after(term, letter));
                let [old, new] = self.lengths(both);
                if both[0] != both[1] && old.min(new) < NEVER {
                    let length = depth + 1 + old.min(new);
                    open.push((Reverse(length), old != new, depth + 1, visits.len()));
                    visits.push(Visit { both, came_by: Some((index, letter)) });
                }
            }
        }
        None
    }
}
