//! Follows one case, and says why each of its calls bound what it did.

use std::fmt;

use slackline_base::{
    conditions::{Event, Filter},
    units::Seconds,
};

use crate::versions::{
    binder::{Binding, Observer},
    catalog::BodyIndex,
    protocol::{CommitStamp, Policy},
    rules::{BindingRules, VariantOffer},
};

/// The most calls that are recorded. Repeats of a call do not count.
const MAX_CALLS: usize = 2000;

/// A call that a case made, together with its repeats that had the same result.
#[derive(Clone, Debug, PartialEq)]
pub struct FollowedCall {
    /// When it was first made.
    pub at: Seconds,
    /// How often.
    pub times: u64,
    /// The name of the call.
    pub name: String,
    /// The variant that was chosen.
    pub variant: String,
    /// Its condition.
    pub condition: Filter,
    /// The case's values, at the first call, of the attributes that the conditions ask about.
    pub attributes: Event,
    /// The version of the variant.
    pub version: usize,
    /// Why that one.
    pub reason: Reason,
}

/// Why a call got its version. Numbers are those of commits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Nothing newer has been committed since the case started.
    Unchanged,
    /// It is newer than the case, and joined the class that the case would have had anyway.
    Equivalent(usize),
    /// It is newer than the case, which had read nothing that conflicts with it.
    NotYetReached(usize),
    /// It is newer than the case, which takes whatever is.
    Latest(usize),
    /// There is something newer, but the case keeps what was current at its start.
    Snapshot,
    /// There is something newer, but this commit made a thing different that the case had read.
    HeldBack(usize, String),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unchanged => {
                f.write_str("Nothing newer had been committed since the case started")
            }
            Self::Equivalent(commit) => {
                write!(f, "Gained from commit {commit}, which is equivalent")
            }
            Self::NotYetReached(commit) => {
                write!(
                    f,
                    "Gained from commit {commit}, which changed nothing that the case had read"
                )
            }
            Self::Latest(commit) => {
                write!(f, "The latest, from commit {commit}, whatever the case had read")
            }
            Self::Snapshot => f.write_str("The case keeps the versions that it started with"),
            Self::HeldBack(commit, what) => {
                write!(f, "Held back: commit {commit} changed {what}, which the case had read")
            }
        }
    }
}

impl FollowedCall {
    /// Its name, and how often it was made if that is more than once.
    pub fn title(&self) -> String {
        if self.times > 1 {
            format!("{} ({} times)", self.name, self.times)
        } else {
            self.name.clone()
        }
    }

    /// Why it got its variant.
    pub fn choice(&self) -> String {
        match (self.condition.is_empty(), self.attributes.is_empty()) {
            (true, true) => "It suits any case".to_owned(),
            (true, false) => {
                format!("The case has {}, which no other variant suits", self.attributes)
            }
            (false, _) => {
                format!("The case has {}, which meets {}", self.attributes, self.condition)
            }
        }
    }
}

pub struct CaseFollower {
    case: u32,
    /// The number of the commit that leads to stamp 1.
    first_commit: usize,
    pub calls: Vec<FollowedCall>,
    /// The hook and the body of each call.
    places: Vec<(usize, BodyIndex)>,
}

impl CaseFollower {
    pub fn new(case: u32, first_commit: usize) -> Self {
        Self { case, first_commit, calls: Vec::new(), places: Vec::new() }
    }

    fn reason(&self, rules: &BindingRules, started: CommitStamp, binding: &Binding) -> Reason {
        let &Binding { time, reader, offer: &VariantOffer { list, body, .. }, .. } = binding;
        let (moment, used) = (rules.catalog.store.as_of(rules.stamp(time)), body.1);
        let commit = |stamp: CommitStamp| self.first_commit + stamp - 1;
        let is_behind = [list, body]
            .iter()
            .any(|(key, used)| moment.current(*key).is_some_and(|it| it.number > used.number));
        match (reader.policy(), reader.stopped_by().filter(|_| is_behind)) {
            (_, Some(read)) => {
                Reason::HeldBack(commit(reader.timestamp() + 1), rules.catalog.describe(read))
            }
            (Policy::Snapshot, _) if is_behind => Reason::Snapshot,
            _ if used.stamp <= started => Reason::Unchanged,
            (Policy::Latest, _) => Reason::Latest(commit(used.stamp)),
            _ if used.number > 1 && used.class < used.stamp => {
                Reason::Equivalent(commit(used.stamp))
            }
            _ => Reason::NotYetReached(commit(used.stamp)),
        }
    }
}

impl Observer for CaseFollower {
    /// The point at which the case started.
    type Notes = CommitStamp;

    fn arrived(&mut self, started: CommitStamp) -> CommitStamp {
        started
    }

    fn bound(&mut self, rules: &BindingRules, started: &mut CommitStamp, binding: &Binding) {
        if binding.case != self.case || self.calls.len() == MAX_CALLS {
            return;
        }
        let (reason, place) =
            (self.reason(rules, *started, binding), (binding.hook, binding.offer.body_index()));
        let last = self.places.iter().rposition(|it| it.0 == binding.hook);
        if let Some(last) =
            last.filter(|&it| self.places[it] == place && self.calls[it].reason == reason)
        {
            self.calls[last].times += 1;
            return;
        }
        let body = &rules.catalog.bodies[place.1];
        self.places.push(place);
        self.calls.push(FollowedCall {
            at: Seconds(binding.time),
            times: 1,
            name: rules.hooks[binding.hook].name.clone(),
            variant: body.workflow.label(),
            condition: body.condition(),
            attributes: rules.asked(binding.offer, binding.row),
            version: body.number.unwrap_or(1),
            reason,
        });
    }
}
