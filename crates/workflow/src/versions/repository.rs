//! The committed history of every variant, and what the drafts would add to it.
//!
//! A draft is a workflow of the project that is a variant of some definition. Its id ties it to its
//! history. Invariant: a commit is kept whole or not at all, and leaves no call dangling or recursive.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use slackline_base::{
    conditions::Word,
    items::{Id, Items, is_default},
    units::{Seconds, Share},
};

use super::{
    calls::{CallError, Calls},
    diff::Diff,
    equivalence::{Equivalence, compare},
    outline::VariantOutline,
};
use crate::model::Workflow;

/// The commits of a project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repository {
    /// Groups of concepts that count as one when versions are compared.
    #[serde(default, skip_serializing_if = "is_default")]
    pub same: Vec<Vec<Word>>,
    /// For how long cases arrive in a rollout. Without it, until twice the time of the last commit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rollout_length: Option<Seconds>,
    /// The share of the cases of a rollout that see no commit after their start.
    #[serde(default, skip_serializing_if = "is_default")]
    pub protected: Share,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub commits: Vec<Arc<Commit>>,
}

/// Changes that belong together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Commit {
    /// What it is for.
    #[serde(default)]
    pub message: String,
    /// When it happens in a rollout. Without a time it follows the commit before it at once.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at: Option<Seconds>,
    /// The variants that it writes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub versions: Vec<Version>,
    /// The ids of the variants that it removes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub removes: Vec<Id>,
}

/// A variant as it was committed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Version {
    /// Why it is equivalent to the version before it, if it is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub equivalent: Option<Grounds>,
    /// The variant.
    pub workflow: Workflow,
}

/// How an equivalence is known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grounds {
    /// Both versions allow the same sequences of concepts.
    Inferred,
    /// The author says so, for this reason.
    Asserted(String),
}

/// A version's place in the history of its variant.
#[derive(Clone, Copy, Debug)]
pub struct HistoryEntry<'a> {
    /// The version.
    pub version: &'a Version,
    /// Its number, from 1.
    pub number: usize,
    /// The number of its equivalence class, from 1.
    pub class: usize,
    /// The position of its commit.
    pub commit: usize,
}

/// A variant whose draft is not what was last committed.
#[derive(Clone, Copy, Debug)]
pub struct Pending<'a> {
    /// The draft, or the last version of a variant whose draft is gone.
    pub workflow: &'a Workflow,
    /// The version that the draft replaces.
    pub replaces: Option<&'a Workflow>,
    /// Whether the draft is gone.
    pub is_removed: bool,
}

/// Why nothing was committed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CommitError {
    /// It holds no change.
    #[error("No draft has changed, so there is nothing to commit.")]
    Empty,
    /// A call would be dangling or recursive.
    #[error("Nothing was committed. {0} Changes that need each other go in one commit.")]
    Call(#[from] CallError),
    /// The variant with this name cannot be kept as it is.
    #[error("Nothing was committed. In \"{0}\": {1}")]
    Unfit(String, String),
}

impl Repository {
    /// Every version that was ever committed.
    pub fn workflows(&self) -> impl Iterator<Item = &Workflow> {
        self.commits.iter().flat_map(|commit| &commit.versions).map(|version| &version.workflow)
    }

    /// Every committed version, for changes such as a rename that make no new version.
    pub fn workflows_mut(&mut self) -> impl Iterator<Item = &mut Workflow> {
        let versions = self.commits.iter_mut().flat_map(|it| &mut Arc::make_mut(it).versions);
        versions.map(|version| &mut version.workflow)
    }

    /// The current version of each variant after the first so many commits.
    pub(super) fn current_after(&self, commits: usize) -> IndexMap<&Id, &Workflow> {
        let mut current = IndexMap::new();
        self.commits.iter().take(commits).for_each(|commit| commit.apply_to(&mut current));
        current
    }

