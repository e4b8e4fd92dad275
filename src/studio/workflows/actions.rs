//! The commands of a workflow, and when each is enabled.

use egui::{Context, Key};
use lucide_icons::Icon;
use slackline_project::{Fragment, file::write_fragment};
use slackline_workflow::{answer::OverlayKind, diagram::tidy, edit::WorkflowEdit};

use super::{
    Tools, WorkflowContext,
    edits::{self, Stencil},
    panels::TableView,
    play::Playback,
};
use crate::{
    formats::Output,
    studio::{
        command::{Command, Entry, PLAIN, entry},
        files::Purpose,
        frame::Request,
        offers::Menu,
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    ImportParameters,
    Calibrate,
    ExportLog,
    /// Picks up a stencil, to put down with the pointer.
    Place(Stencil),
    /// Adds a stencil after the selection.
    Append(Stencil),
    Become(Stencil),
    ChoosePlace,
    ChooseAppend,
    ChooseBecome,
    Overlay(OverlayKind),
    Play,
    Simulate,
    /// Looks for the cheapest staffing.
    Size,
}

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self::Workflow(action)
    }
}

impl Action {
    pub fn entry(self) -> Entry {
        match self {
            Self::ImportParameters => entry("Import Prosimos parameters…", &[]),
            Self::Calibrate => entry("Calibrate to an event log…", &[]),
            Self::ExportLog => entry("Export a simulated event log…", &[]),
            Self::Place(stencil) => {
                entry(format!("Create {}", stencil.noun()), &[]).icon(stencil.icon()).carried()
            }
            Self::Append(stencil) => {
                let keys = stencil.key().map(|key| (PLAIN, key));
                entry(format!("Append {}", stencil.noun()), keys.as_slice()).icon(stencil.icon())
            }
            Self::Become(stencil) => entry(format!("Change to {}", stencil.noun()), &[]),
            Self::ChoosePlace => entry("Create…", &[(PLAIN, Key::N)]).icon(Icon::Ellipsis),
            Self::ChooseAppend => entry("Append…", &[(PLAIN, Key::A)]),
            Self::ChooseBecome => entry("Change type…", &[(PLAIN, Key::R)]).icon(Icon::Wrench),
            Self::Overlay(OverlayKind::CriticalPath) => {
                entry("Show critical path", &[(PLAIN, Key::Num1)])
            }
            Self::Overlay(OverlayKind::Utilization) => {
                entry("Show utilization", &[(PLAIN, Key::Num2)])
            }
            Self::Overlay(OverlayKind::Waiting) => {
                entry("Show waiting time", &[(PLAIN, Key::Num3)])
            }
            Self::Overlay(OverlayKind::Traffic) => entry("Show traffic", &[(PLAIN, Key::Num4)]),
            Self::Overlay(OverlayKind::Plain) => entry("Show no overlay", &[(PLAIN, Key::Num5)]),
            Self::Play => entry("Play cases", &[(PLAIN, Key::F5)]).icon(Icon::Play).while_typing(),
            Self::Size => entry("Find cheapest fix", &[(PLAIN, Key::F6)]).while_typing(),
            Self::Simulate => entry("Simulate again", &[]),
        }
    }
}

/// An action for each of some stencils.
pub fn each(
    stencils: impl IntoIterator<Item = Stencil>,
    action: fn(Stencil) -> Action,
) -> Vec<Command> {
    stencils.into_iter().map(|stencil| action(stencil).into()).collect()
}

pub fn commands() -> Vec<(Menu, Vec<Command>)> {
    use Action::*;
    use Command::{Copy, Cut, Delete, Duplicate, Export, Paste, Straighten, Tidy};
    let own = |actions: &[Action]| actions.iter().copied().map(Command::from).collect();
    let exports = [Output::Bpmn, Output::Prosimos, Output::Pnml].map(Export);
    vec![
        (Menu::File, own(&[ImportParameters, Calibrate])),
        (Menu::File, exports.into_iter().chain([ExportLog.into()]).collect()),
        (Menu::Edit, vec![Cut, Copy, Paste, Duplicate, Delete, ChooseBecome.into()]),
        (Menu::Insert, own(&[ChoosePlace, ChooseAppend])),
        (Menu::Insert, each(Stencil::USUAL, Append)),
        (Menu::Arrange, vec![Tidy, Straighten]),
        (Menu::View, vec![Command::Table]),
        (Menu::Analyze, own(&[Size])),
        (Menu::Analyze, own(&OverlayKind::ALL.map(Overlay))),
        (Menu::Analyze, own(&[Play, Simulate])),
        (Menu::Toolbar, vec![Command::Table, Play.into(), Tidy]),
        (Menu::Unlisted, each(Stencil::ALL, Place)),
        (Menu::Unlisted, each(Stencil::ALL.into_iter().filter(|it| it.is_single()), Become)),
        (Menu::Unlisted, each(Stencil::ALL.into_iter().filter(|it| it.follows()), Append)),
    ]
}

