//! The Rollout tab: when commits happen, and what they do to running cases under each policy.

use egui::{Context, Label, RichText, ScrollArea, Ui, vec2};
use slackline_base::items::Id;
use slackline_project::versions::VersionEdit;
use slackline_simulation::simulator::Settings;
use slackline_view::chart::Exhibit;
use slackline_workflow::{
    Workflow,
    answer::versions::{RolloutAnswer, policy_label},
    versions::{Repository, protocol::Policy, rollout::FollowedCall},
};

use crate::studio::{
    editor::Work,
    exhibit,
    fields::{self, Field, row},
    frame::FrameContext,
    job::{Answering, Reporter},
    theme::{ROW, bold},
};

#[derive(Clone, Copy, Default, PartialEq)]
enum RolloutView {
    #[default]
    OverTime,
    Policies,
    OneCase,
    Schedule,
}

impl RolloutView {
    const ALL: [(Self, &'static str); 4] = [
        (Self::Schedule, "Schedule"),
        (Self::OverTime, "Over time"),
        (Self::Policies, "Policies"),
        (Self::OneCase, "One case"),
    ];
}

/// The answer so far, or why there is none.
type RolloutResult = Result<RolloutAnswer, String>;

#[derive(Default)]
pub struct RolloutTab {
    view: RolloutView,
    policy: Policy,
    /// The definition whose versions are plotted, if the user has picked one.
    definition: Option<Id>,
    /// The case to follow, from 0, if the user has picked one.
    case: Option<u32>,
    answer: Answering<(u64, Repository), RolloutResult>,
    story: Answering<(u64, Policy, u32), Result<Vec<FollowedCall>, String>>,
}

impl RolloutTab {
    pub fn follow(&mut self, context: &Context, frame: &FrameContext, workflow: &Workflow) {
        let question = (frame.history.semantic_revision(), frame.project.repository.clone());
        self.answer.follow(context, frame, question, || {
            let (project, workflow) = (frame.project.clone(), workflow.clone());
            move |reporter: &Reporter<RolloutResult>| {
                let (workspace, repository) = (project.workspace(), &project.repository);
                let (seed, progress) = (Settings::default().seed, &*reporter.progress);
                let grown = |answer: &RolloutAnswer| reporter.send(Ok(answer.clone()));
                let answer = RolloutAnswer::of(
                    workspace, repository, &workflow, None, seed, progress, grown,
                );
                reporter.send(answer.map_err(|halt| halt.to_string()));
            }
        });
        if let (RolloutView::OneCase, Some(Ok(comparison))) = (self.view, self.answer.fresh())
            && comparison.is_complete()
        {
            let (policy, case, seed) = (self.policy, self.followed(comparison), comparison.seed);
            let rollout = comparison.rollout.clone();
            self.story.follow(context, frame, (self.answer.version, policy, case), || {
                move |reporter: &Reporter<_>| {
                    let calls = rollout.follow(policy, case, seed, &reporter.progress);
                    reporter.send(calls.map_err(|halt| halt.to_string()));
                }
            });
        }
    }

    fn followed(&self, comparison: &RolloutAnswer) -> u32 {
        self.case.or(comparison.telling_case()).unwrap_or(0)
    }

    fn plotted(&self, comparison: &RolloutAnswer) -> Id {
        let all = comparison.definitions();
        let picked = self.definition.as_ref().and_then(|it| all.get(it));
        picked.or(all.first()).cloned().unwrap_or_default()
    }

    pub fn work(&self) -> Option<Work> {
        self.answer.work("Simulating the rollout").or_else(|| self.story.work("Following a case"))
    }

    pub fn cancel(&self) {
        self.answer.cancel();
        self.story.cancel();
    }

    pub fn show(&mut self, ui: &mut Ui, frame: &FrameContext) {
        let answer = self.answer.fresh().cloned();
        if matches!(answer, Some(Err(_))) {
            self.view = RolloutView::Schedule;
        }
        let so_far = answer.as_ref().and_then(|it| it.as_ref().ok());
        let comparison = so_far.filter(|it| it.is_complete());
        ui.horizontal(|ui| self.controls(ui, frame, comparison));
        let text = match (&answer, so_far.and_then(RolloutAnswer::headline)) {
            (Some(Err(fault)), _) => RichText::new(fault).color(frame.palette.warning),
            (_, Some(headline)) => RichText::new(headline),
            (_, None) => RichText::new("Simulating the three policies…").weak(),
        };
        let line = ui.add(Label::new(text).truncate());
        if let Some(comparison) = comparison {
            line.on_hover_text(comparison.method());
        }
        for warning in so_far.iter().flat_map(|it| it.rollout.warnings.iter().take(2)) {
            let text = RichText::new(&warning.message).small().color(frame.palette.warning);
            ui.add(Label::new(text).truncate());
        }
        let is_endless = so_far.is_some_and(|it| it.rollout.network.rounds().is_some());
        match (self.view, comparison, self.story.fresh()) {
            (RolloutView::Schedule, ..) => schedule(ui, frame, is_endless),
            (RolloutView::OverTime, Some(it), _) => {
                let charts = [it.mix(self.policy, &self.plotted(it)), it.timeliness()];
                exhibit::gallery(ui, frame, &charts.map(Exhibit::Chart));
            }
            (RolloutView::Policies, Some(it), _) => {
                _ = exhibit::table(ui, frame, &it.policies(), |_| false)
            }
            (_, Some(_), Some(Ok(calls))) if calls.is_empty() => {
                _ = ui.weak("This case makes no call, or never arrives.")
            }
            (_, Some(_), Some(Ok(calls))) => story(ui, calls),
            (_, Some(_), Some(Err(fault))) => _ = ui.weak(fault),
            _ => {}
        }
    }

