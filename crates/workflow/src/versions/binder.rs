//! Guides the cases of a run: draws their attributes, and binds each call when it is reached.
//!
//! Nearly every case stands at the latest commit, and all those read the same. So that is read once
//! for them, and a case makes its reads its own only when a commit is about to pass it.
//!
//! Invariant: a case's attributes, and whether it is protected, depend on the seed and its number
//! alone, so every policy sees the same cases.

use std::{collections::VecDeque, sync::Arc};

use rand::RngExt;
use slackline_base::{conditions::Point, problem::Problem, random::Key};
use slackline_simulation::network::{Guide, Lap};

use super::{
    effect::Effect,
    inline::Duty,
    protocol::{Case, Policy, Stamp},
    rules::{Offer, Rules},
};

/// A call that has just been bound.
pub struct Binding<'a> {
    pub hook: usize,
    pub case: u32,
    pub time: f64,
    pub reader: &'a Case,
    pub row: &'a [Point],
    pub offer: &'a Offer,
}

/// Takes note of what a run's cases do.
pub trait Observer: 'static {
    /// What it keeps for each case under way.
    type Notes: Default;

    fn arrived(&mut self, _: Stamp) -> Self::Notes {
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
    /// The time from which its timestamp is not that of the latest commit.
    behind_from: f64,
    row: Vec<Point>,
    notes: N,
}

/// A hook, with all that it needs at hand.
struct Post {
    effects: Vec<Effect>,
    /// The definition that it binds, and that one's column.
    binds: Option<[usize; 2]>,
    /// What a case reads here that stands at this stamp while it is the latest.
    offers: Vec<Offer>,
    stamp: Option<Stamp>,
    /// Whether the first of those suits every case, and there is no other.
    is_settled: bool,
}

pub struct Binder<O: Observer> {
    rules: Arc<Rules>,
    policy: Policy,
    protection: Key,
    /// By hook, and last for an arrival.
    posts: Vec<Post>,
    /// From the oldest case under way, which has the number `oldest`, where its state is.
    seats: VecDeque<Option<u32>>,
    oldest: u32,
    states: Vec<State<O::Notes>>,
    vacant: Vec<u32>,
    /// What a case that is behind has read.
    own_offers: Vec<Offer>,
    pub observer: O,
}

impl<N> State<N> {
    fn note_timestamp(&mut self, rules: &Rules) {
        self.behind_from =
            rules.catalog.times.get(self.reader.timestamp()).map_or(f64::INFINITY, |&it| it);
    }

    /// Reads a definition for itself, after those that it has called so far.
    #[cold]
    fn read(&mut self, rules: &Rules, definition: usize, time: f64, offers: &mut Vec<Offer>) {
        let (store, reader) = (&rules.catalog.store, &mut self.reader);
        if reader.policy() == Policy::Semantic && reader.stopped_by().is_none() {
            let then = store.as_of(reader.timestamp());
            for (called, &column) in rules.catalog.columns.iter().enumerate() {
                if self.row[column] != Point::MISSING {
                    rules.read(&then, reader, called, offers);
                }
            }
        }
        rules.read(&store.as_of(rules.stamp(time)), reader, definition, offers);
        self.note_timestamp(rules);
    }
}

impl Post {
    #[cold]
    fn read(&mut self, rules: &Rules, definition: usize, stamp: Stamp) {
        let moment = rules.catalog.store.as_of(stamp);
        rules.read(&moment, &mut moment.start(Policy::Snapshot), definition, &mut self.offers);
        self.is_settled = self.offers.len() == 1 && rules.choose(&self.offers, &[]).is_some();
        self.stamp = Some(stamp);
    }
}

impl<O: Observer> Binder<O> {
    pub fn new(rules: Arc<Rules>, policy: Policy, run: Key, observer: O) -> Self {
        let post = |(hook, effects): (usize, &Vec<Effect>)| Post {
            effects: effects.iter().map(|effect| effect.within(run)).collect(),
            binds: match rules.hooks.get(hook).map(|it| &it.duty) {
                Some(&Duty::Bind(definition)) => {
                    Some([definition, rules.catalog.columns[definition]])
                }
                _ => None,
            },
            offers: Vec::new(),
            stamp: None,
            is_settled: false,
        };
        let (posts, protection) =
            (rules.effects.iter().enumerate().map(post).collect(), run.named("protected"));
        let (seats, oldest, states, vacant, own_offers) = Default::default();
        Self {
            rules,
            policy,
            protection,
            posts,
            seats,
            oldest,
            states,
            vacant,
            own_offers,
            observer,
        }
    }

    #[inline]
    fn seat(&self, case: u32) -> Option<u32> {
        *self.seats.get(case.wrapping_sub(self.oldest) as usize)?
    }
}

impl<O: Observer> Guide for Binder<O> {
    fn arrive(&mut self, case: u32, time: f64) {
        let rules = &*self.rules;
        let seat = self.vacant.pop().unwrap_or_else(|| {
            let row = vec![Point::MISSING; rules.catalog.vocabulary.attributes().len()];
            self.states.push(State { row, ..State::default() });
            self.states.len() as u32 - 1
        });
        while self.seats.pop_front_if(|seat| seat.is_none()).is_some() {
            self.oldest += 1;
        }
        self.seats.push_back(Some(seat));
        let state = &mut self.states[seat as usize];
        let is_protected = self.protection.draws(case.into()).random::<f64>() < rules.protected.0;
        let policy = if is_protected { self.policy.protected() } else { self.policy };
        rules.catalog.store.as_of(rules.stamp(time)).restart(&mut state.reader, policy);
        state.note_timestamp(rules);
        state.notes = self.observer.arrived(state.reader.timestamp());
        state.row.fill(Point::MISSING);
        self.posts[rules.hooks.len()]
            .effects
            .iter()
            .for_each(|it| it.apply(&mut state.row, case.into()));
    }

    fn turn(
        &mut self,
        hook: usize,
        case: u32,
        visit: u32,
        time: f64,
    ) -> Result<usize, Box<Problem>> {
        let Some(seat) = self.seat(case) else { return Ok(0) };
        let (rules, post, state) =
            (&*self.rules, &mut self.posts[hook], &mut self.states[seat as usize]);
        let Some([definition, column]) = post.binds else {
            let index = u64::from(visit) << 32 | u64::from(case);
            post.effects.iter().for_each(|effect| effect.apply(&mut state.row, index));
            return Ok(0);
        };
        let (offers, is_settled) = if time >= state.behind_from {
            state.read(rules, definition, time, &mut self.own_offers);
            (&self.own_offers, false)
        } else {
            if post.stamp != Some(state.reader.timestamp()) {
                post.read(rules, definition, state.reader.timestamp());
            }
            (&post.offers, post.is_settled)
        };
        let State { reader, row, notes, .. } = state;
        let offer = if is_settled { offers.first() } else { rules.choose(offers, row) };
        let offer = offer.ok_or_else(|| rules.gap(hook, definition, offers, row))?;
        self.observer.bound(rules, notes, &Binding { hook, case, time, reader, row, offer });
        row[column] = offer.point;
        Ok(offer.way)
    }

    fn finish(&mut self, case: u32, lap: Lap) {
        let Some(seat) = self.seat(case) else { return };
        self.observer.finished(&self.rules, &self.states[seat as usize].notes, case, lap);
        if lap.is_last {
            self.vacant.push(seat);
            self.seats[(case - self.oldest) as usize] = None;
        }
    }
}
