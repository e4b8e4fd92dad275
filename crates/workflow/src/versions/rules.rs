//! What all runs of a flattened workflow share, and what a call reads.

use std::sync::Arc;

use slackline_base::{
    conditions::{Event, Point},
    problem::Problem,
    units::Share,
};

use super::{
    attribute_update::AttributeUpdate,
    catalog::{Body, BodyIndex, Catalog},
    conditions,
    inline::{FlatWorkflow, Hook, HookAction},
    protocol::{Case, CommitStamp, Definition, Moment, Revision},
};

#[derive(Debug)]
pub struct BindingRules {
    pub catalog: Catalog,
    pub hooks: Vec<Hook>,
    /// The updates of each hook, and lastly those of an arrival.
    pub updates: Vec<Vec<AttributeUpdate>>,
    pub protected: Share,
}

/// A variant as a call has read it.
#[derive(Clone, Copy, Debug)]
pub struct VariantOffer {
    /// The list of variants and the body that were read, each with its key in the store.
    pub list: (Definition, Revision<usize>),
    pub body: (Definition, Revision<usize>),
    /// Both are equivalent to the current ones from the first stamp until just before the second.
    pub span: [CommitStamp; 2],
    /// The link that leads to the body, and its name as conditions see it.
    pub way: usize,
    pub point: Point,
}

impl VariantOffer {
    #[inline]
    pub fn body_index(&self) -> BodyIndex {
        BodyIndex::new(self.body.1.content)
    }
}

impl BindingRules {
    pub fn new(flat: &FlatWorkflow, mut catalog: Catalog, protected: Share) -> Arc<Self> {
        let vocabulary = &mut catalog.vocabulary;
        let mut updates: Vec<_> = (flat.hooks.iter())
            .map(|hook| match &hook.action {
                HookAction::Set(draws) => {
                    AttributeUpdate::all(hook.node.as_str(), draws, vocabulary)
                }
                HookAction::Bind(_) => Vec::new(),
            })
            .collect();
        updates.push(AttributeUpdate::all("", &flat.workflow.attributes, vocabulary));
        Arc::new(Self { catalog, hooks: flat.hooks.clone(), updates, protected })
    }

    /// How many commits have happened by a time.
    #[inline]
    pub fn stamp(&self, time: f64) -> CommitStamp {
        self.catalog.times.partition_point(|&it| it <= time)
    }

    /// Reads every variant of a definition into `offers`. There are none before its first commit.
    pub fn read(
        &self,
        moment: &Moment<usize>,
        reader: &mut Case,
        definition: usize,
        offers: &mut Vec<VariantOffer>,
    ) {
        offers.clear();
        let Some(&list) = moment.read(reader, definition) else { return };
        let closing = |key, used: Revision<_>| {
            self.catalog.store.closing(key, used.class).unwrap_or(CommitStamp::MAX)
        };
        let (end, variants) =
            (closing(definition, list), &self.catalog.lists[list.content].variants);
        offers.extend(variants.iter().map_while(|&variant| {
            let &body = moment.read(reader, variant)?;
            let span = [list.class.max(body.class), end.min(closing(variant, body))];
            let Body { way, point, .. } = self.catalog.bodies[BodyIndex::new(body.content)];
            let (list, body) = ((definition, list), (variant, body));
            Some(VariantOffer { list, body, span, way, point })
        }));
    }

    /// The most specific of some offers whose condition a row meets.
    #[inline]
    pub fn choose<'a>(
        &self,
        offers: &'a [VariantOffer],
        row: &[Point],
    ) -> Option<&'a VariantOffer> {
        offers.get(self.catalog.lists[offers.first()?.list.1.content].matcher.best(row)?)
    }

    /// A row's values of the attributes that the conditions of an offer and its rivals ask about.
    pub fn asked(&self, offer: &VariantOffer, row: &[Point]) -> Event {
        let (vocabulary, list) =
            (&self.catalog.vocabulary, &self.catalog.lists[offer.list.1.content]);
        let is_asked = |name| list.terms.iter().any(|(_, filter)| filter.get(name).is_some());
        let rounded = |point: Point| {
            let number = point.as_number().map(|it| Point::number((it * 1e3).round() / 1e3));
            vocabulary.value(number.unwrap_or(point))
        };
        (vocabulary.attributes().zip(row).filter(|(name, _)| is_asked(name)))
            .filter_map(|(name, &point)| Some((name.clone(), rounded(point)?)))
            .collect()
    }

    /// Says why none of the offers that a hook read suits a row.
    #[cold]
    pub fn gap(
        &self,
        hook: usize,
        definition: usize,
        offers: &[VariantOffer],
        row: &[Point],
    ) -> Box<Problem> {
        let name = self.catalog.name(definition);
        let Hook { element, name: call, .. } = &self.hooks[hook];
        let message = match offers.first() {
            Some(offer) => conditions::gap(name, &self.asked(offer, row)),
            None => format!(
                "A case reaches \"{call}\" before \"{name}\" is committed. Commit that sooner."
            ),
        };
        Box::new(Problem::error(element.clone(), message))
    }
}
