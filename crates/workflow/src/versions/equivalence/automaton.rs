//! The sequences of a workflow that does not nest, as the graph of the states that a case can be in.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

/// The number of a concept.
pub type Letter = usize;

/// The length of the shortest sequence where there is no sequence.
pub const NEVER: usize = u32::MAX as usize;

/// A step to a state. One without a letter is silent.
pub type AutomatonEdge = (Option<Letter>, usize);

/// A case begins in state 0.
#[derive(Debug)]
pub struct Automaton {
    edges: Vec<Vec<AutomatonEdge>>,
    pub letters: FixedBitSet,
    /// For each state, the fewest letters to an end, and the first step of that way.
    ways_out: Vec<(usize, Option<AutomatonEdge>)>,
}

impl Automaton {
    /// From the edges out of each state, and the states in which a case is done.
    pub fn new(edges: Vec<Vec<AutomatonEdge>>, ends: impl IntoIterator<Item = usize>) -> Self {
        let mut into = vec![Vec::new(); edges.len()];
        for (from, edges) in edges.iter().enumerate() {
            edges.iter().for_each(|&(letter, to)| into[to].push((letter, from)));
        }
        let mut ways_out = vec![(NEVER, None); edges.len()];
        let mut open: VecDeque<_> = ends.into_iter().map(|end| (end, 0, None)).collect();
        while let Some((state, length, step)) = open.pop_front() {
            if ways_out[state].0 != NEVER {
                continue;
            }
            ways_out[state] = (length, step);
            for &(letter, from) in &into[state] {
                match letter {
                    None => open.push_front((from, length, Some((letter, state)))),
                    Some(_) => open.push_back((from, length + 1, Some((letter, state)))),
                }
            }
        }
        let letters = edges.iter().flatten().filter_map(|edge| edge.0).collect();
        Self { edges, letters, ways_out }
    }

    /// Each letter that can come next, after any silent steps, with a state from which cases end.
    pub fn moves(&self, state: usize) -> Vec<(Letter, usize)> {
        let (mut near, mut next, mut moves) = (IndexSet::from([state]), 0, Vec::new());
        while let Some(&state) = near.get_index(next) {
            for &(letter, to) in self.edges[state].iter().filter(|it| self.ways_out[it.1].0 < NEVER)
            {
                match letter {
                    Some(letter) => moves.push((letter, to)),
                    None => _ = near.insert(to),
                }
            }
            next += 1;
        }
        moves
    }

    /// The length of the shortest sequence from a state.
    pub fn shortest(&self, state: usize) -> usize {
        self.ways_out[state].0
    }

    /// Adds one of the shortest sequences from a state to `word`.
    pub fn spell(&self, state: usize, word: &mut Vec<Letter>) {
        let steps = std::iter::successors(self.ways_out[state].1, |step| self.ways_out[step.1].1);
        word.extend(steps.filter_map(|(letter, _)| letter));
    }
}
