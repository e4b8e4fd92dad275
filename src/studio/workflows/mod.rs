//! The desk for workflows: their editor, their live answer and their panels.

mod actions;
mod drawing;
pub mod editor;
mod live;
mod panels;
mod play;
mod staffing;

use std::ops::Deref;

pub use actions::Action;
use egui::{Context, Pos2, Ui};
use slackline_base::{
    items::{Id, Items},
    problem::Problem,
    reading::Reading,
    verdict::Doubt,
};
use slackline_project::{Edit, file::read_fragment};
use slackline_view::findings::Headline;
use slackline_workflow::{
    Flow, Node, Workflow,
    answer::{Aim, Prediction, View},
    edit::WorkflowEdit,
};

use self::{editor::Stencil, live::Live, panels::Table, play::Play, staffing::Staffing};
use super::{
    command::Command,
    desk::{Desk, Drawing, Seen, Tab, Work},
    menus,
    offers::Menu,
    scene::{Change, Request, Scene},
    versions::{self, Versions},
};

/// The scene, with the workflow on show and what is known of it.
pub struct WorkflowScene<'a> {
    scene: &'a Scene<'a>,
    pub workflow: &'a Workflow,
    pub live: &'a Live,
}

impl<'a> Deref for WorkflowScene<'a> {
    type Target = Scene<'a>;

    fn deref(&self) -> &Scene<'a> {
        self.scene
    }
}

impl WorkflowScene<'_> {
    /// Changes the workflow.
    pub fn edit(&self, label: &'static str, edits: impl IntoIterator<Item = WorkflowEdit>) {
        self.ask(Request::Change(Change::within(self.workflow, label, edits)));
    }
}

/// What is being worked on, and its answer.
struct Subject {
    workflow: Workflow,
    live: Live,
}

impl Subject {
    /// Whether the workflow that is answered for, which for a variant is its caller, has one.
    fn has_deadline(&self) -> bool {
        self.live.answer.solved.as_ref().is_some_and(|(network, _)| network.deadline.is_some())
    }

    fn scene<'a>(&'a self, scene: &'a Scene) -> WorkflowScene<'a> {
        let workflow = scene.project.workflows.get(&self.workflow.id).unwrap_or(&self.workflow);
        WorkflowScene { scene, workflow, live: &self.live }
    }
}

/// The state of the tools.
struct Workbench {
    /// What the canvas is carrying, while it is.
    carried: Stencil,
    table: Option<Table>,
    play: Option<Play>,
}

struct WorkflowDesk {
    subject: Subject,
    bench: Workbench,
    staffing: Staffing,
    versions: Versions,
    drawn: Seen<(Items<Node>, Items<Flow>)>,
    marked: Seen<(u64, View)>,
    published: Seen<u64>,
}

pub fn desk(id: Id) -> Box<dyn Desk> {
    Box::new(WorkflowDesk {
        subject: Subject { workflow: Workflow { id, ..Workflow::new("") }, live: Live::default() },
        bench: Workbench { carried: Stencil::Activity, table: None, play: None },
        staffing: Staffing::default(),
        versions: Versions::default(),
        drawn: Seen::default(),
        marked: Seen::default(),
        published: Seen::default(),
    })
}

/// The edit that adds an empty one.
pub fn add(id: Id, name: String) -> Vec<Edit> {
    vec![Edit::PutWorkflow(Workflow { id, ..Workflow::new(&name) })]
}

impl Desk for WorkflowDesk {
    fn follow(&mut self, context: &Context, scene: &Scene) {
        self.subject.workflow = self.subject.scene(scene).workflow.clone();
        let Subject { workflow, live } = &mut self.subject;
        self.versions.follow(context, scene, workflow);
        let failures = [
            live.follow(context, scene.history.meaning(), scene.project, workflow),
            self.bench.play.as_mut().and_then(|play| play.follow(context, &live.answer)),
        ];
        failures.into_iter().flatten().for_each(|failure| scene.ask(Request::Fail(failure)));
        self.staffing.follow(context, &self.subject.scene(scene));
    }

    fn headline(&self, _: &Scene) -> Headline {
        self.versions.headline().unwrap_or_else(|| self.subject.live.prediction().headline())
    }

    fn answer_buttons(&mut self, ui: &mut Ui, scene: &Scene) {
        let Workflow { deadline, variant, .. } = &self.subject.workflow;
        if deadline.is_none() && variant.is_none() && ui.button("Set a deadline").clicked() {
            scene.edit_model();
        } else if self.subject.has_deadline() {
            menus::button(ui, scene, Action::Size);
        }
    }