    fn controls(&mut self, ui: &mut Ui, frame: &FrameContext, comparison: Option<&RolloutAnswer>) {
        for (view, name) in RolloutView::ALL {
            ui.radio_value(&mut self.view, view, name);
        }
        let narrow = |width| vec2(width, ROW - 2.0);
        if matches!(self.view, RolloutView::OverTime | RolloutView::OneCase) {
            let options = Policy::ALL.map(|it| (policy_label(it).to_owned(), it));
            let chosen = ui.allocate_ui(narrow(120.0), |ui| {
                fields::choose(ui, "Policy", policy_label(self.policy), options)
            });
            self.policy = chosen.inner.unwrap_or(self.policy);
        }
        if let Some(comparison) = comparison.filter(|_| self.view == RolloutView::OverTime) {
            let options = comparison.definitions().into_iter().map(|it| (it.to_string(), it));
            let shown = self.plotted(comparison);
            let chosen = ui.allocate_ui(narrow(140.0), |ui| {
                fields::choose(ui, "Definition", shown.as_str(), options)
            });
            self.definition = chosen.inner.or(self.definition.take());
        }
        if let Some(comparison) = comparison.filter(|_| self.view == RolloutView::OneCase) {
            let parse = |text: &str| fields::parse_whole(text, 1..=u32::MAX).map(|it| it - 1);
            let shown = (u64::from(self.followed(comparison)) + 1).to_string();
            ui.weak("Case");
            let typed = ui.allocate_ui(narrow(70.0), |ui| {
                Field::new(frame, "Case to follow").parsed(ui, &shown, parse)
            });
            self.case = typed.inner.or(self.case);
        }
    }
}

/// Two lines for each call: what it bound and why that variant, then why that version.
fn story(ui: &mut Ui, calls: &[FollowedCall]) {
    ui.spacing_mut().interact_size.y = 0.0;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, 1.5 * ROW, calls.len(), |ui, rows| {
        for call in &calls[rows] {
            ui.horizontal(|ui| {
                let FollowedCall { at, variant, version, .. } = call;
                ui.label(bold(format!("At {at}, {} binds {variant} v{version}.", call.title())));
                ui.add(Label::new(RichText::new(format!("{}.", call.choice())).weak()).truncate());
            });
            ui.add(Label::new(format!("{}.", call.reason)).truncate());
        }
    });
}

fn schedule(ui: &mut Ui, frame: &FrameContext, is_endless: bool) {
    let repository = &frame.project.repository;
    let edit = |edit: VersionEdit| frame.change("Schedule rollout", vec![edit.into()]);
    let first = repository.commits.iter().position(|it| it.at.is_some()).unwrap_or(usize::MAX);
    let commit_row = |ui: &mut Ui, position: usize| {
        let (commit, number) = (&repository.commits[position], position + 1);
        let name = format!("Time of commit {number}");
        let hint = if position > first { "with the last" } else { "at the start" };
        let field = Field::new(frame, &name).hint(hint);
        let typed =
            ui.allocate_ui(vec2(90.0, ROW - 2.0), |ui| field.optional_duration(ui, commit.at));
        if let Some(at) = typed.inner {
            edit(VersionEdit::Schedule(position, at));
        }
        ui.add(Label::new(format!("{number}  {}", commit.message)).truncate());
    };
    ui.columns_const(|[commits, settings]| {
        let count = repository.commits.len();
        ScrollArea::vertical().auto_shrink(false).show_rows(
            commits,
            ROW - 2.0,
            count,
            |ui, rows| {
                for position in (0..count).rev().skip(rows.start).take(rows.len()) {
                    ui.horizontal(|ui| commit_row(ui, position));
                }
            },
        );
        let hint = if is_endless { "the loop's horizon" } else { "twice the last time" };
        let length = Field::new(frame, "Length of the rollout").hint(hint);
        if let Some(length) =
            row(settings, "Length", |ui| length.optional_duration(ui, repository.rollout_length))
        {
            edit(VersionEdit::SetRolloutLength(length));
        }
        let protected = Field::new(frame, "Share of protected cases");
        if let Some(share) =
            row(settings, "Protected", |ui| protected.share(ui, repository.protected))
        {
            edit(VersionEdit::SetProtected(share));
        }
        settings.weak("A protected case sees no commit after its start.");
    });
}
