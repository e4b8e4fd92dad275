//! The editor for deployments: their map, their loads and advice, and the receiver that feeds them.

mod actions;
mod advice;
mod drawing;
mod edits;
mod inspector;
mod monitor;
mod over_time;
mod shown;
mod tables;

use std::path::PathBuf;

pub use actions::DeploymentAction;
use egui::{Context, Ui};
use slackline_base::{items::Id, problem::Problem, reading::Reading, verdict::Doubt};
use slackline_project::Edit;
use slackline_traces::{
    edit::DeploymentEdit,
    load::{Arrows, Deployment},
};
use slackline_view::findings::{Headline, Outlook};

use self::{edits::MapStencil, shown::ShownDeployment, tables::TABLES};
use super::{
    canvas::Selection,
    command::Command,
    editor::{Drawing, Editor, Persistence, Seen, Tab, Work},
    frame::{FrameContext, Request},
    job::BackgroundJob,
    menus,
    offers::Menu,
};

const ADVICE: Tab = Tab::below("Advice");
const OVER_TIME: Tab = Tab::below("Over time");

/// Work that the user has asked for, with its name in the status bar.
struct Errand(&'static str, BackgroundJob<Result<actions::ErrandResult, String>>);

#[derive(Default)]
struct DeploymentEditor {
    shown: ShownDeployment,
    errand: Option<Errand>,
    /// The stencil that was last picked up, to be put down with the pointer.
    carried: MapStencil,
    /// The service and operation to model, once the user has chosen one.
    entry: Option<(String, String)>,
    /// The time at which a drag across a chart began.
    dragged_from: Option<f64>,
    drawn: Seen<u64>,
    shape: Seen<drawing::MapShape>,
    marked: Seen<(u64, Selection)>,
    published: Seen<u64>,
}

pub fn editor(id: Id) -> Box<dyn Editor> {
    Box::new(DeploymentEditor { shown: ShownDeployment::of(id), ..DeploymentEditor::default() })
}

/// The edit that adds an empty one.
pub fn add(id: Id, name: String) -> Vec<Edit> {
    let deployment = Deployment { id, name, ..Deployment::default() };
    vec![Edit::Deployment(DeploymentEdit::Put(Box::new(deployment)))]
}

impl Editor for DeploymentEditor {
    fn follow(&mut self, context: &Context, frame: &FrameContext) {
        self.shown.follow(context, frame);
        match self.errand.as_mut().and_then(|errand| errand.1.poll()).map(Result::flatten) {
            Some(Ok(done)) => self.finish(done, frame),
            Some(Err(failure)) => frame.ask(Request::Fail(failure)),
            None => {}
        }
        self.errand.take_if(|errand| !errand.1.is_running());
    }

    fn headline(&self, _: &FrameContext) -> Headline {
        let ShownDeployment { answer, monitor, .. } = &self.shown;
        match monitor.url() {
            Some(url) if !monitor.has_traces() => Headline::new(
                Outlook::Waiting,
                "Waiting for traces.",
                format!("Send OTLP/HTTP to {url}"),
            ),
            _ => answer.headline(self.shown.plan()),
        }
    }

    fn answer_buttons(&mut self, ui: &mut Ui, frame: &FrameContext) {
        let deployment = self.shown.deployment();
        let buttons: &[DeploymentAction] = match self.shown.monitor.url() {
            _ if deployment.has_trials() => &[DeploymentAction::Keep, DeploymentAction::Reset],
            Some(_) => &[DeploymentAction::Stop],
            None if deployment.objects.is_empty() => {
                &[DeploymentAction::Listen, DeploymentAction::Import]
            }
            None => &[DeploymentAction::TryPlan],
        };
        menus::enabled_buttons(ui, frame, buttons);
    }

    fn doubts(&self) -> &[Doubt] {
        &self.shown.doubts
    }

    fn problems(&self) -> &[Problem] {
        &self.shown.problems
    }

    fn readings(&mut self, frame: &FrameContext) -> Option<Vec<Reading>> {
        self.shown.refresh(frame);
        self.published.changed(self.shown.version).then(|| self.shown.answer.readings())
    }

    fn work(&self) -> Option<Work> {
        match &self.errand {
            Some(Errand(label, job)) => Some(Work { label, done: job.progress().fraction() }),
            None => self.shown.work(),
        }
    }

    fn persistence(&self) -> Persistence {
        match self.shown.monitor.url() {
            Some(_) if self.shown.monitor.has_traces() => Persistence::Vital(
                "Live traces are not in the project yet. Stop the receiver first, and they will be.",
            ),
            Some(_) => Persistence::Kept,
            None => Persistence::Dropped,
        }
    }

    fn commands(&self) -> Vec<(Menu, Vec<Command>)> {
        actions::commands()
    }

    fn is_enabled(&self, command: Command, frame: &FrameContext) -> bool {
        self.allows(command, frame)
    }

    fn is_on(&self, command: Command, _: &FrameContext) -> bool {
        let deployment = self.shown.deployment();
        match command {
            Command::Deployment(DeploymentAction::AsPublished) => deployment.scoring.as_published,
            Command::Deployment(DeploymentAction::ShowLinks) => deployment.arrows == Arrows::Links,
            _ => false,
        }
    }

    fn run(&mut self, command: Command, context: &Context, frame: &FrameContext) {
        self.carry_out(command, context, frame);
    }

    fn take_path(&mut self, _: Command, path: PathBuf, context: &Context, _: &FrameContext) {
        self.import(path, context);
    }

    fn tabs(&self) -> Vec<Tab> {
        [Tab::INSPECTOR, ADVICE, OVER_TIME].into_iter().chain(TABLES.map(|it| it.1)).collect()
    }

    fn show_tab(&mut self, tab: Tab, ui: &mut Ui, frame: &FrameContext) {
        match TABLES.into_iter().find(|it| it.1 == tab) {
            Some((kind, _, hint)) if self.shown.table(kind).0.rows.is_empty() => {
                drop(ui.weak(hint))
            }
            Some((kind, ..)) => self.show_table(kind, ui, frame),
            None if tab == ADVICE => advice::show(ui, frame, &mut self.shown),
            None if tab == OVER_TIME => self.show_over_time(ui, frame),
            None => inspector::show(ui, frame, &mut self.shown),
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, frame: &FrameContext) {
        drawing::legend(ui, frame, &self.shown);
    }

    fn drawing(&mut self) -> Option<&mut dyn Drawing> {
        Some(self)
    }
}
