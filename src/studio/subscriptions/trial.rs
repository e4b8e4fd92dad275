//! The event that the user is trying out, and what it meets.

use foldhash::HashSet;
use slackline_base::{
    conditions::{Condition, Event, Value, Word},
    items::{Id, Items},
};
use slackline_subscriptions::{AttributeColumn, Broker, Subscription};

use crate::studio::editor::Seen;

/// The most matches that the publisher may ask for, and so the most that are drawn.
pub const MOST_MATCHES: usize = 100;
/// The most attributes that the window shows. The others still count.
pub const MOST_COLUMNS: usize = 32;

/// The subscriptions as they were at some moment, ready for events.
pub struct SubscriptionIndex {
    pub subscribers: Items<Subscription>,
    pub broker: Broker,
    pub columns: Vec<AttributeColumn>,
}

impl SubscriptionIndex {
    pub fn of(subscribers: Items<Subscription>) -> Self {
        let (broker, columns) =
            (subscribers.iter().collect(), AttributeColumn::all(subscribers.iter()));
        Self { subscribers, broker, columns }
    }

    /// A value that meets the first condition on an attribute.
    fn example(&self, name: &Word) -> Option<Value> {
        self.subscribers.iter().find_map(|it| match it.when.get(name)? {
            Condition::Any => None,
            Condition::Is(value) => Some(value.clone()),
            Condition::In(range) => {
                let is_met = |&end: &usize| range.ends()[end].is_finite() && !range.excluded()[end];
                let end = [1, 0].into_iter().find(is_met)?;
                Some(Value::Number(range.ends()[end], range.unit()))
            }
        })
    }
}

pub struct TrialEvent {
    pub event: Event,
    /// How many matches the publisher gets.
    pub top: usize,
    best: Vec<Id>,
    matching: usize,
    /// The attributes that have been given a first value. One that the user clears stays clear.
    started: HashSet<Word>,
    seen: Seen<(u64, Event)>,
}

impl Default for TrialEvent {
    fn default() -> Self {
        Self {
            event: Event::default(),
            top: 3,
            best: Vec::new(),
            matching: 0,
            started: HashSet::default(),
            seen: Seen::default(),
        }
    }
}

impl TrialEvent {
    /// Matches the event again if it, or the `version` of the index, has changed.
    pub fn follow(&mut self, index: &SubscriptionIndex, version: u64) {
        for AttributeColumn { name, .. } in index.columns.iter().take(MOST_COLUMNS) {
            if self.started.insert(name.clone()) {
                self.event.set(name.clone(), index.example(name));
            }
        }
        if self.seen.changed((version, self.event.clone())) {
            self.matching = 0;
            let best = index.broker.publish(&self.event, MOST_MATCHES, |_| self.matching += 1);
            self.best = best.into_iter().cloned().collect();
        }
    }

    /// The most specific matches, in order.
    pub fn best(&self) -> &[Id] {
        &self.best
    }

    /// Those of them that the publisher would get.
    pub fn delivered(&self) -> &[Id] {
        &self.best[..self.top.min(self.best.len())]
    }

    /// How many match in all.
    pub fn matching(&self) -> usize {
        self.matching
    }
}
