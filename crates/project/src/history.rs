//! Undo and redo.
//!
//! Invariant: a step is undone by going back to the snapshot before it, so it comes back exactly.

use std::collections::VecDeque;

use slackline_base::edit::EditError;

use super::{Edit, Project};

/// The most steps that can be undone.
const MAX_STEPS: usize = 500;

#[derive(Clone, Debug, Default)]
struct Snapshot {
    project: Project,
    /// The name of the step that led to it, for the Edit menu.
    label: String,
    revision: u64,
    semantic_revision: u64,
}

/// A project with its past and its undone future.
#[derive(Clone, Debug, Default)]
pub struct History {
    past: VecDeque<Snapshot>,
    present: Snapshot,
    future: Vec<Snapshot>,
    revisions: u64,
    /// The gesture that made the last step, for as long as more edits may join that step.
    gesture: Option<u64>,
}

impl History {
    /// Starts from a project.
    pub fn new(project: Project) -> Self {
        Self { present: Snapshot { project, ..Snapshot::default() }, ..Self::default() }
    }

    /// The project as it is now.
    pub fn project(&self) -> &Project {
        &self.present.project
    }

    /// A number that is the same only for the very same state.
    pub fn revision(&self) -> u64 {
        self.present.revision
    }

    /// A number that stays the same across edits that cannot change an answer.
    pub fn semantic_revision(&self) -> u64 {
        self.present.semantic_revision
    }

    /// Makes edits as one step: all of them, or none if one is refused.
    ///
    /// Steps in a row with the same `gesture`, such as one drag of a slider, become one.
    pub fn apply(
        &mut self,
        label: &str,
        edits: Vec<Edit>,
        gesture: Option<u64>,
    ) -> Result<(), EditError> {
        let changes_answer = edits.iter().any(Edit::may_change_answer);
        let mut project = self.present.project.clone();
        edits.into_iter().try_for_each(|edit| edit.apply(&mut project))?;
        if project == self.present.project {
            return Ok(());
        }
        project.record_ids(&self.present.project);
        self.revisions += 1;
        let revision = self.revisions;
        let semantic_revision =
            if changes_answer { revision } else { self.present.semantic_revision };
        let state = Snapshot { project, label: label.to_owned(), revision, semantic_revision };
        let before = std::mem::replace(&mut self.present, state);
        if gesture.is_none() || gesture != self.gesture {
            self.past.push_back(before);
            self.past.drain(..self.past.len().saturating_sub(MAX_STEPS));
        }
        self.gesture = gesture;
        self.future.clear();
        Ok(())
    }

    /// Ends the current gesture, so that the next edit is a step of its own.
    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    /// What [`undo`](Self::undo) would undo.
    pub fn undoable(&self) -> Option<&str> {
        (!self.past.is_empty()).then_some(&self.present.label)
    }

    /// What [`redo`](Self::redo) would redo.
    pub fn redoable(&self) -> Option<&str> {
        self.future.last().map(|state| &*state.label)
    }

    /// Goes back one step, if there is one.
    pub fn undo(&mut self) {
        self.end_gesture();
        if let Some(state) = self.past.pop_back() {
            self.future.push(std::mem::replace(&mut self.present, state));
        }
    }

    /// Goes forward one undone step, if there is one.
    pub fn redo(&mut self) {
        self.end_gesture();
        if let Some(state) = self.future.pop() {
            self.past.push_back(std::mem::replace(&mut self.present, state));
        }
    }
}