    fn problems(&self) -> &[Problem] {
        &self.subject.live.answer.problems
    }

    fn doubts(&self) -> &[Doubt] {
        let live = &self.subject.live;
        live.current.as_ref().map_or(&live.answer.doubts, Prediction::doubts)
    }

    fn readings(&mut self, scene: &Scene) -> Option<Vec<Reading>> {
        let Subject { workflow, live } = &self.subject;
        // Estimates wander while they tighten, so only the last is published.
        (live.progress().is_none() && self.published.changed(live.version)).then(|| {
            // The figures of a variant are those of the workflow that calls it.
            live.prediction().readings(scene.project.workspace().root_of(workflow))
        })
    }

    fn work(&self) -> Option<Work> {
        let recording = self.bench.play.as_ref().filter(|play| play.is_loading());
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

    fn is_enabled(&self, command: Command, scene: &Scene) -> bool {
        let scene = self.subject.scene(scene);
        match command {
            Command::Version(action) => self.versions.allows(action, &scene, scene.workflow),
            _ => !self.versions.is_reviewing() && self.bench.allows(command, &scene),
        }
    }

    fn is_on(&self, command: Command, scene: &Scene) -> bool {
        match command {
            Command::Table => self.bench.table.is_some(),
            Command::Version(versions::Action::Changes) => self.versions.is_reviewing(),
            Command::Workflow(Action::Play) => self.bench.play.is_some(),
            Command::Workflow(Action::Overlay(view)) => scene.preferences.view == view,
            _ => false,
        }
    }

    fn run(&mut self, command: Command, context: &Context, scene: &Scene) {
        match command {
            Command::Cancel => {
                self.subject.live.cancel();
                self.versions.cancel();
                self.staffing.cancel();
            }
            Command::Workflow(Action::Size) if !self.subject.has_deadline() => {
                scene.edit_model();
                scene.refuse("Set a deadline first. The fix is what it takes to meet it");
            }
            Command::Workflow(Action::Size) => {
                self.staffing.ask(Aim::Cheapest, &self.subject.scene(scene))
            }
            Command::Version(action) => {
                self.versions.run(action, scene, self.subject.scene(scene).workflow)
            }
            Command::Workflow(Action::Simulate) => self.subject.live.restart(),
            _ => self.bench.carry_out(command, context, &self.subject.scene(scene)),
        }
    }

    fn paste(&mut self, text: &str, pointer: Option<Pos2>, scene: &Scene) {
        let workflow = self.subject.scene(scene).workflow;
        match read_fragment(text) {
            _ if self.bench.table.is_some() => scene.refuse("Click the cell to paste into first"),
            Ok(it) => scene.ask(Request::Change(editor::paste(
                scene.project,
                workflow,
                scene.diagram,
                &it,
                pointer,
            ))),
            Err(_) => {
                scene.refuse("The clipboard holds no nodes. To paste numbers, open the table view")
            }
        }
    }

    fn tabs(&self) -> Vec<Tab> {
        panels::TABS.into_iter().chain([staffing::TAB]).chain(self.versions.tabs()).collect()
    }

    fn show_tab(&mut self, tab: Tab, ui: &mut Ui, scene: &Scene) {
        let scene = self.subject.scene(scene);
        match tab {
            staffing::TAB => self.staffing.show(ui, &scene),
            versions::VERSIONS | versions::ROLLOUT => {
                self.versions.show_tab(tab, ui, &scene, scene.workflow)
            }
            _ => panels::show(tab, ui, &scene),
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, scene: &Scene) {
        if self.versions.toolbar(ui, scene, self.subject.scene(scene).workflow) {
            return;
        }
        match (&mut self.bench.table, &mut self.bench.play) {
            (Some(table), _) => table.controls(ui),
            (None, Some(play)) => play.controls(ui),
            (None, None) => drawing::legend(ui, scene),
        }
    }

    fn drawing(&mut self) -> Option<&mut dyn Drawing> {
        if self.versions.is_reviewing() {
            self.drawn = Seen::default();
            return self.versions.drawing();
        }
        self.bench.table.is_none().then_some(self)
    }

    fn centre(&mut self, ui: &mut Ui, scene: &Scene) -> &'static str {
        self.bench.table.iter_mut().for_each(|table| table.show(ui, &self.subject.scene(scene)));
        "Type in a cell, or paste cells from a spreadsheet"
    }
}