    /// The versions of a variant, oldest first.
    pub fn history(&self, variant: &Id) -> Vec<HistoryEntry<'_>> {
        let (mut class, mut history) = (0, Vec::new());
        for (commit, contents) in self.commits.iter().enumerate() {
            for version in contents.versions.iter().filter(|it| it.workflow.id == *variant) {
                class += usize::from(history.is_empty() || version.equivalent.is_none());
                history.push(HistoryEntry { version, number: history.len() + 1, class, commit });
            }
        }
        history
    }

    /// What a commit of all the drafts among `workflows` would change.
    pub fn pending<'a>(&'a self, workflows: &'a Items<Workflow>) -> Vec<Pending<'a>> {
        let mut current = self.current_after(usize::MAX);
        let mut pending: Vec<Pending> = (workflows.iter().filter(|it| it.variant.is_some()))
            .map(|workflow| (workflow, current.shift_remove(&workflow.id)))
            .filter(|(draft, old)| old.is_none_or(|old| Diff::exists(old, draft)))
            .map(|(workflow, replaces)| Pending { workflow, replaces, is_removed: false })
            .collect();
        let removed = |workflow| Pending { workflow, replaces: None, is_removed: true };
        pending.extend(current.into_values().map(removed));
        pending
    }

    /// A commit of some changes, each with the author's reason to call it equivalent, or with none.
    /// Equivalence is inferred where it can be.
    pub fn prepare<'a>(
        &self,
        message: &str,
        changes: impl IntoIterator<Item = (Pending<'a>, &'a str)>,
    ) -> Commit {
        let mut commit = Commit { message: message.trim().to_owned(), ..Commit::default() };
        for (Pending { workflow, replaces, is_removed }, reason) in changes {
            let equivalent = replaces.and_then(|old| match compare(old, workflow, &self.same) {
                Equivalence::Equivalent => Some(Grounds::Inferred),
                _ if reason.trim().is_empty() => None,
                _ => Some(Grounds::Asserted(reason.trim().to_owned())),
            });
            if is_removed {
                commit.removes.push(workflow.id.clone());
            } else {
                commit.versions.push(Version { equivalent, workflow: workflow.clone() });
            }
        }
        commit
    }

    /// Adds a commit, unless it would break a call of a variant or of one of `workflows`.
    pub fn commit(
        &mut self,
        commit: Commit,
        workflows: &Items<Workflow>,
    ) -> Result<(), CommitError> {
        if commit.versions.is_empty() && commit.removes.is_empty() {
            return Err(CommitError::Empty);
        }
        let drawing = |Version { workflow, .. }: &Version| {
            Some((
                workflow.label(),
                VariantOutline::of(workflow, str::to_owned).error()?.message.clone(),
            ))
        };
        if let Some((name, fault)) =
            commit.fault().or_else(|| commit.versions.iter().find_map(drawing))
        {
            return Err(CommitError::Unfit(name, fault));
        }
        let mut current = self.current_after(usize::MAX);
        let before = Calls::among(current.values().copied());
        commit.apply_to(&mut current);
        let after = Calls::among(current.values().copied());
        // A workflow may go on calling a definition that has only a draft, but must not lose one.
        let loses =
            |it: &&Workflow| it.calls().any(|it| before.defines(it.1) && !after.defines(it.1));
        let left_without = workflows.iter().filter(|it| it.variant.is_none()).filter(loses);
        after.check(current.values().copied().chain(left_without).collect())?;
        self.commits.push(Arc::new(commit));
        Ok(())
    }
}

impl Commit {
    pub(super) fn apply_to<'a>(&'a self, current: &mut IndexMap<&'a Id, &'a Workflow>) {
        for id in &self.removes {
            current.shift_remove(id);
        }
        current.extend(self.versions.iter().map(|it| (&it.workflow.id, &it.workflow)));
    }

    /// If it holds an invalid version, the name of that version and what to do about it.
    pub fn fault(&self) -> Option<(String, String)> {
        let mut ids = std::collections::HashSet::new();
        self.versions.iter().find_map(|Version { equivalent, workflow }| {
            let fault = match equivalent {
                _ if workflow.id.as_str().is_empty() => "A version needs the id of its variant.",
                _ if !ids.insert(&workflow.id) => "The commit writes it twice. Keep one version.",
                _ if workflow.definition().is_none_or(|it| it.as_str().trim().is_empty()) => {
                    "A version must be a variant. Name its definition."
                }
                Some(Grounds::Asserted(reason)) if reason.trim().is_empty() => {
                    "An asserted equivalence needs a reason. Give one."
                }
                _ => return None,
            };
            Some((workflow.label(), fault.to_owned()))
        })
    }
}
