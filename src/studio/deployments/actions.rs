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
    command::{Command, Entry, PLAIN, entry},
    editor::Page,
    files::Purpose,
    frame::{Change, FrameContext, Request},
    job::BackgroundJob,
    offers::Menu,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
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

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self::Deployment(action)
    }
}

impl Action {
    pub fn entry(self) -> Entry {
        match self {
            Self::Import => entry("Read traces…", &[]),
            Self::Listen => entry("Start the receiver", &[]),
            Self::Stop => entry("Stop the receiver", &[]),
            Self::Place(MapStencil::Node) => {
                entry("Create node", &[(PLAIN, Key::N)]).icon(Icon::Server).carried()
            }
            Self::Place(MapStencil::Object) => {
                entry("Create object", &[(PLAIN, Key::O)]).icon(Icon::Box).carried()
            }
            Self::Append => {
                entry("Add an object to the node", &[(PLAIN, Key::A)]).icon(Icon::PackagePlus)
            }
            Self::Replicate => entry("Replicate", &[(PLAIN, Key::R)]).icon(Icon::CopyPlus),
            Self::Pin => entry("Pin or unpin", &[(PLAIN, Key::P)]).icon(Icon::Pin),
            Self::TryPlan => entry("Try the plan", &[(PLAIN, Key::F6)]).while_typing(),
            Self::Reset => entry("Take the moves back", &[]),
            Self::Keep => entry("Keep as scenario", &[]),
            Self::Settle => entry("Make this the baseline", &[]),
            Self::Model => entry("Model this", &[(PLAIN, Key::M)]).icon(Icon::Workflow),
            Self::WholeTime => entry("Count all traces", &[]),
            Self::AsPublished => entry("Loads as published", &[]),
            Self::ShowLinks => entry("Show links between nodes", &[(PLAIN, Key::Num1)]),
        }
    }
}

pub fn commands() -> Vec<(Menu, Vec<Command>)> {
    use Action::*;
    let own = |actions: &[Action]| actions.iter().copied().map(Command::from).collect();
    vec![
        (Menu::File, own(&[Import, Listen, Stop])),
        (Menu::Edit, vec![Command::Delete, Replicate.into(), Pin.into()]),
        (Menu::Insert, own(&[Place(MapStencil::Node), Place(MapStencil::Object), Append])),
        (Menu::Arrange, vec![Command::Tidy]),
        (Menu::View, own(&[ShowLinks])),
        (Menu::Analyze, own(&[TryPlan, Reset, Keep, Settle])),
        (Menu::Analyze, own(&[Model, WholeTime, AsPublished])),
        (Menu::Toolbar, vec![Command::Tidy]),
    ]
}

/// What an errand comes back with.
pub enum ErrandResult {
    Read(Box<Deployment>, Vec<String>),
    Modelled(Box<Modelled>),
}

fn apply(frame: &FrameContext, change: Option<Change>) {
    if let Some(change) = change {
        frame.ask(Request::Change(change));
    }
}

impl DeploymentEditor {
    pub(super) fn allows(&self, command: Command, frame: &FrameContext) -> bool {
        let (shown, deployment) = (&self.shown, self.shown.deployment());
        let is_live = shown.monitor.url().is_some();
        let action = match command {
            Command::Deployment(action) => action,
            Command::Delete => return !frame.selection.is_empty(),
            _ => return true,
        };
        let selected = frame.selection.only_figure().and_then(|id| shown.part(id, frame));
        match action {
            Action::Import | Action::Listen => !is_live,
            Action::Stop => is_live,
            Action::Place(MapStencil::Object) => !shown.is_measured(),
            Action::Append => !shown.is_measured() && matches!(selected, Some(MapPart::Node(_))),
            Action::Replicate | Action::Pin => shown.selected_copy(frame).is_some(),
            Action::TryPlan => shown.plan().is_some_and(|it| !it.steps.is_empty()),
            Action::Reset | Action::Keep => deployment.has_trials(),
            Action::Settle => !is_live && (deployment.has_trials() || shown.is_measured()),
            Action::Model => deployment.traced.is_some() && !deployment.operations.is_empty(),
            Action::WholeTime => deployment.traced.as_ref().is_some_and(|it| it.range.is_some()),
            Action::Place(MapStencil::Node) | Action::AsPublished | Action::ShowLinks => true,
        }
    }

    pub(super) fn carry_out(&mut self, command: Command, context: &Context, frame: &FrameContext) {
        match command {
            Command::Deployment(action) => self.act(action, context, frame),
            Command::Delete => apply(frame, self.shown.delete(frame)),
            Command::Tidy => self.shown.edit(frame, "Layout", self.shown.unplace()),
            _ => {
                self.errand = None;
                self.shown.cancel();
            }
        }
    }

    fn act(&mut self, action: Action, context: &Context, frame: &FrameContext) {
        let (shown, deployment) = (&self.shown, self.shown.deployment());
        match action {
            Action::Import => frame.ask(Request::Path(Purpose::Import(action.into(), ENDINGS))),
            Action::Listen => {
                if let Err(error) = self.shown.monitor.start() {
                    frame.ask(Request::Fail(error.to_string()));
                }
            }
            Action::Stop => {
                if let Some(measured) = self.shown.monitor.stop().map(Box::new) {
                    self.shown.edit(frame, "Receive traces", [Alteration::Measure(measured)]);
                }
            }
            Action::Place(stencil) => {
                self.carried = stencil;
                frame.ask(Request::Carry { ghost: Box::new(stencil.ghost()), splices: false });
            }
            Action::Append => {
                let node = frame.selection.only_figure().cloned();
                frame.ask(Request::Change(shown.add_object(node, None)));
            }
            Action::Replicate => apply(frame, shown.replicate(frame)),
            Action::Pin => apply(frame, shown.toggle_pin(frame)),
            Action::TryPlan => apply(frame, shown.try_plan()),
            Action::Reset => shown.edit(frame, "Take the moves back", shown.untry()),
            Action::Keep => self.keep(frame),
            Action::Settle => shown.edit(frame, "Make this the baseline", [Alteration::Settle]),
            Action::Model => self.model(context, frame),
            Action::WholeTime => self.shown.narrow(frame, None),
            Action::AsPublished => {
                let as_published = !deployment.scoring.as_published;
                let scoring = Scoring { as_published, ..deployment.scoring };
                shown.edit(frame, "Change the definitions", [Alteration::SetScoring(scoring)]);
            }
            Action::ShowLinks => {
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
