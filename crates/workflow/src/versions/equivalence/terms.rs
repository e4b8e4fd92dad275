//! Sets of concept sequences, as expressions with sequence, choice, interleaving and repetition.
//!
//! Invariant: expressions that differ only in grouping, or in the order of choices and parallel
//! branches, are the same [`Term`].

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexSet;

use super::automaton::{Automaton, Letter, NEVER};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Then,
    Either,
    Beside,
    /// Its one part, any number of times.
    Repeat,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum TermShape {
    Concept(Letter),
    Group(Operator, Vec<Term>),
    /// What an automaton allows from one of its states.
    State(usize, usize),
}

#[derive(Debug, Default)]
pub struct Facts {
    pub shortest: usize,
    /// The letters that it may have, and those that it may begin with.
    pub letters: FixedBitSet,
    pub first: FixedBitSet,
    pub depth: usize,
}

#[derive(Debug)]
pub struct Terms {
    /// The shape and the facts of each term.
    shapes: IndexSet<TermShape, RandomState>,
    facts: Vec<Facts>,
    remainders: HashMap<(Term, Letter), Term>,
    automata: Vec<Automaton>,
    /// The work done so far, in about the time that it takes to copy one part.
    pub effort: usize,
}

impl Terms {
    /// No sequence at all.
    pub const NOTHING: Term = Term(0);
    /// The sequence of no concepts.
    pub const EMPTY: Term = Term(1);

    pub fn new() -> Self {
        let (shapes, facts, remainders, automata, effort) = Default::default();
        let mut terms = Self { shapes, facts, remainders, automata, effort };
        for operator in [Operator::Either, Operator::Then] {
            terms.intern(TermShape::Group(operator, Vec::new()));
        }
        terms
    }

    pub fn facts(&self, term: Term) -> &Facts {
        &self.facts[term.0 as usize]
    }

    fn shape(&self, term: Term) -> &TermShape {
        &self.shapes[term.0 as usize]
    }

    pub fn operator(&self, term: Term) -> Option<Operator> {
        if let TermShape::Group(operator, _) = self.shape(term) { Some(*operator) } else { None }
    }

    /// What an operator joins to make a term. That is the term alone if it is of another kind.
    pub fn parts<'a>(&'a self, operator: Operator, term: &'a Term) -> &'a [Term] {
        match self.shape(*term) {
            TermShape::Group(own, parts) if *own == operator => parts,
            _ => std::slice::from_ref(term),
        }
    }

    pub fn concept(&mut self, letter: Letter) -> Term {
        self.intern(TermShape::Concept(letter))
    }

    pub fn automaton(&mut self, automaton: Automaton) -> Term {
        self.automata.push(automaton);
        self.intern(TermShape::State(self.automata.len() - 1, 0))
    }

    pub fn group(&mut self, operator: Operator, parts: &[Term]) -> Term {
        let unit = if operator == Operator::Either { Self::NOTHING } else { Self::EMPTY };
        let flat = parts.iter().flat_map(|part| self.parts(operator, part));
        let mut parts: Vec<Term> = flat.copied().filter(|&part| part != unit).collect();
        if matches!(operator, Operator::Either | Operator::Beside) {
            parts.sort_unstable();
        }
        if operator == Operator::Either {
            parts.dedup();
        }
        self.effort += 8 + parts.len();
        match (operator, &parts[..]) {
            (_, []) | (Operator::Repeat, [Self::NOTHING]) => unit,
            _ if parts.contains(&Self::NOTHING) => Self::NOTHING,
            (_, &[only]) if operator != Operator::Repeat => only,
            _ => self.intern(TermShape::Group(operator, parts)),
        }
    }

    fn intern(&mut self, shape: TermShape) -> Term {
        let index = self.shapes.get_index_of(&shape).unwrap_or_else(|| {
            let facts = self.work_out(&shape);
            let size = if let TermShape::Group(_, parts) = &shape { parts.len() } else { 1 };
            self.effort += 32 + size * (1 + facts.letters.len() / 256);
            self.facts.push(facts);
            self.shapes.insert_full(shape).0
        });
        Term(index as u32)
    }

