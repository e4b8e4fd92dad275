//! Everything that the calls of one run may bind, committed to a store at the times it appears.
//!
//! The store keeps two kinds of history. Each definition has a history of [`VariantList`]s, and each
//! variant has a history of [`Body`]s.

use indexmap::{IndexMap, IndexSet};
use slackline_base::{
    conditions::{Filter, Point, Value, Vocabulary},
    index::IndexVec,
    items::Id,
};
use slackline_subscriptions::Matcher;

use super::{
    protocol::{
        Definition,
        Relation::{Different, Equivalent},
        Store,
    },
    repository::{Commit, Version},
};
use crate::model::Workflow;

slackline_base::index!(
    /// The position of a [`Body`] in its catalog.
    pub BodyIndex
);

/// One version of a variant.
#[derive(Debug)]
pub struct Body {
    pub workflow: Workflow,
    /// Its number in the variant's history, where versions are told apart.
    pub number: Option<usize>,
    /// How many versions of its variant the catalog has before it.
    pub rivals_before: usize,
    /// Its position among the bodies of its definition.
    pub way: usize,
    /// Its name, as conditions on its definition see it.
    pub point: Point,
    /// Whether it comes with a commit, and is not there from the start.
    pub is_scheduled: bool,
}

/// The variants of a definition at some time.
#[derive(Debug)]
pub struct VariantList {
    pub definition: usize,
    pub variants: Vec<Definition>,
    /// The name and condition of each.
    pub terms: Vec<(String, Filter)>,
    pub matcher: Matcher,
}

#[derive(Debug, Default)]
pub struct Catalog {
    /// The bodies that each definition may bind. A definition's position is its key in the store.
    definitions: IndexMap<Id, Vec<BodyIndex>>,
    /// The definition and id of each variant. Their keys in the store follow those of the definitions.
    variants: IndexSet<(usize, Id)>,
    pub bodies: IndexVec<BodyIndex, Body>,
    pub lists: Vec<VariantList>,
    /// Its revisions hold positions: in `lists` for a definition, and in `bodies` for a variant.
    pub store: Store<usize>,
    /// When each commit happens, in seconds.
    pub times: Vec<f64>,
    pub vocabulary: Vocabulary,
    /// For each definition, the column of a case's row that holds the variant that was chosen last.
    pub columns: Vec<usize>,
}

impl Body {
    pub fn name(&self) -> String {
        let name = self.workflow.own_name();
        self.number.map_or_else(|| name.clone(), |number| format!("{name} v{number}"))
    }

    pub fn condition(&self) -> Filter {
        self.workflow.variant.as_ref().map(|it| it.when.clone()).unwrap_or_default()
    }
}

