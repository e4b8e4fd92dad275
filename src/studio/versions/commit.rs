//! The drafts that have changed, and the form that commits them.

use std::collections::HashMap;

use egui::{Button, Context, Key, RichText, TextEdit, Ui};
use slackline_base::items::Id;
use slackline_project::{Edit, Project, versions::VersionEdit};
use slackline_workflow::{
    Workflow,
    versions::{Equivalence, Pending, compare},
};

use crate::studio::{
    editor::Work,
    frame::{FrameContext, Request},
    job::{Answering, Reporter},
    theme::section,
};

/// A variant that a commit would change.
struct ChangedDraft {
    workflow: Workflow,
    is_removed: bool,
    /// How it stands to the version that it replaces, if there is one.
    verdict: Option<Equivalence>,
}

/// What the author has chosen for one changed draft.
#[derive(Default)]
struct DraftChoice {
    is_left_out: bool,
    reason: String,
}

#[derive(Default)]
pub struct Committing {
    entries: Answering<u64, Vec<ChangedDraft>>,
    choices: HashMap<Id, DraftChoice>,
    message: String,
    /// Why the last try failed, and the revision of the project then.
    failure: Option<(u64, String)>,
}

fn entries(project: &Project) -> Vec<ChangedDraft> {
    let entry = |Pending { workflow, replaces, is_removed }| ChangedDraft {
        workflow: Workflow::clone(workflow),
        is_removed,
        verdict: replaces.map(|old| compare(old, workflow, &project.repository.same)),
    };
    project.repository.pending(&project.workflows).into_iter().map(entry).collect()
}

fn text(ui: &mut Ui, text: &mut String, name: &str, hint: &str) -> egui::Response {
    ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(ui.available_width()))
        .accessible_name(name)
}

impl Committing {
    pub fn follow(&mut self, context: &Context, frame: &FrameContext) {
        self.failure.take_if(|(revision, _)| *revision != frame.history.revision());
        self.entries.follow(context, frame, frame.history.revision(), || {
            let project = frame.project.clone();
            move |reporter: &Reporter<Vec<ChangedDraft>>| reporter.send(entries(&project))
        });
    }

    pub fn work(&self) -> Option<Work> {
        self.entries.work("Comparing drafts")
    }

    pub fn show(&mut self, ui: &mut Ui, frame: &FrameContext) {
        let Some(entries) = self.entries.latest().filter(|it| !it.is_empty()) else { return };
        section(ui, "Changes to commit");
        for entry in entries {
            let choice = self.choices.entry(entry.workflow.id.clone()).or_default();
            ui.push_id(&entry.workflow.id, |ui| show_entry(ui, frame, entry, choice));
        }
        let field = text(ui, &mut self.message, "Commit message", "What is this change for?");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let is_ready = !self.message.trim().is_empty();
        let button = ui
            .add_enabled(is_ready, Button::new("Commit"))
            .on_disabled_hover_text("Write a message first");
        if button.clicked() || is_entered && is_ready {
            self.commit(frame);
        }
        if let Some((_, failure)) = &self.failure {
            ui.colored_label(frame.palette.bad, failure);
        }
    }

    fn commit(&mut self, frame: &FrameContext) {
        let Project { repository, workflows, .. } = frame.project;
        let changes = repository.pending(workflows).into_iter().filter_map(|it| {
            match self.choices.get(&it.workflow.id) {
                Some(choice) => (!choice.is_left_out).then_some((it, &*choice.reason)),
                None => Some((it, "")),
            }
        });
        let commit = repository.prepare(&self.message, changes);
        // Tried first, because a refusal is too long for the status bar.
        if let Err(error) = repository.clone().commit(commit.clone(), workflows) {
            self.failure = Some((frame.history.revision(), error.to_string()));
            return;
        }
        (self.choices, self.message) = Default::default();
        frame.change("Commit", vec![VersionEdit::Commit(commit).into()]);
        let done = format!(
            "Made commit {}. Give it a time in the Rollout tab to simulate it",
            repository.commits.len() + 1
        );
        frame.ask(Request::Confirm(done));
    }
}

fn show_entry(
    ui: &mut Ui,
    frame: &FrameContext,
    ChangedDraft { workflow, is_removed, verdict }: &ChangedDraft,
    choice: &mut DraftChoice,
) {
    let (name, mut is_included) = (workflow.label(), !choice.is_left_out);
    ui.checkbox(&mut is_included, &name).accessible_name(format!("Commit {name}"));
    choice.is_left_out = !is_included;
    let remark = match verdict {
        Some(verdict) => verdict.to_string(),
        None if *is_removed => "Deleted.".to_owned(),
        None => "New.".to_owned(),
    };
    ui.label(RichText::new(remark).small().weak());
    if verdict.as_ref().is_some_and(|it| *it != Equivalence::Equivalent) && is_included {
        let field = format!("Reason why {name} is equivalent");
        text(ui, &mut choice.reason, &field, "To assert equivalence, say why");
    } else if *is_removed && ui.button("Bring back").clicked() {
        frame.change("Restore variant", vec![Edit::PutWorkflow(workflow.clone())]);
    }
}
