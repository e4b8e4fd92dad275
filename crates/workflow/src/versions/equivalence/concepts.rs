//! Numbers the concepts of two versions. Letter case and spacing do not tell concepts apart.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use petgraph::unionfind::UnionFind;
use slackline_base::conditions::Word;

use super::automaton::Letter;

pub struct Concepts {
    /// Maps each concept that is declared the same as others to the one that leads their group.
    leaders: HashMap<Word, Word>,
    /// Maps the leader of each group to the first name under which the group was met.
    met: IndexMap<Word, Word>,
}

fn tidy(concept: &str) -> Word {
    concept.split_whitespace().collect::<Vec<_>>().join(" ").into()
}

impl Concepts {
    /// Groups that share a concept are one group.
    pub fn new(same: &[Vec<Word>]) -> Self {
        let words: IndexSet<Word> = same.iter().flatten().map(|it| tidy(it.as_str())).collect();
        let mut groups = UnionFind::<usize>::new(words.len());
        for pair in same.iter().flat_map(|group| group.windows(2)) {
            if let [Some(a), Some(b)] =
                [0, 1].map(|it| words.get_index_of(&tidy(pair[it].as_str())))
            {
                groups.union(a, b);
            }
        }
        let leaders = words
            .iter()
            .cloned()
            .zip(groups.into_labeling().into_iter().map(|it| words[it].clone()));
        Self { leaders: leaders.collect(), met: IndexMap::new() }
    }

    fn leader(&self, concept: &Word) -> Word {
        self.leaders.get(concept).unwrap_or(concept).clone()
    }

    /// The name that a concept shares with all those that are declared the same.
    pub fn spell(&mut self, concept: &str) -> String {
        let concept = tidy(concept);
        self.met.entry(self.leader(&concept)).or_insert(concept).to_string()
    }

    pub fn letter(&self, concept: &str) -> Option<Letter> {
        self.met.get_index_of(&self.leader(&concept.into()))
    }

    pub fn name(&self, letter: Letter) -> String {
        self.met[letter].to_string()
    }

    pub fn len(&self) -> usize {
        self.met.len()
    }
}
