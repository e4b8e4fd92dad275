//! What panels may read, and what they may ask for.

use std::{cell::RefCell, path::PathBuf};

use super::{
    canvas::{Intent, Selection},
    command::Command,
    live::Live,
    preferences::Preferences,
};
use crate::{
    diagram::Palette,
    items::Id,
    project::{Edit, History, Project, WorkflowEdit},
    samples::Sample,
    workflow::{Element, Workflow},
};

/// One undoable step.
#[derive(Clone, Debug, Default)]
pub struct Change {
    /// What the Edit menu calls it.
    pub label: &'static str,
    pub edits: Vec<Edit>,
    /// Changes in a row with the same gesture undo together.
    pub gesture: Option<u64>,
    /// What to select afterwards.
    pub select: Option<Selection>,
    /// Whether to bring that into view, and to start typing its name.
    pub reveal: bool,
    pub rename: bool,
}

impl Change {
    pub fn new(label: &'static str, edits: Vec<Edit>) -> Self {
        Self { label, edits, ..Self::default() }
    }

    /// A change to one workflow.
    pub fn within(
        workflow: &Workflow,
        label: &'static str,
        edits: impl IntoIterator<Item = WorkflowEdit>,
    ) -> Self {
        Self::new(
            label,
            edits.into_iter().map(|edit| Edit::In(workflow.id.clone(), edit)).collect(),
        )
    }
}

#[derive(Clone, Debug)]
pub enum Request {
    Run(Command),
    Change(Change),
    /// Selects an element and brings it into view.
    Reveal(Element),
    ShowWorkflow(Id),
    Open(PathBuf),
    OpenSample(Sample),
    Paste(String),
    Gesture(Intent),
    /// Says in the status bar why something was not done.
    Refuse(String),
}

/// The studio as it is for one frame.
pub struct Scene<'a> {
    pub history: &'a History,
    pub project: &'a Project,
    pub workflow: &'a Workflow,
    pub selection: &'a Selection,
    pub live: &'a Live,
    pub preferences: &'a Preferences,
    pub palette: &'static Palette,
    pub showing_table: bool,
    pub playing: bool,
    pub requests: &'a RefCell<Vec<Request>>,
}

impl Scene<'_> {
    pub fn ask(&self, request: Request) {
        self.requests.borrow_mut().push(request);
    }

    pub fn run(&self, command: Command) {
        self.ask(Request::Run(command));
    }

    pub fn change(&self, label: &'static str, edits: Vec<Edit>) {
        self.ask(Request::Change(Change::new(label, edits)));
    }

    /// Changes the workflow on show.
    pub fn edit(&self, label: &'static str, edits: impl IntoIterator<Item = WorkflowEdit>) {
        self.ask(Request::Change(Change::within(self.workflow, label, edits)));
    }
}
