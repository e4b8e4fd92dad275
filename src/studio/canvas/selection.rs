//! What is selected, by id, so that it outlives edits.

use std::collections::HashSet;

use indexmap::IndexSet;
use slackline_base::items::Id;
use slackline_view::diagram::Diagram;

/// One figure or connector.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Figure(Id),
    Connector(Id),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub figures: IndexSet<Id>,
    pub connectors: IndexSet<Id>,
}

impl From<Target> for Selection {
    fn from(target: Target) -> Self {
        let mut selection = Self::default();
        selection.toggle(target);
        selection
    }
}

impl FromIterator<Id> for Selection {
    fn from_iter<I: IntoIterator<Item = Id>>(figures: I) -> Self {
        Self { figures: figures.into_iter().collect(), ..Self::default() }
    }
}

impl Selection {
    pub fn is_empty(&self) -> bool {
        self.figures.is_empty() && self.connectors.is_empty()
    }

    pub fn contains(&self, target: &Target) -> bool {
        match target {
            Target::Figure(id) => self.figures.contains(id),
            Target::Connector(id) => self.connectors.contains(id),
        }
    }

    pub fn toggle(&mut self, target: Target) {
        let (set, id) = match target {
            Target::Figure(id) => (&mut self.figures, id),
            Target::Connector(id) => (&mut self.connectors, id),
        };
        if !set.shift_remove(&id) {
            set.insert(id);
        }
    }

    /// Deselects whatever is not in a diagram.
    pub fn keep_drawn(&mut self, diagram: &Diagram) {
        let figures =
            diagram.figures.iter().map(|it| &it.id).filter(|&id| self.figures.contains(id));
        let connectors = diagram.connectors.iter().map(|it| &it.id);
        let drawn: HashSet<&Id> =
            figures.chain(connectors.filter(|&id| self.connectors.contains(id))).collect();
        self.figures.retain(|id| drawn.contains(id));
        self.connectors.retain(|id| drawn.contains(id));
    }

    /// What is selected, if it is one thing.
    pub fn only(&self) -> Option<Target> {
        let figure = self.only_figure().cloned().map(Target::Figure);
        figure.or(self.only_connector().cloned().map(Target::Connector))
    }

    pub fn only_figure(&self) -> Option<&Id> {
        self.figures.first().filter(|_| self.figures.len() == 1 && self.connectors.is_empty())
    }

    pub fn only_connector(&self) -> Option<&Id> {
        self.connectors.first().filter(|_| self.connectors.len() == 1 && self.figures.is_empty())
    }
}
