//! Guides the cases of a run: draws their attributes, and binds each call when it is reached.
//!
//! Nearly every case stands at the latest commit, and all of those get the same versions. So each
//! hook reads once for them all. A case reads for itself only after a later commit has happened.
//!
//! Invariant: a case's attributes, and whether it is protected, depend on the seed and its number
//! alone, so every policy sees the same cases.

use std::{collections::VecDeque, sync::Arc};

use rand::RngExt;
use slackline_base::{conditions::Point, problem::Problem, random::Key};
use slackline_simulation::network::{Guide, Lap, Steering};

use super::{
    attribute_update::AttributeUpdate,
    inline::HookAction,
    protocol::{Case, CommitStamp, Policy},
    rules::{BindingRules, VariantOffer},
};

/// A call that has just been bound.
pub struct Binding<'a> {
    pub hook: usize,
    pub case: u32,
    pub time: f64,
    pub reader: &'a Case,
    pub row: &'a [Point],
    pub offer: &'a VariantOffer,
}

/// Takes note of what a run's cases do.
pub trait Observer: 'static {
    /// What it keeps for each case under way.
    type Notes: Default;

    fn arrived(&mut self, _: CommitStamp) -> Self::Notes {
        Self::Notes::default()
    }

    fn bound(&mut self, _: &BindingRules, _: &mut Self::Notes, _: &Binding) {}

    fn finished(&mut self, _: &BindingRules, _: &Self::Notes, _case: u32, _: Lap) {}
}

impl Observer for () {
    type Notes = ();
}

#[derive(Default)]
struct CaseState<N> {
    reader: Case,
    /// The time from which its timestamp is not that of the latest commit.
    behind_from: f64,
    row: Vec<Point>,
    notes: N,
}

/// What one hook needs during a run.
struct HookState {
    updates: Vec<AttributeUpdate>,
    /// The definition that it binds, and the column of a case's row that records the choice.
    binds: Option<[usize; 2]>,
    /// What every case reads here while `stamp` is the latest commit and the case stands at it.
    offers: Vec<VariantOffer>,
    stamp: Option<CommitStamp>,
    /// Whether there is only one offer, and it suits every case.
    is_settled: bool,
}

pub struct Binder<O: Observer> {
    rules: Arc<BindingRules>,
    policy: Policy,
    protection: Key,
    /// One for each hook, and a last one for arrivals.
    hooks: Vec<HookState>,
    /// The position of each case's state in `states`, beginning with the case numbered `oldest`.
    slots: VecDeque<Option<u32>>,
    oldest: u32,
    states: Vec<CaseState<O::Notes>>,
    vacant: Vec<u32>,
    /// A buffer for the reads of a case that is behind the latest commit.
    own_offers: Vec<VariantOffer>,
    pub observer: O,
}

impl<N> CaseState<N> {
    fn note_timestamp(&mut self, rules: &BindingRules) {
        self.behind_from =
            rules.catalog.times.get(self.reader.timestamp()).map_or(f64::INFINITY, |&it| it);
    }

