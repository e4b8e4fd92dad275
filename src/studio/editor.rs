//! How one kind of model plugs into the window.
//!
//! The shell owns the document, the selection, the canvas, the menus and the panels. An editor
//! fills them in, and runs the jobs that answer its model. Like any panel, it changes nothing
//! itself: it asks for changes through the [`FrameContext`].

use std::path::PathBuf;

use egui::{Context, Pos2, Ui};
use slackline_base::{
    items::Id,
    problem::{Element, Problem},
    reading::Reading,
    verdict::Doubt,
};
use slackline_project::{Model, ModelId, ModelKind, Project};
use slackline_view::{
    diagram::{Diagram, Figure, Overlay},
    findings::Headline,
};

use super::{
    canvas::{Camera, Intent, Selection, Target},
    command::Command,
    deployments, experiments,
    frame::{Change, FrameContext},
    nets,
    offers::Menu,
    pipelines, subscriptions, workflows,
};

/// What the window can have on show.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Page {
    Model(ModelId),
    Subscriptions,
    /// The experiment with this index.
    Experiment(usize),
}

impl Page {
    /// The first model, or the subscriptions of a project that has none.
    pub fn first(project: &Project) -> Self {
        project.models().next().map_or(Self::Subscriptions, |model| Self::Model(model.id()))
    }

    pub fn model<'a>(&self, project: &'a Project) -> Option<Model<'a>> {
        if let Self::Model(id) = self { project.model(id) } else { None }
    }

    /// False once its model has been deleted.
    pub fn exists(&self, project: &Project) -> bool {
        !matches!(self, Self::Model(_)) || self.model(project).is_some()
    }

    pub fn editor(&self) -> Box<dyn Editor> {
        match self.clone() {
            Self::Model(ModelId(ModelKind::Workflow, id)) => workflows::editor(id),
            Self::Model(ModelId(ModelKind::Pipeline, id)) => pipelines::editor(id),
            Self::Model(ModelId(ModelKind::Net, id)) => nets::editor(id),
            Self::Model(ModelId(ModelKind::Deployment, id)) => deployments::editor(id),
            Self::Subscriptions => subscriptions::editor(),
            Self::Experiment(index) => experiments::editor(index),
        }
    }
}

/// A tab of the side panel or of the results. Each is also a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tab {
    pub name: &'static str,
    pub is_beside: bool,
}

impl Tab {
    pub const INSPECTOR: Self = Self::beside("Inspector");
    pub const RESOURCES: Self = Self::beside("Resources");
    /// The shell fills this one, from [`Editor::readings`].
    pub const WATCHES: Self = Self::below("Watches");
    /// The shell fills this one, from [`Editor::doubts`] and [`Editor::problems`].
    pub const PROBLEMS: Self = Self::below("Problems");

    pub const fn beside(name: &'static str) -> Self {
        Self { name, is_beside: true }
    }

    pub const fn below(name: &'static str) -> Self {
        Self { name, is_beside: false }
    }
}

/// Background work, for the status bar. [`Command::Cancel`] stops it.
pub struct Work {
    /// Such as "Simulating".
    pub label: &'static str,
    pub done: f32,
}

/// What becomes of an editor when another page is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Persistence {
    /// It is dropped, and its jobs with it.
    Dropped,
    /// It goes on until its project is closed.
    Kept,
    /// It goes on, and its project cannot be closed, for this reason.
    Vital(&'static str),
}

/// The part of the window that is particular to one page.
pub trait Editor {
    /// Collects the results of its jobs and starts those that the last edit calls for. This is
    /// called before each frame, even while an editor that is kept is not on show.
    fn follow(&mut self, context: &Context, frame: &FrameContext);

    fn headline(&self, frame: &FrameContext) -> Headline;

    /// Buttons at the right of the answer bar, from right to left.
    fn answer_buttons(&mut self, _ui: &mut Ui, _frame: &FrameContext) {}

    fn problems(&self) -> &[Problem] {
        &[]
    }

    /// What its answer rests on that is known not to be so.
    fn doubts(&self) -> &[Doubt] {
        &[]
    }

    /// Its results, for the watches, if they are new since it was last asked.
    fn readings(&mut self, _frame: &FrameContext) -> Option<Vec<Reading>> {
        None
    }

    fn work(&self) -> Option<Work> {
        None
    }

    fn persistence(&self) -> Persistence {
        Persistence::Dropped
    }

    /// Its commands, in groups: its own, and the shared ones that it takes, such as `Delete` and `Tidy`.
    fn commands(&self) -> Vec<(Menu, Vec<Command>)> {
        Vec::new()
    }

    fn is_enabled(&self, _command: Command, _frame: &FrameContext) -> bool {
        true
    }

    fn is_on(&self, _command: Command, _frame: &FrameContext) -> bool {
        false
    }

    fn run(&mut self, _command: Command, _context: &Context, _frame: &FrameContext) {}

    /// The answer to its [`Request::Path`](super::frame::Request::Path).
    fn take_path(
        &mut self,
        _command: Command,
        _path: PathBuf,
        _context: &Context,
        _frame: &FrameContext,
    ) {
    }

