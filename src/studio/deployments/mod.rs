//! The desk for deployments: their map, their loads and advice, and the receiver that feeds them.

mod actions;
mod advice;
mod drawing;
mod editor;
mod inspector;
mod monitor;
mod over_time;
mod subject;
mod tables;

pub use actions::Action;
use egui::{Context, Ui};
use slackline_base::{items::Id, problem::Problem, reading::Reading, verdict::Doubt};
use slackline_project::Edit;
use slackline_traces::{
    edit::DeploymentEdit,
    load::{Arrows, Deployment},
};
use slackline_view::findings::{Headline, Outlook};

use self::{editor::Stencil, subject::Subject, tables::Listing};
use super::{
    canvas::Selection,
    command::Command,
    desk::{Desk, Drawing, Persistence, Seen, Tab, Work},
    job::Job,
    menus,
    offers::Menu,
    scene::{Request, Scene},
};

const ADVICE: Tab = Tab::below("Advice");
const OVER_TIME: Tab = Tab::below("Over time");

/// Work that the user has asked for, with its name in the status bar.
struct Errand(&'static str, Job<Result<actions::Done, String>>);

#[derive(Default)]
struct DeploymentDesk {
    subject: Subject,
    errand: Option<Errand>,
    /// What the canvas is carrying, while it is.
    carried: Stencil,
    /// The service and operation to model, once the user has chosen one.
    entry: Option<(String, String)>,
    /// The time at which a drag across a chart began.
    dragged_from: Option<f64>,
    drawn: Seen<u64>,
    shape: Seen<drawing::Outline>,
    marked: Seen<(u64, Selection)>,
    published: Seen<u64>,
}

pub fn desk(id: Id) -> Box<dyn Desk> {
    Box::new(DeploymentDesk { subject: Subject::of(id), ..DeploymentDesk::default() })
}

/// The edit that adds an empty one.
pub fn add(id: Id, name: String) -> Vec<Edit> {
    vec![Edit::Deployment(DeploymentEdit::Put(Box::new(Deployment {
        id,
        name,
        ..Deployment::default()
    })))]
}

impl Desk for DeploymentDesk {
    fn follow(&mut self, context: &Context, scene: &Scene) {
        self.subject.follow(context, scene);
        match self.errand.as_mut().and_then(|errand| errand.1.poll()).map(Result::flatten) {
            Some(Ok(done)) => self.finish(done, scene),
            Some(Err(failure)) => scene.ask(Request::Fail(failure)),
            None => {}
        }
        self.errand.take_if(|errand| !errand.1.is_running());
    }

    fn headline(&self, _: &Scene) -> Headline {
        let Subject { results, monitor, .. } = &self.subject;
        match monitor.url() {
            Some(url) if !monitor.has_traces() => Headline::new(
                Outlook::Waiting,
                "Waiting for traces.",
                format!("Send OTLP/HTTP to {url}"),
            ),
            _ => results.headline(self.subject.plan().map(|it| &it.plan)),
        }
    }

    fn answer_buttons(&mut self, ui: &mut Ui, scene: &Scene) {
        let deployment = self.subject.deployment();
        let buttons: &[Action] = match self.subject.monitor.url() {
            _ if deployment.has_trials() => &[Action::Keep, Action::Reset],
            Some(_) => &[Action::Stop],
            None if deployment.objects.is_empty() => &[Action::Listen, Action::Import],
            None => &[Action::TryPlan],
        };
        let offered = buttons.iter().filter(|&&action| scene.offers.is_enabled(action.into()));
        offered.for_each(|&action| menus::button(ui, scene, action));
    }

    fn doubts(&self) -> &[Doubt] {
        &self.subject.doubts
    }

    fn problems(&self) -> &[Problem] {
        &self.subject.problems
    }

    fn readings(&mut self, scene: &Scene) -> Option<Vec<Reading>> {
        self.subject.refresh(scene);
        self.published.changed(self.subject.version).then(|| self.subject.results.readings())
    }

    fn work(&self) -> Option<Work> {
        let errand = self
            .errand
            .as_ref()
            .map(|Errand(label, job)| Work { label, done: job.progress().fraction() });
        errand.or_else(|| self.subject.work())
    }

    fn persistence(&self) -> Persistence {
        match self.subject.monitor.url() {
            Some(_) if self.subject.monitor.has_traces() => Persistence::Vital(
                "Live traces are not in the project yet. Stop the receiver first, and they will be.",
            ),
            Some(_) => Persistence::Kept,
            None => Persistence::Dropped,
        }
    }

    fn commands(&self) -> Vec<(Menu, Vec<Command>)> {
        actions::commands()
    }

    fn is_enabled(&self, command: Command, scene: &Scene) -> bool {
        self.allows(command, scene)
    }

    fn is_on(&self, command: Command, _: &Scene) -> bool {
        match command {
            Command::Deployment(Action::AsPublished) => {
                self.subject.deployment().scoring.as_published
            }
            Command::Deployment(Action::ShowLinks) => {
                self.subject.deployment().arrows == Arrows::Links
            }
            _ => false,
        }
    }

    fn run(&mut self, command: Command, context: &Context, scene: &Scene) {
        self.carry_out(command, context, scene);
    }

    fn take_path(&mut self, _: Command, path: std::path::PathBuf, context: &Context, _: &Scene) {
        self.import(path, context);
    }

    fn tabs(&self) -> Vec<Tab> {
        [Tab::INSPECTOR, ADVICE, OVER_TIME]
            .into_iter()
            .chain(Listing::ALL.map(Listing::tab))
            .collect()
    }

    fn show_tab(&mut self, tab: Tab, ui: &mut Ui, scene: &Scene) {
        match Listing::ALL.into_iter().find(|listing| listing.tab() == tab) {
            Some(listing) => self.show_listing(listing, ui, scene),
            None if tab == ADVICE => advice::show(ui, scene, &mut self.subject),
            None if tab == OVER_TIME => self.show_over_time(ui, scene),
            None => inspector::show(ui, scene, &mut self.subject),
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, scene: &Scene) {
        drawing::legend(ui, scene, &self.subject);
    }

    fn drawing(&mut self) -> Option<&mut dyn Drawing> {
        Some(self)
    }
}
