//! Guides the cases of a run: draws their attributes, and binds each call when it is reached.
//!
//! Invariant: a case's attributes, and whether it is protected, depend on the seed and its number
//! alone, so every policy sees the same cases.

use std::{collections::VecDeque, sync::Arc};

use rand::RngExt;
use rand_distr::StandardNormal;

use super::{
    catalog::{Catalog, Menu},
    conditions,
    inline::{Duty, Flat, Hook},
    protocol::{Case, Definition, Moment, Policy, Revision},
};
use crate::{
    network::{Guide, Lap, Steering},
    random::{Draws, Key},
    subscriptions::{Attributes, Event, Point, Vocabulary},
    units::Share,
    workflow::{Draw, Law, Problem},
};

/// What all runs of a flattened workflow share.
#[derive(Debug)]
pub struct Rules {
    pub catalog: Catalog,
    pub hooks: Vec<Hook>,
    /// By hook, and last for an arrival.
    effects: Vec<Vec<Effect>>,
    protected: Share,
}

/// A [`Draw`] for one column of a case's row.
#[derive(Debug)]
struct Effect {
    column: usize,
    key: Key,
    law: Law,
    /// For a list, each value with the probability of it or one before it.
    points: Vec<(Point, f64)>,
}

/// A call that has just been bound.
pub struct Binding<'a> {
    pub hook: usize,
    pub case: u32,
    pub time: f64,
    pub moment: &'a Moment<'a, usize>,
    pub reader: &'a Case,
    pub row: &'a [Point],
    /// The menu and the body that were used, each with its number in the store.
    pub menu: (Definition, &'a Revision<usize>),
    pub body: (Definition, &'a Revision<usize>),
}

/// Takes note of what a run's cases do.
pub trait Observer: 'static {
    /// What it keeps for each case under way.
    type Notes: Default;

    fn arrived(&mut self, _: &Rules, _stamp: usize) -> Self::Notes {
        Self::Notes::default()
    }

    fn bound(&mut self, _: &Rules, _: &mut Self::Notes, _: &Binding) {}

    fn finished(&mut self, _: &Rules, _: &Self::Notes, _case: u32, _: Lap) {}
}

impl Observer for () {
    type Notes = ();
}

#[derive(Default)]
struct State<N> {
    reader: Case,
    row: Vec<Point>,
    notes: N,
}

pub struct Binder<O: Observer> {
    rules: Arc<Rules>,
    policy: Policy,
    run: Key,
    /// From the oldest case under way, which has the number `oldest`, where its state is.
    seats: VecDeque<Option<usize>>,
    oldest: u32,
    states: Vec<State<O::Notes>>,
    vacant: Vec<usize>,
    pub observer: O,
}

impl Rules {
    pub fn new(flat: &Flat, mut catalog: Catalog, protected: Share) -> Arc<Self> {
        let mut compile = |place: &str, draws: &Attributes<Draw>| {
            Effect::all(Key::default().named(place), draws, &mut catalog.vocabulary)
        };
        let mut effects: Vec<_> = (flat.hooks.iter())
            .map(|hook| match &hook.duty {
                Duty::Set(draws) => compile(hook.node.as_str(), draws),
                Duty::Bind(_) => Vec::new(),
            })
            .collect();
        effects.push(compile("", &flat.workflow.attributes));
        Arc::new(Self { catalog, hooks: flat.hooks.clone(), effects, protected })
    }

    /// The store as it is at a time.
    #[inline]
    pub fn moment(&self, time: f64) -> Moment<'_, usize> {
        self.catalog.store.as_of(self.catalog.times.partition_point(|&it| it <= time))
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

    #[cold]
    fn gap(&self, hook: usize, definition: usize, menu: Option<&Menu>, row: &[Point]) -> Problem {
        let name = self.catalog.definitions().nth(definition).cloned().unwrap_or_default();
        let Hook { element, name: call, .. } = &self.hooks[hook];
        let message = match menu {
            Some(menu) => conditions::gap(name, &self.asked(menu, row)),
            None => format!(
                "A case reaches \"{call}\" before \"{name}\" is committed. Commit that sooner."
            ),
        };
        Problem::error(element.clone(), message)
    }
}

impl Steering for Rules {
    fn guide(self: Arc<Self>, run: Key) -> Box<dyn Guide> {
        Box::new(Binder::new(self, Policy::Semantic, run, ()))
    }
}