    /// Reads a definition for this case alone. The reads that it shared so far are repeated first.
    #[cold]
    fn read(
        &mut self,
        rules: &BindingRules,
        definition: usize,
        time: f64,
        offers: &mut Vec<VariantOffer>,
    ) {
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

impl HookState {
    #[cold]
    fn read(&mut self, rules: &BindingRules, definition: usize, stamp: CommitStamp) {
        let moment = rules.catalog.store.as_of(stamp);
        rules.read(&moment, &mut moment.start(Policy::Snapshot), definition, &mut self.offers);
        self.is_settled = self.offers.len() == 1 && rules.choose(&self.offers, &[]).is_some();
        self.stamp = Some(stamp);
    }
}

impl<O: Observer> Binder<O> {
    pub fn new(rules: Arc<BindingRules>, policy: Policy, run: Key, observer: O) -> Self {
        let prepare = |(hook, updates): (usize, &Vec<AttributeUpdate>)| HookState {
            updates: updates.iter().map(|update| update.within(run)).collect(),
            binds: match rules.hooks.get(hook).map(|it| &it.action) {
                Some(&HookAction::Bind(definition)) => {
                    Some([definition, rules.catalog.columns[definition]])
                }
                _ => None,
            },
            offers: Vec::new(),
            stamp: None,
            is_settled: false,
        };
        let (hooks, protection) =
            (rules.updates.iter().enumerate().map(prepare).collect(), run.named("protected"));
        Self {
            rules,
            policy,
            protection,
            hooks,
            slots: VecDeque::new(),
            oldest: 0,
            states: Vec::new(),
            vacant: Vec::new(),
            own_offers: Vec::new(),
            observer,
        }
    }

    #[inline]
    fn slot(&self, case: u32) -> Option<u32> {
        *self.slots.get(case.wrapping_sub(self.oldest) as usize)?
    }
}

impl<O: Observer> Guide for Binder<O> {
    fn arrive(&mut self, case: u32, time: f64) {
        let rules = &*self.rules;
        let slot = self.vacant.pop().unwrap_or_else(|| {
            let row = vec![Point::MISSING; rules.catalog.vocabulary.attributes().len()];
            self.states.push(CaseState { row, ..CaseState::default() });
            self.states.len() as u32 - 1
        });
        while self.slots.pop_front_if(|slot| slot.is_none()).is_some() {
            self.oldest += 1;
        }
        self.slots.push_back(Some(slot));
        let state = &mut self.states[slot as usize];
        let is_protected = self.protection.draws(case.into()).random::<f64>() < rules.protected.0;
        let policy = if is_protected { self.policy.protected() } else { self.policy };
        rules.catalog.store.as_of(rules.stamp(time)).restart(&mut state.reader, policy);
        state.note_timestamp(rules);
        state.notes = self.observer.arrived(state.reader.timestamp());
        state.row.fill(Point::MISSING);
        for update in &self.hooks[rules.hooks.len()].updates {
            update.apply(&mut state.row, case.into());
        }
    }

    fn turn(
        &mut self,
        hook: usize,
        case: u32,
        visit: u32,
        time: f64,
    ) -> Result<usize, Box<Problem>> {
        let Some(slot) = self.slot(case) else { return Ok(0) };
        let (rules, here, state) =
            (&*self.rules, &mut self.hooks[hook], &mut self.states[slot as usize]);
        let Some([definition, column]) = here.binds else {
            let index = u64::from(visit) << 32 | u64::from(case);
            here.updates.iter().for_each(|update| update.apply(&mut state.row, index));
            return Ok(0);
        };
        let (offers, is_settled) = if time >= state.behind_from {
            state.read(rules, definition, time, &mut self.own_offers);
            (&self.own_offers, false)
        } else {
            if here.stamp != Some(state.reader.timestamp()) {
                here.read(rules, definition, state.reader.timestamp());
            }
            (&here.offers, here.is_settled)
        };
        let CaseState { reader, row, notes, .. } = state;
        let offer = if is_settled { offers.first() } else { rules.choose(offers, row) };
        let offer = offer.ok_or_else(|| rules.gap(hook, definition, offers, row))?;
        self.observer.bound(rules, notes, &Binding { hook, case, time, reader, row, offer });
        row[column] = offer.point;
        Ok(offer.way)
    }

    fn finish(&mut self, case: u32, lap: Lap) {
        let Some(slot) = self.slot(case) else { return };
        self.observer.finished(&self.rules, &self.states[slot as usize].notes, case, lap);
        if lap.is_last {
            self.vacant.push(slot);
            self.slots[(case - self.oldest) as usize] = None;
        }
    }
}

impl Steering for BindingRules {
    fn guide(self: Arc<Self>, run: Key) -> Box<dyn Guide> {
        Box::new(Binder::new(self, Policy::Semantic, run, ()))
    }
}