impl Catalog {
    /// Starts from the `current` variants of some definitions, and adds commits with their times.
    /// `number` is asked for the number of each version, in order.
    pub fn new<'a>(
        definitions: impl IntoIterator<Item = &'a Id>,
        mut current: IndexMap<&'a Id, &'a Workflow>,
        commits: &[(f64, &'a Commit)],
        mut number: impl FnMut(&'a Id) -> Option<usize>,
    ) -> Self {
        let definitions = definitions.into_iter().map(|id| (id.clone(), Vec::new())).collect();
        let mut catalog = Self { definitions, ..Self::default() };
        let names = catalog.definitions.keys();
        catalog.columns = names.map(|id| catalog.vocabulary.column(&id.as_str().into())).collect();
        let mut first: Vec<_> =
            current.iter().filter_map(|(&id, it)| catalog.add_body(it, number(id))).collect();
        first.extend(catalog.add_lists(&current));
        let store: Store<usize> = first.into_iter().collect();
        for &(time, commit) in commits {
            catalog.times.push(time);
            commit.apply_to(&mut current);
            let mut writes = Vec::new();
            for Version { equivalent, workflow } in &commit.versions {
                let relation = equivalent.as_ref().map_or(Different, |_| Equivalent);
                writes.extend(catalog.add_body(workflow, number(&workflow.id)).zip(Some(relation)));
            }
            writes.extend(catalog.add_lists(&current).into_iter().map(|it| (it, Different)));
            let mut change = store.change();
            let committed = (writes.into_iter())
                .try_for_each(|((key, content), relation)| change.write(key, content, relation))
                .and_then(|()| change.commit());
            debug_assert!(committed.is_ok(), "a lone writer meets no deadlock");
        }
        Self { store, ..catalog }
    }

    pub fn number(&self, definition: &Id) -> Option<usize> {
        self.definitions.get_index_of(definition)
    }

    pub fn name(&self, definition: usize) -> Id {
        self.definitions().nth(definition).cloned().unwrap_or_default()
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Id> {
        self.definitions.keys()
    }

    /// The bodies that a call of a definition may bind, each with its position among all.
    pub fn bodies_of(&self, definition: usize) -> impl Iterator<Item = (BodyIndex, &Body)> {
        self.definitions[definition].iter().map(|&body| (body, &self.bodies[body]))
    }

    /// Whether each call has just one body to bind, which suits every case.
    pub fn leaves_no_choice(&self) -> bool {
        self.bodies.iter().all(|body| body.way == 0 && body.condition().is_empty())
    }

    /// What to call a definition of the store, within a sentence.
    pub fn describe(&self, key: Definition) -> String {
        if let Some((definition, _)) = self.definitions.get_index(key) {
            return format!("the list of variants of \"{definition}\"");
        }
        let body = self.store.now().current(key).map(|it| &self.bodies[BodyIndex::new(it.content)]);
        format!("\"{}\"", body.map(|it| it.workflow.label()).unwrap_or_default())
    }

    /// The keys in the store of a variant and of its definition, if the catalog has that definition.
    fn key(&mut self, variant: &Workflow) -> Option<(Definition, usize)> {
        let definition = self.number(variant.definition()?)?;
        let position = self.variants.insert_full((definition, variant.id.clone())).0;
        Some((self.definitions.len() + position, definition))
    }

    fn add_body(
        &mut self,
        workflow: &Workflow,
        number: Option<usize>,
    ) -> Option<(Definition, usize)> {
        let (key, definition) = self.key(workflow)?;
        let rivals = self.bodies_of(definition).filter(|(_, it)| it.workflow.id == workflow.id);
        let (rivals_before, way) = (rivals.count(), self.definitions[definition].len());
        let point = self.vocabulary.point(&Value::from(workflow.own_name()));

        let (workflow, is_scheduled) = (workflow.clone(), !self.times.is_empty());
        let body =
            self.bodies.push(Body { workflow, number, rivals_before, way, point, is_scheduled });
        self.definitions[definition].push(body);
        Some((key, body.index()))
    }

    /// Adds the lists that have changed. A definition that loses its last variant keeps its list,
    /// for the cases that are still within an old version of a caller.
    fn add_lists(&mut self, current: &IndexMap<&Id, &Workflow>) -> Vec<(Definition, usize)> {
        let mut lists: IndexMap<usize, (Vec<_>, Vec<_>)> = IndexMap::new();
        for variant in current.values() {
            if let Some(((key, definition), own)) = self.key(variant).zip(variant.variant.as_ref())
            {
                let (variants, terms) = lists.entry(definition).or_default();
                variants.push(key);
                terms.push((variant.own_name(), own.when.clone()));
            }
        }
        let mut writes = Vec::new();
        for (definition, (variants, terms)) in lists {
            let last = self.lists.iter().rfind(|list| list.definition == definition);
            if last.is_none_or(|last| (&last.variants, &last.terms) != (&variants, &terms)) {
                let matcher = Matcher::new(terms.iter().map(|it| &it.1), &mut self.vocabulary);
                writes.push((definition, self.lists.len()));
                self.lists.push(VariantList { definition, variants, terms, matcher });
            }
        }
        writes
    }
}