impl Effect {
    fn all(place: Key, draws: &Attributes<Draw>, vocabulary: &mut Vocabulary) -> Vec<Self> {
        let mut effects = Vec::new();
        for (name, draw) in draws.iter() {
            let (mut points, mut sum) = (Vec::new(), 0.0);
            if let Law::OneOf(values) = draw.law() {
                for (value, share) in values {
                    sum += share;
                    points.push((vocabulary.point(value), sum));
                }
            }
            let (column, key) = (vocabulary.column(name), place.named(name.as_str()));
            effects.push(Self { column, key, law: draw.law().clone(), points });
        }
        effects
    }

    #[inline]
    fn apply(&self, row: &mut [Point], mut draws: Draws) {
        let value = &mut row[self.column];
        *value = match self.law {
            Law::OneOf(_) => {
                let draw: f64 = draws.random();
                let picked = self.points.iter().find(|it| draw < it.1).or(self.points.last());
                picked.map_or(Point::MISSING, |it| it.0)
            }
            Law::Between(low, high) => Point::number(low + (high - low) * draws.random::<f64>()),
            Law::Normal(mean, sd) => {
                Point::number(mean + sd * draws.sample::<f64, _>(StandardNormal))
            }
            Law::Add(step) => {
                let sum = value.as_number().unwrap_or(0.0) + step;
                // Nine places make three steps of 0.1 reach 0.3.
                Point::number(if sum as i64 as f64 == sum {
                    sum
                } else {
                    (sum * 1e9).round() / 1e9
                })
            }
        };
    }
}

impl<O: Observer> Binder<O> {
    pub fn new(rules: Arc<Rules>, policy: Policy, run: Key, observer: O) -> Self {
        let (seats, oldest, states, vacant) = Default::default();
        Self { rules, policy, run, seats, oldest, states, vacant, observer }
    }

    #[inline]
    fn seat(&self, case: u32) -> Option<usize> {
        *self.seats.get(case.wrapping_sub(self.oldest) as usize)?
    }
}

impl<O: Observer> Guide for Binder<O> {
    fn arrive(&mut self, case: u32, time: f64) {
        let seat = self.vacant.pop().unwrap_or_else(|| {
            let row = vec![Point::MISSING; self.rules.catalog.vocabulary.attributes().len()];
            self.states.push(State { row, ..State::default() });
            self.states.len() - 1
        });
        self.seats.push_back(Some(seat));
        let (rules, State { reader, row, notes }) = (&*self.rules, &mut self.states[seat]);
        let is_protected = rules.protected.0 > 0.0
            && self.run.named("protected").draws(case.into()).random::<f64>() < rules.protected.0;
        let moment = rules.moment(time);
        moment.restart(reader, if is_protected { self.policy.protected() } else { self.policy });
        *notes = self.observer.arrived(rules, moment.stamp());
        row.fill(Point::MISSING);
        for effect in &rules.effects[rules.hooks.len()] {
            effect.apply(row, effect.key.within(self.run).draws(case.into()));
        }
    }

    fn turn(&mut self, hook: usize, case: u32, visit: u32, time: f64) -> Result<usize, Problem> {
        let Some(seat) = self.seat(case) else { return Ok(0) };
        let (rules, State { reader, row, notes }) = (&*self.rules, &mut self.states[seat]);
        let Duty::Bind(definition) = rules.hooks[hook].duty else {
            let index = u64::from(visit) << 32 | u64::from(case);
            rules.effects[hook]
                .iter()
                .for_each(|it| it.apply(row, it.key.within(self.run).draws(index)));
            return Ok(0);
        };
        let (catalog, moment) = (&rules.catalog, &rules.moment(time));
        let list = moment
            .read(reader, definition)
            .ok_or_else(|| rules.gap(hook, definition, None, row))?;
        let menu = &catalog.menus[list.content];
        let (best, mut chosen) = (menu.matcher.best(row), None);
        for (position, &variant) in menu.variants.iter().enumerate() {
            let revision = moment.read(reader, variant);
            if best == Some(position) {
                chosen = Some(variant).zip(revision);
            }
        }
        let body = chosen.ok_or_else(|| rules.gap(hook, definition, Some(menu), row))?;
        let binding =
            Binding { hook, case, time, moment, reader, row, menu: (definition, list), body };
        self.observer.bound(rules, notes, &binding);
        let body = &catalog.bodies[body.1.content];
        row[catalog.columns[definition]] = body.point;
        Ok(body.way)
    }

    fn finish(&mut self, case: u32, lap: Lap) {
        let Some(seat) = self.seat(case) else { return };
        self.observer.finished(&self.rules, &self.states[seat].notes, case, lap);
        if lap.is_last {
            self.vacant.push(seat);
            self.seats[(case - self.oldest) as usize] = None;
            while self.seats.pop_front_if(|seat| seat.is_none()).is_some() {
                self.oldest += 1;
            }
        }
    }
}
