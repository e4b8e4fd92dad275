//! The editor for workflows: their edits, their live answer and their panels.

mod actions;
mod drawing;
pub mod edits;
mod live;
mod panels;
mod play;
mod staffing;

use std::ops::Deref;

pub use actions::WorkflowAction;
use egui::{Context, Pos2, Ui};
use slackline_base::{
    items::{Id, Items},
    problem::Problem,
    reading::Reading,
    verdict::Doubt,
};
use slackline_project::{
    Edit, Fragment,
    file::{read_fragment, write_fragment},
};
use slackline_view::findings::Headline;
use slackline_workflow::{
    Flow, Node, Workflow,
    answer::{Aim, OverlayKind, Prediction},
    edit::WorkflowEdit,
};

use self::{
    edits::WorkflowStencil, live::LivePrediction, panels::TableView, play::CaseAnimation,
    staffing::StaffingTab,
};
use super::{
    command::Command,
    editor::{Drawing, Editor, Seen, Tab, Work},
    frame::{Change, FrameContext, Request},
    menus,
    offers::Menu,
    versions::{self, VersionAction, Versions},
};

/// The frame, with the workflow on show and what is known of it.
pub struct WorkflowContext<'a> {
    frame: &'a FrameContext<'a>,
    pub workflow: &'a Workflow,
    pub live: &'a LivePrediction,
}

impl<'a> Deref for WorkflowContext<'a> {
    type Target = FrameContext<'a>;

    fn deref(&self) -> &FrameContext<'a> {
        self.frame
    }
}

impl WorkflowContext<'_> {
    /// A copy of the selected nodes.
    fn copy(&self) -> Fragment {
        Fragment::copy(self.project, self.workflow, |id| self.selection.figures.contains(id))
    }

    /// Changes the workflow.
    pub fn edit(&self, label: &'static str, edits: impl IntoIterator<Item = WorkflowEdit>) {
        self.apply(Change::within(self.workflow, label, edits));
    }
}

/// What is being worked on, and its answer.
struct EditedWorkflow {
    workflow: Workflow,
    live: LivePrediction,
}

impl EditedWorkflow {
    /// Whether the answer has a deadline. For a variant, that is the deadline of its caller.
    fn has_deadline(&self) -> bool {
        self.live.checks.solved.as_ref().is_some_and(|(network, _)| network.deadline.is_some())
    }

    /// Joins a frame with the workflow as that frame's project has it.
    fn frame<'a>(&'a self, frame: &'a FrameContext) -> WorkflowContext<'a> {
        let workflow = frame.project.workflows.get(&self.workflow.id).unwrap_or(&self.workflow);
        WorkflowContext { frame, workflow, live: &self.live }
    }
}

/// The state of the tools.
struct Tools {
    /// What the canvas is carrying, while it is.
    carried: WorkflowStencil,
    table: Option<TableView>,
    play: Option<CaseAnimation>,
}

struct WorkflowEditor {
    subject: EditedWorkflow,
    tools: Tools,
    staffing: StaffingTab,
    versions: Versions,
    /// What the diagram, its marks and the readings were last made from.
    drawn: Seen<(Items<Node>, Items<Flow>)>,
    marked: Seen<(u64, OverlayKind)>,
    published: Seen<u64>,
}

pub fn editor(id: Id) -> Box<dyn Editor> {
    Box::new(WorkflowEditor {
        subject: EditedWorkflow {
            workflow: Workflow { id, ..Workflow::new("") },
            live: LivePrediction::default(),
        },
        tools: Tools { carried: WorkflowStencil::Activity, table: None, play: None },
        staffing: StaffingTab::default(),
        versions: Versions::default(),
        drawn: Seen::default(),
        marked: Seen::default(),
        published: Seen::default(),
    })
}

/// The edit that adds an empty workflow.
pub fn add(id: Id, name: String) -> Vec<Edit> {
    vec![Edit::PutWorkflow(Workflow { id, ..Workflow::new(&name) })]
}

impl Editor for WorkflowEditor {
    fn follow(&mut self, context: &Context, frame: &FrameContext) {
        self.subject.workflow = self.subject.frame(frame).workflow.clone();
        let EditedWorkflow { workflow, live } = &mut self.subject;
        self.versions.follow(context, frame, workflow);
        let failures = [
            live.follow(context, frame.history.semantic_revision(), frame.project, workflow),
            self.tools.play.as_mut().and_then(|play| play.follow(context, &live.checks)),
        ];
        failures.into_iter().flatten().for_each(|failure| frame.ask(Request::Fail(failure)));
        self.staffing.follow(context, &self.subject.frame(frame));
    }

    fn headline(&self, _: &FrameContext) -> Headline {
        self.versions.headline().unwrap_or_else(|| self.subject.live.prediction().headline())
    }

    fn answer_buttons(&mut self, ui: &mut Ui, frame: &FrameContext) {
        let Workflow { deadline, variant, .. } = &self.subject.workflow;
        if deadline.is_none() && variant.is_none() && ui.button("Set a deadline").clicked() {
            frame.edit_model();
        } else if self.subject.has_deadline() {
            menus::button(ui, frame, WorkflowAction::Size);
        }
    }

