//! What panels may read, and what they may ask for.

use std::{cell::RefCell, path::PathBuf};

use slackline_base::{items::Id, problem::Element, setting::Setting};
use slackline_project::{Edit, History, Model, Project, scenarios::Scenario};
use slackline_view::{
    chart::Exhibit,
    diagram::{Diagram, Palette},
};
use slackline_workflow::{Workflow, answer::OverlayKind, edit::WorkflowEdit};

use super::{
    canvas::{Intent, Selection},
    command::Command,
    editor::Page,
    files::Purpose,
    offers::Offers,
    preferences::Preferences,
};
use crate::samples::Sample;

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
        let edits = edits.into_iter().map(|edit| Edit::In(workflow.id.clone(), edit));
        Self::new(label, edits.collect())
    }
}

/// Something that a panel asks the studio to do once the frame is drawn.
#[derive(Clone, Debug)]
pub enum Request {
    Run(Command),
    Change(Change),
    /// Selects an element and brings it into view.
    Reveal(Element),
    /// Selects these, and leaves the view and the tabs alone.
    Select(Selection),
    Show(Page),
    View(OverlayKind),
    /// Adds a scenario of the model on show, with a name based on this, and opens the comparison.
    Scenario(&'static str, Vec<Setting>),
    /// Picks up something that is drawn around the origin. Putting it down is an [`Intent::Place`].
    Carry {
        ghost: Box<Diagram>,
        splices: bool,
    },
    /// Opens the search on some commands, with a hint.
    Choose(&'static str, Vec<Command>),
    /// Asks the user for a file.
    Path(Purpose),
    /// Asks the user where to write an exhibit, as a file with this ending.
    Export(Box<Exhibit>, &'static str),
    Open(PathBuf),
    OpenSample(Sample),
    Paste(String),
    Gesture(Intent),
    /// Says in the status bar what was done.
    Confirm(String),
    /// Says there why something was not done.
    Refuse(String),
    /// Says in a dialog what went wrong.
    Fail(String),
    /// Lists in a dialog what an import left out, if anything.
    Notes(Vec<String>),
}

/// What panels may read of the studio during one frame, and the queue for their requests.
pub struct FrameContext<'a> {
    pub history: &'a History,
    pub project: &'a Project,
    /// The project's file, or else the one that it was imported from.
    pub origin: Option<&'a std::path::Path>,
    pub page: &'a Page,
    /// The scenario that is chosen under What if. It may since have been deleted.
    pub chosen_scenario: Option<Id>,
    /// What is on the canvas.
    pub diagram: &'a Diagram,
    pub selection: &'a Selection,
    pub offers: &'a Offers,
    pub preferences: &'a Preferences,
    pub palette: &'static Palette,
    pub requests: &'a RefCell<Vec<Request>>,
}

impl FrameContext<'_> {
    /// The model on show.
    pub fn model(&self) -> Option<Model<'_>> {
        self.page.model(self.project)
    }

    /// The scenario of that model that is chosen under What if, unless the base is.
    pub fn scenario(&self) -> Option<&Scenario> {
        self.project.scenarios.get(self.chosen_scenario.as_ref()?)
    }

    pub fn ask(&self, request: Request) {
        self.requests.borrow_mut().push(request);
    }

    pub fn run(&self, command: impl Into<Command>) {
        self.ask(Request::Run(command.into()));
    }

    /// Asks for a change, if there is one.
    pub fn apply(&self, change: impl Into<Option<Change>>) {
        if let Some(change) = change.into() {
            self.ask(Request::Change(change));
        }
    }

    pub fn change(&self, label: &'static str, edits: Vec<Edit>) {
        self.apply(Change::new(label, edits));
    }

    /// Puts the keyboard in the inspector of the model as a whole.
    pub fn edit_model(&self) {
        self.ask(Request::Reveal(Element::Workflow));
        self.run(Command::EditValues);
    }

    pub fn refuse(&self, reason: impl Into<String>) {
        self.ask(Request::Refuse(reason.into()));
    }
}
