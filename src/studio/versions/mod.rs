//! Versions, variants and rollouts, in the editor of a workflow.

mod actions;
mod commit;
mod history;
pub mod inspector;
mod review;
mod rollout;
mod variants;

pub use actions::{VersionAction, commands};
use egui::{Context, ScrollArea, Ui};
use slackline_base::items::Id;
use slackline_project::{ModelId, ModelKind};
use slackline_view::findings::Headline;
use slackline_workflow::Workflow;

use self::{
    commit::Committing,
    review::{DraftOrVersion, Review},
    rollout::RolloutTab,
};
use super::{
    editor::{Drawing, Page, Seen, Tab, Work},
    frame::{FrameContext, Request},
};

pub const VERSIONS: Tab = Tab::beside("Versions");
pub const ROLLOUT: Tab = Tab::below("Rollout");

#[derive(Default)]
pub struct Versions {
    /// The version that the canvas shows in place of the draft, while there is one.
    review: Option<Review>,
    committing: Committing,
    rollout: RolloutTab,
    has_commits: bool,
    /// The workflows whose calls lead to this one, outermost first.
    callers: Vec<Id>,
    traced: Seen<u64>,
}

fn open(frame: &FrameContext, workflow: &Id) {
    frame.ask(Request::Show(Page::Model(ModelId(ModelKind::Workflow, workflow.clone()))));
}

fn is_open(frame: &FrameContext, tab: Tab) -> bool {
    frame.preferences.open_tab(&frame.offers.tabs, tab.is_beside) == Some(tab)
}

impl Versions {
    /// Keeps the answers up to date, but only for the tabs that are open.
    pub fn follow(&mut self, context: &Context, frame: &FrameContext, workflow: &Workflow) {
        self.has_commits = !frame.project.repository.commits.is_empty();
        if workflow.variant.is_none() {
            self.callers.clear();
        } else if self.traced.changed(frame.history.semantic_revision()) {
            let callers = frame.project.workspace().callers_of(workflow);
            self.callers = callers.into_iter().map(|it| it.id.clone()).collect();
        }
        self.review.take_if(|review| !review.follow(context, frame, workflow));
        if is_open(frame, VERSIONS) {
            self.committing.follow(context, frame);
        }
        if is_open(frame, ROLLOUT) {
            self.rollout.follow(context, frame, workflow);
        }
    }

    pub fn tabs(&self) -> impl Iterator<Item = Tab> {
        [VERSIONS].into_iter().chain(self.has_commits.then_some(ROLLOUT))
    }

    pub fn show_tab(&mut self, tab: Tab, ui: &mut Ui, frame: &FrameContext, workflow: &Workflow) {
        if tab == ROLLOUT {
            return self.rollout.show(ui, frame);
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.push_id(&workflow.id, |ui| {
                if workflow.variant.is_none() {
                    variants::overview(ui, frame);
                } else {
                    history::show(ui, frame, workflow, &mut self.review);
                }
                if let Some(review) = &mut self.review {
                    review.show(ui, frame, workflow);
                }
                if self.review.as_ref().is_none_or(|review| review.shown() == DraftOrVersion::Draft)
                {
                    self.committing.show(ui, frame);
                }
                if self.review.is_none() {
                    variants::of_definition(ui, frame, workflow);
                    variants::synonyms(ui, frame);
                }
            });
        });
    }

    /// Whether the canvas shows a version or a diff, which cannot be edited.
    pub fn is_reviewing(&self) -> bool {
        self.review.is_some()
    }

    pub fn drawing(&mut self) -> Option<&mut dyn Drawing> {
        self.review.as_mut().map(|review| review as _)
    }

    /// The answer of the version on the canvas, if that is not the draft.
    pub fn headline(&self) -> Option<Headline> {
        self.review.as_ref()?.headline()
    }

    /// The breadcrumbs, and what the canvas shows. Returns whether that fills the row.
    pub fn toolbar(&mut self, ui: &mut Ui, frame: &FrameContext, workflow: &Workflow) -> bool {
        variants::breadcrumbs(ui, frame, workflow, &self.callers);
        if let Some(review) = &self.review {
            review.caption(ui, frame);
        }
        self.is_reviewing()
    }

    pub fn work(&self) -> Option<Work> {
        let review = self.review.as_ref().and_then(Review::work);
        review.or_else(|| self.rollout.work()).or_else(|| self.committing.work())
    }

    pub fn cancel(&self) {
        if let Some(review) = &self.review {
            review.cancel();
        }
        self.rollout.cancel();
    }
}
