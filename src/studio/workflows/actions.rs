//! The commands of a workflow, and when each is enabled.

use egui::Key;
use lucide_icons::Icon;
use slackline_workflow::{answer::OverlayKind, diagram::tidy, edit::WorkflowEdit};

use super::{
    Tools, WorkflowContext,
    edits::{self, WorkflowStencil},
    panels::TableView,
    play::CaseAnimation,
};
use crate::{
    formats::Output,
    studio::{
        command::{Command, Entry, PLAIN, each, entry, keyed},
        files::Purpose,
        frame::Request,
        offers::Menu,
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WorkflowAction {
    ImportParameters,
    Calibrate,
    ExportLog,
    /// Picks up a stencil, to put down with the pointer.
    Place(WorkflowStencil),
    /// Adds a stencil after the selection.
    Append(WorkflowStencil),
    Become(WorkflowStencil),
    ChoosePlace,
    ChooseAppend,
    ChooseBecome,
    Overlay(OverlayKind),
    Play,
    Simulate,
    /// Looks for the cheapest staffing.
    Size,
}

impl From<WorkflowAction> for Command {
    fn from(action: WorkflowAction) -> Self {
        Self::Workflow(action)
    }
}

impl WorkflowAction {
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
            Self::ChoosePlace => keyed("Create…", Key::N, Icon::Ellipsis),
            Self::ChooseAppend => entry("Append…", &[(PLAIN, Key::A)]),
            Self::ChooseBecome => keyed("Change type…", Key::R, Icon::Wrench),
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
            Self::Play => keyed("Play cases", Key::F5, Icon::Play).while_typing(),
            Self::Size => entry("Find cheapest fix", &[(PLAIN, Key::F6)]).while_typing(),
            Self::Simulate => entry("Simulate again", &[]),
        }
    }
}

/// An action for each of some stencils.
pub fn per_stencil(
    stencils: impl IntoIterator<Item = WorkflowStencil>,
    action: fn(WorkflowStencil) -> WorkflowAction,
) -> Vec<Command> {
    stencils.into_iter().map(|stencil| action(stencil).into()).collect()
}

pub fn commands() -> Vec<(Menu, Vec<Command>)> {
    use Command::{Copy, Cut, Delete, Duplicate, Export, Paste, Straighten, Tidy};
    use WorkflowAction::*;
    let exports = [Output::Bpmn, Output::Prosimos, Output::Pnml].map(Export);
    vec![
        (Menu::File, each(&[ImportParameters, Calibrate])),
        (Menu::File, exports.into_iter().chain([ExportLog.into()]).collect()),
        (Menu::Edit, vec![Cut, Copy, Paste, Duplicate, Delete, ChooseBecome.into()]),
        (Menu::Insert, each(&[ChoosePlace, ChooseAppend])),
        (Menu::Insert, per_stencil(WorkflowStencil::USUAL, Append)),
        (Menu::Arrange, vec![Tidy, Straighten]),
        (Menu::View, vec![Command::Table]),
        (Menu::Analyze, each(&[Size])),
        (Menu::Analyze, each(&OverlayKind::ALL.map(Overlay))),
        (Menu::Analyze, each(&[Play, Simulate])),
        (Menu::Toolbar, vec![Command::Table, Play.into(), Tidy]),
        (Menu::Unlisted, per_stencil(WorkflowStencil::ALL, Place)),
        (
            Menu::Unlisted,
            per_stencil(WorkflowStencil::ALL.into_iter().filter(|it| it.is_single()), Become),
        ),
        (
            Menu::Unlisted,
            per_stencil(WorkflowStencil::ALL.into_iter().filter(|it| it.follows()), Append),
        ),
    ]
}

impl Tools {
    pub(super) fn allows(&self, command: Command, frame: &WorkflowContext) -> bool {
        use WorkflowAction::*;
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

    pub(super) fn carry_out(&mut self, command: Command, frame: &WorkflowContext) {
        let (project, workflow, selection) = (frame.project, frame.workflow, frame.selection);
        match command {
            Command::Duplicate => {
                frame.apply(edits::paste(project, workflow, frame.diagram, &frame.copy(), None))
            }
            Command::Delete => frame.apply(edits::delete(workflow, selection)),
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

    fn act(&mut self, action: WorkflowAction, frame: &WorkflowContext) {
        use WorkflowAction::*;
        let (project, workflow, selection) = (frame.project, frame.workflow, frame.selection);
        let choose = |hint, action| {
            frame.ask(Request::Choose(hint, per_stencil(WorkflowStencil::ALL, action)))
        };
        match action {
            ImportParameters => frame.ask(Request::Path(Purpose::Parameters)),
            Calibrate => frame.ask(Request::Path(Purpose::Calibrate)),
            ExportLog => frame.ask(Request::Path(Purpose::ExportLog)),
            Place(stencil) => {
                self.carried = stencil;
                frame.ask(Request::Carry {
                    ghost: Box::new(stencil.ghost(workflow)),
                    splices: stencil.splices(),
                });
            }
            Append(stencil) => {
                frame.apply(edits::append(project, workflow, frame.diagram, selection, stencil))
            }
            Become(stencil) => frame.apply(edits::become_kind(workflow, selection, stencil)),
            ChoosePlace => choose("What to create", Place),
            ChooseAppend => choose("What to append", Append),
            ChooseBecome => choose("What to change to", Become),
            Overlay(view) => frame.ask(Request::View(view)),
            Play => {
                (self.play, self.table) = (self.play.is_none().then(CaseAnimation::default), None)
            }
            // The editor runs these itself, because it holds the answers.
            Simulate | Size => {}
        }
    }
}
