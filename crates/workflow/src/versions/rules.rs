//! What all runs of a flattened workflow share, and what a call reads.

use std::sync::Arc;

use slackline_base::{
    conditions::{Event, Point},
    problem::Problem,
    random::Key,
    units::Share,
};
use slackline_simulation::network::{Guide, Steering};

use super::{
    binder::Binder,
    catalog::{Catalog, Menu},
    conditions,
    effect::Effect,
    inline::{Duty, Flat, Hook},
    protocol::{Case, Definition, Moment, Policy, Revision, Stamp},
};

#[derive(Debug)]
pub struct Rules {
    pub catalog: Catalog,
    pub hooks: Vec<Hook>,
    /// By hook, and last for an arrival.
    pub effects: Vec<Vec<Effect>>,
    pub protected: Share,
}

/// A variant as a call has read it.
#[derive(Clone, Copy, Debug)]
pub struct Offer {
    /// The menu and the body, each with its number in the store.
    pub menu: (Definition, Revision<usize>),
    pub body: (Definition, Revision<usize>),
    /// The points at which both are equivalent to the current ones, from the first up to the second.
    pub span: [Stamp; 2],
    /// The link that leads to the body, and its name as conditions see it.
    pub way: usize,
    pub point: Point,
}

impl Rules {
    pub fn new(flat: &Flat, mut catalog: Catalog, protected: Share) -> Arc<Self> {
        let vocabulary = &mut catalog.vocabulary;
        let mut effects: Vec<_> = (flat.hooks.iter())
            .map(|hook| match &hook.duty {
                Duty::Set(draws) => Effect::all(hook.node.as_str(), draws, vocabulary),
                Duty::Bind(_) => Vec::new(),
            })
            .collect();
        effects.push(Effect::all("", &flat.workflow.attributes, vocabulary));
        Arc::new(Self { catalog, hooks: flat.hooks.clone(), effects, protected })
    }

    /// How many commits have happened by a time.
    #[inline]
    pub fn stamp(&self, time: f64) -> Stamp {
        self.catalog.times.partition_point(|&it| it <= time)
    }

    /// Reads a definition's menu and every variant on it, in order. There are none before its first commit.
    pub fn read(
        &self,
        moment: &Moment<usize>,
        reader: &mut Case,
        definition: usize,
        offers: &mut Vec<Offer>,
    ) {
        offers.clear();
        let Some(&menu) = moment.read(reader, definition) else { return };
        let closing = |key, used: Revision<_>| {
            self.catalog.store.closing(key, used.class).unwrap_or(Stamp::MAX)
        };
        let end = closing(definition, menu);
        offers.extend(self.catalog.menus[menu.content].variants.iter().map_while(|&variant| {
            let &body = moment.read(reader, variant)?;
            let span = [menu.class.max(body.class), end.min(closing(variant, body))];
            let (way, point) =
                (self.catalog.bodies[body.content].way, self.catalog.bodies[body.content].point);
            Some(Offer { menu: (definition, menu), body: (variant, body), span, way, point })
        }));
    }

    /// The most specific of some offers whose condition a row meets.
    #[inline]
    pub fn choose<'a>(&self, offers: &'a [Offer], row: &[Point]) -> Option<&'a Offer> {
        offers.get(self.catalog.menus[offers.first()?.menu.1.content].matcher.best(row)?)
    }

    /// What a row has for the attributes that a menu asks about.
    pub fn asked(&self, menu: &Menu, row: &[Point]) -> Event {
        let vocabulary = &self.catalog.vocabulary;
        let is_asked = |name| menu.terms.iter().any(|(_, filter)| filter.get(name).is_some());
        let rounded = |point: Point| {
            let number = point.as_number().map(|it| Point::number((it * 1e3).round() / 1e3));
            vocabulary.value(number.unwrap_or(point))
        };
        (vocabulary.attributes().zip(row).filter(|(name, _)| is_asked(name)))
            .filter_map(|(name, &point)| Some((name.clone(), rounded(point)?)))
            .collect()
    }

    /// Says why a row has none of the offers that a hook read.
    #[cold]
    pub fn gap(
        &self,
        hook: usize,
        definition: usize,
        offers: &[Offer],
        row: &[Point],
    ) -> Box<Problem> {
        let name = self.catalog.definitions().nth(definition).cloned().unwrap_or_default();
        let Hook { element, name: call, .. } = &self.hooks[hook];
        let message = match offers.first() {
            Some(offer) => {
                conditions::gap(name, &self.asked(&self.catalog.menus[offer.menu.1.content], row))
            }
            None => format!(
                "A case reaches \"{call}\" before \"{name}\" is committed. Commit that sooner."
            ),
        };
        Box::new(Problem::error(element.clone(), message))
    }
}

impl Steering for Rules {
    fn guide(self: Arc<Self>, run: Key) -> Box<dyn Guide> {
        Box::new(Binder::new(self, Policy::Semantic, run, ()))
    }
}