    fn work_out(&self, shape: &TermShape) -> Facts {
        let (operator, parts) = match *shape {
            TermShape::Group(operator, ref parts) => {
                (operator, parts.iter().map(|&it| self.facts(it)))
            }
            TermShape::State(automaton, state) => {
                let automaton = &self.automata[automaton];
                let first = automaton.moves(state).into_iter().map(|(letter, _)| letter).collect();
                let (shortest, letters) = (automaton.shortest(state), automaton.letters.clone());
                return Facts { shortest, letters, first, depth: 0 };
            }
            TermShape::Concept(letter) => {
                let letters = FixedBitSet::from_iter([letter]);
                return Facts { shortest: 1, first: letters.clone(), letters, depth: 0 };
            }
        };
        let lengths = parts.clone().map(|part| part.shortest);
        let shortest = match operator {
            Operator::Then | Operator::Beside => lengths.sum(),
            Operator::Either => lengths.min().unwrap_or(NEVER),
            Operator::Repeat => 0,
        };
        let (mut facts, mut may_be_first) = (Facts { shortest, ..Facts::default() }, true);
        for part in parts {
            facts.letters.union_with(&part.letters);
            facts.depth = facts.depth.max(part.depth + 1);
            if may_be_first {
                facts.first.union_with(&part.first);
            }
            may_be_first &= operator != Operator::Then || part.shortest == 0;
        }
        facts
    }

    /// What may follow a letter: the term's Brzozowski derivative.
    pub fn after(&mut self, term: Term, letter: Letter) -> Term {
        if !self.facts(term).first.contains(letter) {
            return Self::NOTHING;
        } else if let Some(&known) = self.remainders.get(&(term, letter)) {
            return known;
        }
        let ways: Vec<Term> = match self.shape(term).clone() {
            TermShape::Concept(_) => return Self::EMPTY,
            TermShape::State(automaton, state) => {
                let moves = self.automata[automaton].moves(state);
                self.effort += 8 * moves.len();
                let taken = moves.into_iter().filter(|it| it.0 == letter);
                taken.map(|(_, to)| self.intern(TermShape::State(automaton, to))).collect()
            }
            TermShape::Group(operator, parts) => {
                let needed = |&part: &Term| self.facts(part).shortest > 0;
                let last = parts.iter().position(needed).filter(|_| operator == Operator::Then);
                (0..last.map_or(parts.len(), |last| last + 1))
                    .filter_map(|index| self.after_part(operator, &parts, index, letter))
                    .collect()
            }
        };
        let remainder = self.group(Operator::Either, &ways);
        self.remainders.insert((term, letter), remainder);
        remainder
    }

    /// What is left of a group when one of its parts takes a letter, if it can.
    fn after_part(
        &mut self,
        operator: Operator,
        parts: &[Term],
        index: usize,
        letter: Letter,
    ) -> Option<Term> {
        let rest = self.after(parts[index], letter);
        if rest == Self::NOTHING {
            return None;
        }
        let (before, later) = (&parts[..index], &parts[index + 1..]);
        Some(match operator {
            Operator::Either => rest,
            Operator::Then => self.group(operator, &[&[rest], later].concat()),
            Operator::Beside => self.group(operator, &[before, &[rest], later].concat()),
            Operator::Repeat => {
                let again = self.group(operator, parts);
                self.group(Operator::Then, &[rest, again])
            }
        })
    }

    /// Adds one of a term's shortest sequences to `word`.
    pub fn spell(&self, term: Term, word: &mut Vec<Letter>) {
        match self.shape(term) {
            TermShape::Concept(letter) => word.push(*letter),
            TermShape::State(automaton, state) => self.automata[*automaton].spell(*state, word),
            TermShape::Group(Operator::Repeat, _) => {}
            TermShape::Group(Operator::Either, parts) => {
                if let Some(&part) = parts.iter().min_by_key(|&&it| self.facts(it).shortest) {
                    self.spell(part, word);
                }
            }
            TermShape::Group(_, parts) => parts.iter().for_each(|&part| self.spell(part, word)),
        }
    }
}