    /// The clipboard's text for what is selected.
    fn copy(&self, _frame: &FrameContext) -> Option<String> {
        None
    }

    fn paste(&mut self, _text: &str, _pointer: Option<Pos2>, frame: &FrameContext) {
        frame.refuse("Nothing can be pasted here");
    }

    fn tabs(&self) -> Vec<Tab> {
        Vec::new()
    }

    fn show_tab(&mut self, _tab: Tab, _ui: &mut Ui, _frame: &FrameContext) {}

    /// Fills the left part of the row above the canvas.
    fn toolbar(&mut self, _ui: &mut Ui, _frame: &FrameContext) {}

    /// Its drawing, unless it has something else in the middle of the window.
    fn drawing(&mut self) -> Option<&mut dyn Drawing> {
        None
    }

    /// The middle of the window while there is no drawing. Returns the hint for the status bar.
    fn centre(&mut self, _ui: &mut Ui, _frame: &FrameContext) -> &'static str {
        ""
    }

    /// Shows its own dialogs.
    fn float(&mut self, _context: &Context, _frame: &FrameContext) {}

    /// Whether one of its dialogs is open, in which case keys do not run commands.
    fn is_asking(&self) -> bool {
        false
    }
}

/// A model on the canvas. Numbers are indices of the figures of `frame.diagram`.
pub trait Drawing {
    /// Its diagram, if that has changed since it was last asked.
    fn diagram(&mut self, frame: &FrameContext) -> Option<Diagram>;

    /// Makes it give its diagram again. Only an editor that is kept needs this.
    fn forget(&mut self) {}

    /// Its marks, if they have changed or the diagram is `fresh`.
    fn overlay(&mut self, frame: &FrameContext, fresh: bool) -> Option<Overlay>;

    /// Why no connector may lead from one figure to another, if none may.
    fn refuse_connection(
        &self,
        from: usize,
        to: usize,
        frame: &FrameContext,
    ) -> Option<&'static str>;

    /// Whether a figure may be dropped into a connector.
    fn can_splice(&self, _figure: usize, _frame: &FrameContext) -> bool {
        false
    }

    /// What a plain click on a figure does, if it is an [`Intent::Open`] and does not select.
    fn action(&self, _figure: usize, _frame: &FrameContext) -> Option<&'static str> {
        None
    }

    /// Sees a gesture before the shell does. Returns true if it has dealt with it.
    fn intercept(&mut self, _intent: &Intent, _frame: &FrameContext) -> bool {
        false
    }

    /// The change that a gesture stands for. The shell itself selects, and starts renaming.
    fn change_for(&mut self, intent: Intent, frame: &FrameContext) -> Option<Change>;

    /// The change that gives figures these centres.
    fn place(&self, centres: Vec<(Id, Pos2)>, frame: &FrameContext) -> Option<Change>;

    /// The text that renaming starts from, if it can be renamed.
    fn name(&self, target: &Target, frame: &FrameContext) -> Option<String>;

    /// The buttons left of the canvas.
    fn palette(&self) -> Vec<Command>;

    /// The buttons beside the selection and in its right-click menu, where they are enabled.
    fn pad(&self) -> Vec<Command> {
        vec![Command::Connect, Command::Delete]
    }

    /// The further lists of the right-click menu.
    fn submenus(&self) -> Vec<(&'static str, Vec<Command>)> {
        Vec::new()
    }

    /// What the outline lists: its heading, and the figures that belong.
    fn outline(&self) -> (&'static str, fn(&Figure) -> bool);

    /// What an empty canvas says.
    fn advice(&self) -> &'static str;

    /// Paints over the canvas. Returns whether an animation is playing, which hides the pad.
    fn paint(&mut self, _ui: &Ui, _camera: &Camera, _frame: &FrameContext) -> bool {
        false
    }

    /// What to say of a figure under the pointer, below its name.
    fn hover_card(&self, _ui: &mut Ui, _figure: usize, _frame: &FrameContext) {}

    /// What to select for the place of a problem.
    fn locate(&self, element: Element, _frame: &FrameContext) -> Selection {
        selection_of(element)
    }
}

/// The figure or connector that has an element's id.
pub fn selection_of(element: Element) -> Selection {
    match element {
        Element::Workflow => Selection::default(),
        Element::Node(id) | Element::Pool(id) => Target::Figure(id).into(),
        Element::Flow(id) => Target::Connector(id).into(),
    }
}

/// Remembers the input of a computation, to tell when it must be done again.
#[derive(Debug)]
pub struct Seen<T>(Option<T>);

impl<T> Default for Seen<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: PartialEq> Seen<T> {
    /// Whether this is what it was last given.
    pub fn is(&self, this: &T) -> bool {
        self.0.as_ref() == Some(this)
    }

    /// Whether `now` differs from what it was last given.
    pub fn changed(&mut self, now: T) -> bool {
        let changed = !self.is(&now);
        self.0 = Some(now);
        changed
    }
}