impl Tools {
    pub(super) fn allows(&self, command: Command, frame: &WorkflowContext) -> bool {
        use Action::*;
        let (nodes, flows) = (frame.selection.figures.len(), frame.selection.connectors.len());
        let on_canvas = self.table.is_none();
        match command {
            Command::Cut
            | Command::Copy
            | Command::Duplicate
            | Command::Workflow(ChooseBecome | Become(_)) => on_canvas && nodes > 0,
            Command::Delete => on_canvas && nodes + flows > 0,
            Command::Straighten => on_canvas && flows > 0,
            Command::Workflow(Append(stencil)) => {
                on_canvas && stencil.can_follow(frame.workflow, frame.selection)
            }
            Command::Paste
            | Command::Tidy
            | Command::Workflow(Place(_) | ChoosePlace | ChooseAppend) => on_canvas,
            Command::Workflow(Play) => self.play.is_some() || frame.live.checks.solved.is_some(),
            Command::Workflow(Size) => frame.live.checks.solved.is_some(),
            _ => true,
        }
    }

    pub(super) fn carry_out(
        &mut self,
        command: Command,
        context: &Context,
        frame: &WorkflowContext,
    ) {
        let (project, workflow, selection) = (frame.project, frame.workflow, frame.selection);
        let copied = || Fragment::copy(project, workflow, |id| selection.figures.contains(id));
        let change = |change| frame.ask(Request::Change(change));
        match command {
            Command::Copy => {
                if let Ok(text) = write_fragment(&copied()) {
                    context.copy_text(text);
                }
            }
            Command::Duplicate => {
                change(edits::paste(project, workflow, frame.diagram, &copied(), None))
            }
            Command::Delete => change(edits::delete(workflow, selection)),
            Command::Straighten => {
                let routes =
                    selection.connectors.iter().map(|id| (id.clone(), Vec::new())).collect();
                frame.edit("Straighten", [WorkflowEdit::Route(routes)]);
            }
            Command::Tidy => frame.edit("Layout", tidy(workflow)),
            Command::Table => self.table = self.table.is_none().then(TableView::default),
            Command::Workflow(action) => self.act(action, frame),
            _ => {}
        }
    }

    fn act(&mut self, action: Action, frame: &WorkflowContext) {
        let (project, workflow, selection) = (frame.project, frame.workflow, frame.selection);
        let choose = |hint, action| frame.ask(Request::Choose(hint, each(Stencil::ALL, action)));
        match action {
            Action::ImportParameters => frame.ask(Request::Path(Purpose::Parameters)),
            Action::Calibrate => frame.ask(Request::Path(Purpose::Calibrate)),
            Action::ExportLog => frame.ask(Request::Path(Purpose::ExportLog)),
            Action::Place(stencil) => {
                self.carried = stencil;
                frame.ask(Request::Carry {
                    ghost: Box::new(stencil.ghost(workflow)),
                    splices: stencil.splices(),
                });
            }
            Action::Append(stencil) => {
                let change = edits::append(project, workflow, frame.diagram, selection, stencil);
                if let Some(change) = change {
                    frame.ask(Request::Change(change));
                }
            }
            Action::Become(stencil) => {
                frame.ask(Request::Change(edits::become_kind(workflow, selection, stencil)))
            }
            Action::ChoosePlace => choose("What to create", Action::Place),
            Action::ChooseAppend => choose("What to append", Action::Append),
            Action::ChooseBecome => choose("What to change to", Action::Become),
            Action::Overlay(view) => frame.ask(Request::View(view)),
            Action::Play => {
                (self.play, self.table) = (self.play.is_none().then(Playback::default), None)
            }
            // The editor runs these itself, because it holds the answers.
            Action::Simulate | Action::Size => {}
        }
    }
}
