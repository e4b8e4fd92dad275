//! The Rollout tab: when commits happen, and what they do to running cases under each policy.

use std::sync::Arc;

use egui::{Context, Label, RichText, ScrollArea, Ui, vec2};
use slackline_base::{items::Id, progress::Progress};
use slackline_project::{Project, versions::VersionEdit};
use slackline_simulation::simulator::Settings;
use slackline_view::chart::Exhibit;
use slackline_workflow::{
    Workflow,
    answer::versions::{Comparison, policy_label},
    versions::{
        Repository,
        protocol::Policy,
        rollout::{Call, Rollout},
    },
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
enum View {
    #[default]
    OverTime,
    Policies,
    OneCase,
    Schedule,
}

impl View {
    const ALL: [(Self, &'static str); 4] = [
        (Self::Schedule, "Schedule"),
        (Self::OverTime, "Over time"),
        (Self::Policies, "Policies"),
        (Self::OneCase, "One case"),
    ];
}

/// A comparison, or why there is none.
type Answer = Result<Arc<Comparison>, String>;

#[derive(Default)]
pub struct RolloutTab {
    view: View,
    policy: Policy,
    /// The definition whose versions are plotted, if the user has picked one.
    definition: Option<Id>,
    /// The case to follow, from 0, if the user has picked one.
    case: Option<u32>,
    answer: Answering<(u64, Repository), Answer>,
    story: Answering<(u64, Policy, u32), Result<Vec<Call>, String>>,
}

fn answer(project: &Project, workflow: &Workflow, progress: &Progress) -> Answer {
    let rollout = Rollout::new(project.workspace(), &project.repository, workflow)
        .map_err(|it| it[0].to_string())?;
    Comparison::of(rollout, None, Settings::default().seed, progress)
        .map(Arc::new)
        .map_err(|halt| halt.to_string())
}

impl RolloutTab {
    pub fn follow(&mut self, context: &Context, frame: &FrameContext, workflow: &Workflow) {
        let question = (frame.history.semantic_revision(), frame.project.repository.clone());
        self.answer.follow(context, frame, question, || {
            let (project, workflow) = (frame.project.clone(), workflow.clone());
            move |reporter: &Reporter<Answer>| {
                reporter.send(answer(&project, &workflow, &reporter.progress))
            }
        });
        if let (View::OneCase, Some(Ok(comparison))) = (self.view, self.answer.fresh()) {
            let (comparison, policy, case) =
                (Arc::clone(comparison), self.policy, self.followed(comparison));
            self.story.follow(context, frame, (self.answer.version, policy, case), || {
                move |reporter: &Reporter<_>| {
                    let calls = comparison.rollout.follow(
                        policy,
                        case,
                        comparison.seed,
                        &reporter.progress,
                    );
                    reporter.send(calls.map_err(|halt| halt.to_string()));
                }
            });
        }
    }

    fn followed(&self, comparison: &Comparison) -> u32 {
        self.case.or(comparison.telling_case()).unwrap_or(0)
    }

    fn plotted(&self, comparison: &Comparison) -> Id {
        let all = comparison.definitions();
        self.definition
            .as_ref()
            .and_then(|it| all.get(it))
            .or(all.first())
            .cloned()
            .unwrap_or_default()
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
            self.view = View::Schedule;
        }
        let comparison = answer.as_ref().and_then(|it| it.as_deref().ok());
        ui.horizontal(|ui| self.controls(ui, frame, comparison));
        let (text, more) = match &answer {
            None => (RichText::new("Simulating the three policies…").weak(), String::new()),
            Some(Err(fault)) => (RichText::new(fault).color(frame.palette.warning), String::new()),
            Some(Ok(it)) => (RichText::new(it.headline()), it.method()),
        };
        let line = ui.add(Label::new(text).truncate());
        (!more.is_empty()).then(|| line.on_hover_text(more));
        for warning in comparison.iter().flat_map(|it| it.rollout.warnings.iter().take(2)) {
            ui.add(
                Label::new(RichText::new(&warning.message).small().color(frame.palette.warning))
                    .truncate(),
            );
        }
        match (self.view, comparison, self.story.fresh()) {
            (View::Schedule, ..) => schedule(
                ui,
                frame,
                comparison.is_some_and(|it| it.rollout.network.rounds().is_some()),
            ),
            (View::OverTime, Some(it), _) => {
                exhibit::gallery(
                    ui,
                    frame,
                    &[it.mix(self.policy, &self.plotted(it)), it.timeliness()].map(Exhibit::Chart),
                );
            }
            (View::Policies, Some(it), _) => {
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

    fn controls(&mut self, ui: &mut Ui, frame: &FrameContext, comparison: Option<&Comparison>) {
        View::ALL
            .into_iter()
            .for_each(|(view, name)| _ = ui.radio_value(&mut self.view, view, name));
        let narrow = |width| vec2(width, ROW - 2.0);
        if matches!(self.view, View::OverTime | View::OneCase) {
            let options = Policy::ALL.map(|it| (policy_label(it).to_owned(), it));
            let chosen = ui.allocate_ui(narrow(120.0), |ui| {
                fields::choose(ui, "Policy", policy_label(self.policy), options)
            });
            self.policy = chosen.inner.unwrap_or(self.policy);
        }
        if let Some(comparison) = comparison.filter(|_| self.view == View::OverTime) {
            let options = comparison.definitions().into_iter().map(|it| (it.to_string(), it));
            let shown = self.plotted(comparison);
            let chosen = ui.allocate_ui(narrow(140.0), |ui| {
                fields::choose(ui, "Definition", shown.as_str(), options)
            });
            self.definition = chosen.inner.or(self.definition.take());
        }
        if let Some(comparison) = comparison.filter(|_| self.view == View::OneCase) {
            let parse = |text: &str| fields::parse_whole(text, 1..=u32::MAX).map(|it| it - 1);
            let shown = (u64::from(self.followed(comparison)) + 1).to_string();
            ui.weak("Case");
            let typed = ui.allocate_ui(narrow(70.0), |ui| {
                Field::new(frame, "Case to follow").parsed(ui, &shown, parse).0
            });
            self.case = typed.inner.or(self.case);
        }
    }
}

/// Two lines for each call: what it bound and why that variant, then why that version.
fn story(ui: &mut Ui, calls: &[Call]) {
    ui.spacing_mut().interact_size.y = 0.0;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, 1.5 * ROW, calls.len(), |ui, rows| {
        for call in &calls[rows] {
            ui.horizontal(|ui| {
                ui.label(bold(format!(
                    "At {}, {} binds {} v{}.",
                    call.at,
                    call.title(),
                    call.variant,
                    call.version
                )));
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
    ui.columns_const(|[commits, settings]| {
        ScrollArea::vertical().auto_shrink(false).show_rows(
            commits,
            ROW - 2.0,
            repository.commits.len(),
            |ui, rows| {
                for (position, commit) in
                    repository.commits.iter().enumerate().rev().skip(rows.start).take(rows.len())
                {
                    ui.horizontal(|ui| {
                        let name = format!("Time of commit {}", position + 1);
                        let field = Field::new(frame, &name).hint(if position > first {
                            "with the last"
                        } else {
                            "at the start"
                        });
                        let typed = ui.allocate_ui(vec2(90.0, ROW - 2.0), |ui| {
                            field.optional_duration(ui, commit.at)
                        });
                        typed
                            .inner
                            .into_iter()
                            .for_each(|at| edit(VersionEdit::Schedule(position, at)));
                        ui.add(
                            Label::new(format!("{}  {}", position + 1, commit.message)).truncate(),
                        );
                    });
                }
            },
        );
        let length = Field::new(frame, "Length of the rollout").hint(if is_endless {
            "the loop's horizon"
        } else {
            "twice the last time"
        });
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