    fn problems(&self) -> &[Problem] {
        &self.subject.live.checks.problems
    }

    fn doubts(&self) -> &[Doubt] {
        let live = &self.subject.live;
        live.current.as_ref().map_or(&live.checks.doubts, Prediction::doubts)
    }

    fn readings(&mut self, frame: &FrameContext) -> Option<Vec<Reading>> {
        let EditedWorkflow { workflow, live } = &self.subject;
        // Estimates wander while they tighten, so only the last is published.
        (live.progress().is_none() && self.published.changed(live.version)).then(|| {
            // The figures of a variant are those of the workflow that calls it.
            live.prediction().readings(frame.project.workspace().root_of(workflow))
        })
    }

    fn work(&self) -> Option<Work> {
        let recording = self.tools.play.as_ref().filter(|play| play.is_loading());
        let simulating =
            self.subject.live.progress().map(|done| Work { label: "Simulating", done });
        simulating
            .or(self.staffing.work())
            .or(recording.map(|_| Work { label: "Recording", done: 0.0 }))
            .or_else(|| self.versions.work())
    }

    fn commands(&self) -> Vec<(Menu, Vec<Command>)> {
        [actions::commands(), versions::commands()].concat()
    }

    fn is_enabled(&self, command: Command, frame: &FrameContext) -> bool {
        let frame = self.subject.frame(frame);
        match command {
            Command::Version(action) => self.versions.allows(action, &frame, frame.workflow),
            _ => !self.versions.is_reviewing() && self.tools.allows(command, &frame),
        }
    }

    fn is_on(&self, command: Command, frame: &FrameContext) -> bool {
        match command {
            Command::Table => self.tools.table.is_some(),
            Command::Version(VersionAction::Changes) => self.versions.is_reviewing(),
            Command::Workflow(WorkflowAction::Play) => self.tools.play.is_some(),
            Command::Workflow(WorkflowAction::Overlay(view)) => frame.preferences.view == view,
            _ => false,
        }
    }

    fn run(&mut self, command: Command, _: &Context, frame: &FrameContext) {
        match command {
            Command::Cancel => {
                self.subject.live.cancel();
                self.versions.cancel();
                self.staffing.cancel();
            }
            Command::Workflow(WorkflowAction::Size) if !self.subject.has_deadline() => {
                frame.edit_model();
                frame.refuse("Set a deadline first. The fix is what it takes to meet it");
            }
            Command::Workflow(WorkflowAction::Size) => {
                self.staffing.ask(Aim::Cheapest, &self.subject.frame(frame))
            }
            Command::Version(action) => {
                self.versions.run(action, frame, self.subject.frame(frame).workflow)
            }
            Command::Workflow(WorkflowAction::Simulate) => self.subject.live.restart(),
            _ => self.tools.carry_out(command, &self.subject.frame(frame)),
        }
    }

    fn copy(&self, frame: &FrameContext) -> Option<String> {
        write_fragment(&self.subject.frame(frame).copy()).ok()
    }

    fn paste(&mut self, text: &str, pointer: Option<Pos2>, frame: &FrameContext) {
        let workflow = self.subject.frame(frame).workflow;
        match read_fragment(text) {
            _ if self.tools.table.is_some() => frame.refuse("Click the cell to paste into first"),
            Ok(it) => {
                frame.apply(edits::paste(frame.project, workflow, frame.diagram, &it, pointer))
            }
            Err(_) => {
                frame.refuse("The clipboard holds no nodes. To paste numbers, open the table view")
            }
        }
    }

    fn tabs(&self) -> Vec<Tab> {
        panels::TABS.into_iter().chain([staffing::TAB]).chain(self.versions.tabs()).collect()
    }

    fn show_tab(&mut self, tab: Tab, ui: &mut Ui, frame: &FrameContext) {
        let frame = self.subject.frame(frame);
        match tab {
            staffing::TAB => self.staffing.show(ui, &frame),
            versions::VERSIONS | versions::ROLLOUT => {
                self.versions.show_tab(tab, ui, &frame, frame.workflow)
            }
            _ => panels::show(tab, ui, &frame),
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, frame: &FrameContext) {
        if self.versions.toolbar(ui, frame, self.subject.frame(frame).workflow) {
            return;
        }
        match (&mut self.tools.table, &mut self.tools.play) {
            (Some(table), _) => table.controls(ui),
            (None, Some(play)) => play.controls(ui),
            (None, None) => drawing::legend(ui, frame),
        }
    }

    fn drawing(&mut self) -> Option<&mut dyn Drawing> {
        if self.versions.is_reviewing() {
            self.drawn = Seen::default();
            return self.versions.drawing();
        }
        self.tools.table.is_none().then_some(self)
    }

    fn centre(&mut self, ui: &mut Ui, frame: &FrameContext) -> &'static str {
        if let Some(table) = &mut self.tools.table {
            table.show(ui, &self.subject.frame(frame));
        }
        "Type in a cell, or paste cells from a spreadsheet"
    }
}
