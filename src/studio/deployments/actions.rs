//! The commands of a deployment, and when each is enabled.

use std::path::PathBuf;

use egui::{Context, Key};
use lucide_icons::Icon;
use slackline_base::{progress::Progress, setting::Setting};
use slackline_project::{Edit, ModelId, ModelKind};
use slackline_traces::{
    diagram::MapPart,
    edit::Alteration,
    import::{ENDINGS, Traces},
    load::{Arrows, Deployment, Modelled, Scoring},
};
use slackline_workflow::{Workflow, diagram::place_missing};

use super::{DeploymentEditor, Errand, edits::MapStencil};
use crate::studio::{
    command::{Command, Entry, PLAIN, each, entry, keyed},
    editor::Page,
    files::Purpose,
    frame::{FrameContext, Request},
    job::BackgroundJob,
    offers::Menu,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DeploymentAction {
    Import,
    Listen,
    Stop,
    /// Picks up a stencil, to put down with the pointer.
    Place(MapStencil),
    /// Adds an object to the selected node.
    Append,
    Replicate,
    Pin,
    TryPlan,
    Reset,
    Keep,
    Settle,
    Model,
    WholeTime,
    AsPublished,
    ShowLinks,
}

impl From<DeploymentAction> for Command {
    fn from(action: DeploymentAction) -> Self {
        Self::Deployment(action)
    }
}

impl DeploymentAction {
    pub fn entry(self) -> Entry {
        match self {
            Self::Import => entry("Read traces…", &[]),
            Self::Listen => entry("Start the receiver", &[]),
            Self::Stop => entry("Stop the receiver", &[]),
            Self::Place(MapStencil::Node) => keyed("Create node", Key::N, Icon::Server).carried(),
            Self::Place(MapStencil::Object) => keyed("Create object", Key::O, Icon::Box).carried(),
            Self::Append => keyed("Add an object to the node", Key::A, Icon::PackagePlus),
            Self::Replicate => keyed("Replicate", Key::R, Icon::CopyPlus),
            Self::Pin => keyed("Pin or unpin", Key::P, Icon::Pin),
            Self::TryPlan => entry("Try the plan", &[(PLAIN, Key::F6)]).while_typing(),
            Self::Reset => entry("Take the moves back", &[]),
            Self::Keep => entry("Keep as scenario", &[]),
            Self::Settle => entry("Make this the baseline", &[]),
            Self::Model => keyed("Model this", Key::M, Icon::Workflow),
            Self::WholeTime => entry("Count all traces", &[]),
            Self::AsPublished => entry("Loads as published", &[]),
            Self::ShowLinks => entry("Show links between nodes", &[(PLAIN, Key::Num1)]),
        }
    }
}

pub fn commands() -> Vec<(Menu, Vec<Command>)> {
    use DeploymentAction::*;
    vec![
        (Menu::File, each(&[Import, Listen, Stop])),
        (Menu::Edit, vec![Command::Delete, Replicate.into(), Pin.into()]),
        (Menu::Insert, each(&[Place(MapStencil::Node), Place(MapStencil::Object), Append])),
        (Menu::Arrange, vec![Command::Tidy]),
        (Menu::View, each(&[ShowLinks])),
        (Menu::Analyze, each(&[TryPlan, Reset, Keep, Settle])),
        (Menu::Analyze, each(&[Model, WholeTime, AsPublished])),
        (Menu::Toolbar, vec![Command::Tidy]),
    ]
}

/// What an errand comes back with.
pub enum ErrandResult {
    Read(Box<Deployment>, Vec<String>),
    Modelled(Box<Modelled>),
}

impl DeploymentEditor {
    pub(super) fn allows(&self, command: Command, frame: &FrameContext) -> bool {
        use DeploymentAction::*;
        let (shown, deployment) = (&self.shown, self.shown.deployment());
        let is_live = shown.monitor.url().is_some();
        let Command::Deployment(action) = command else { return command.suits(frame.selection) };
        let selected = frame.selection.only_figure().and_then(|id| shown.part(id, frame));
        match action {
            Import | Listen => !is_live,
            Stop => is_live,
            Place(MapStencil::Object) => !shown.is_measured(),
            Append => !shown.is_measured() && matches!(selected, Some(MapPart::Node(_))),
            Replicate | Pin => shown.selected_copy(frame).is_some(),
            TryPlan => shown.plan().is_some_and(|it| !it.steps.is_empty()),
            Reset | Keep => deployment.has_trials(),
            Settle => !is_live && (deployment.has_trials() || shown.is_measured()),
            Model => deployment.traced.is_some() && !deployment.operations.is_empty(),
            WholeTime => deployment.traced.as_ref().is_some_and(|it| it.range.is_some()),
            Place(MapStencil::Node) | AsPublished | ShowLinks => true,
        }
    }

    pub(super) fn carry_out(&mut self, command: Command, context: &Context, frame: &FrameContext) {
        match command {
            Command::Deployment(action) => self.act(action, context, frame),
            Command::Delete => frame.apply(self.shown.delete(frame)),
            Command::Tidy => self.shown.edit(frame, "Layout", self.shown.unplace()),
            _ => {
                self.errand = None;
                self.shown.cancel();
            }
        }
    }

    fn act(&mut self, action: DeploymentAction, context: &Context, frame: &FrameContext) {
        use DeploymentAction::*;
        let (shown, deployment) = (&self.shown, self.shown.deployment());
        match action {
            Import => frame.ask(Request::Path(Purpose::Import(action.into(), ENDINGS))),
            Listen => {
                if let Err(error) = self.shown.monitor.start() {
                    frame.ask(Request::Fail(error.to_string()));
                }
            }
            Stop => {
                if let Some(measured) = self.shown.monitor.stop().map(Box::new) {
                    self.shown.edit(frame, "Receive traces", [Alteration::Measure(measured)]);
                }
            }
            Place(stencil) => {
                self.carried = stencil;
                frame.ask(Request::Carry { ghost: Box::new(stencil.ghost()), splices: false });
            }
            Append => {
                let node = frame.selection.only_figure().cloned();
                frame.apply(shown.add_object(node, None));
            }
            Replicate => frame.apply(shown.replicate(frame)),
            Pin => frame.apply(shown.toggle_pin(frame)),
            TryPlan => frame.apply(shown.try_plan()),
            Reset => shown.edit(frame, "Take the moves back", shown.untry()),
            Keep => self.keep(frame),
            Settle => shown.edit(frame, "Make this the baseline", [Alteration::Settle]),
            Model => self.model(context, frame),
            WholeTime => self.shown.narrow(frame, None),
            AsPublished => {
                let as_published = !deployment.scoring.as_published;
                let scoring = Scoring { as_published, ..deployment.scoring };
                shown.edit(frame, "Change the definitions", [Alteration::SetScoring(scoring)]);
            }
            ShowLinks => {
                let arrows =
                    if deployment.arrows == Arrows::Links { Arrows::Calls } else { Arrows::Links };
                shown.edit(frame, "Change the arrows", [Alteration::SetArrows(arrows)]);
            }
        }
    }

    /// The trials become a scenario, and the map goes back to the baseline that scenarios start from.
    fn keep(&self, frame: &FrameContext) {
        let tried = self.shown.deployment().objects.iter().filter(|it| !it.try_on.is_empty());
        let changes = tried.map(|it| Setting::Hosts(it.id.clone(), it.try_on.clone())).collect();
        self.shown.edit(frame, "Take the moves back", self.shown.untry());
        frame.ask(Request::Scenario("Moves", changes));
    }

    fn start(
        &mut self,
        context: &Context,
        label: &'static str,
        work: impl FnOnce(&Progress) -> Result<ErrandResult, String> + Send + 'static,
    ) {
        self.errand = Some(Errand(label, BackgroundJob::once(context, work)));
    }

    pub(super) fn import(&mut self, path: PathBuf, context: &Context) {
        self.start(context, "Reading traces", move |progress| {
            let traces = Traces::read(&[path], progress).map_err(|error| error.to_string())?;
            Ok(ErrandResult::Read(Box::new(traces.deployment("")), traces.notes))
        });
    }

    /// The operation that "Model this" takes: the one chosen, within the selected service if there is one.
    pub(super) fn entry_to_model(&self, frame: &FrameContext) -> Option<(String, String)> {
        let service = self.shown.selected_copy(frame).map(|(object, _)| object.service());
        let entries = self.shown.entries();
        let chosen = self.entry.iter().filter(|it| entries.contains(it));
        let mut candidates = chosen.chain(entries);
        candidates.find(|it| service.as_ref().is_none_or(|service| it.0 == *service)).cloned()
    }

    fn model(&mut self, context: &Context, frame: &FrameContext) {
        let (traced, pools) = (self.shown.deployment().traced.clone(), frame.project.pools.clone());
        let Some((traced, (service, name))) = traced.zip(self.entry_to_model(frame)) else {
            return frame.refuse("That object answered no calls. Select another, or none");
        };
        self.start(context, "Modelling", move |_| {
            let mut made =
                traced.model(&service, &name, &pools).map_err(|error| format!("{error}."))?;
            place_missing(&mut made.workflow);
            Ok(ErrandResult::Modelled(Box::new(made)))
        });
    }

    pub(super) fn finish(&self, done: ErrandResult, frame: &FrameContext) {
        let notes = match done {
            ErrandResult::Read(measured, notes) => {
                self.shown.edit(frame, "Read traces", [Alteration::Measure(measured)]);
                frame.run(Command::Fit);
                notes
            }
            ErrandResult::Modelled(made) => {
                let (Modelled { workflow, pools, notes }, id) =
                    (*made, frame.project.workflows.unused_id());
                let workflow = Edit::PutWorkflow(Workflow { id: id.clone(), ..workflow });
                let edits = pools.iter().cloned().map(Edit::PutPool).chain([workflow]);
                frame.change("Model this", edits.collect());
                frame.ask(Request::Show(Page::Model(ModelId(ModelKind::Workflow, id))));
                notes
            }
        };
        frame.ask(Request::Notes(notes));
    }
}
