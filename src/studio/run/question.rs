//! The question before a run: what will run, where, and whether to go on with the last one.

use std::{path::PathBuf, sync::Arc, time::Duration};

use egui::{Button, Context, Frame, Label, Modal, RichText, ScrollArea, TextEdit, Ui};
use slackline_base::progress::Progress;
use slackline_pipeline::{Effort, Pipeline, Plan, Task, Timetable, schedule};
use slackline_runner::{Journal, Outset, Preview, Ruling, Run, RunError, Setup, Step};

use crate::studio::{
    APP_ID,
    fields::{choose, row},
    frame::FrameContext,
    theme::{GAP, bold},
};

/// How long the window waits for a schedule, if the editor has none yet.
const HASTY: Duration = Duration::from_millis(100);
/// How many jobs are listed before the rest are asked for.
const PAGE: usize = 200;

const RULINGS: [(&str, Option<Ruling>); 3] = [
    ("Leave it, and what depends on it", None),
    ("Run it again", Some(Ruling::Rerun)),
    ("Count it as done", Some(Ruling::Done)),
];

pub enum Answer {
    Run(Arc<Run>),
    Cancel,
}

/// Beside the project's file. One without a file has its runs in the studio's own folder.
pub fn setup(frame: &FrameContext, pipeline: &Pipeline) -> Setup {
    frame.origin.map(|file| Setup::beside(file, pipeline)).unwrap_or_else(|| {
        let folder = eframe::storage_dir(APP_ID).unwrap_or_default().join("runs");
        let journal =
            Journal::within(&folder, &format!("{} {}", pipeline.label(), pipeline.id).into());
        Setup { journal, ..Setup::beside(&PathBuf::from("unsaved"), pipeline) }
    })
}

/// A schedule for a pipeline that has none yet.
pub fn hasty_timetable(plan: &Plan) -> Timetable {
    schedule(plan, &Effort::lasting(HASTY), &Progress::default(), drop).timetable
}

pub struct Question {
    pipeline: Pipeline,
    timetable: Timetable,
    setup: Setup,
    /// Both are for this run only.
    database: String,
    password: String,
    offer: Result<(Arc<Run>, Preview), RunError>,
    can_resume: bool,
    listed: usize,
}

impl Question {
    pub fn new(
        frame: &FrameContext,
        pipeline: &Pipeline,
        known: Option<&Timetable>,
    ) -> Result<Self, RunError> {
        let plan = pipeline.plan()?;
        let mut question = Self {
            pipeline: pipeline.clone(),
            timetable: known
                .filter(|it| it.spans.len() == plan.len())
                .cloned()
                .unwrap_or_else(|| hasty_timetable(&plan)),
            setup: setup(frame, pipeline),
            database: pipeline.database.clone(),
            password: String::new(),
            offer: Err(RunError::NothingToRun),
            can_resume: false,
            listed: PAGE,
        };
        question.revise();
        match question.offer {
            Err(RunError::NothingToRun) => return Err(RunError::NothingToRun),
            // Going on is the choice that repeats nothing.
            _ if question.can_resume => question.setup.resume = true,
            _ => return Ok(question),
        }
        question.revise();
        Ok(question)
    }

    fn revise(&mut self) {
        let typed = |name: &str| {
            (name == "PGPASSWORD" && !self.password.is_empty()).then(|| self.password.clone())
        };
        let environment = |name: &str| typed(name).or_else(|| std::env::var(name).ok());
        let setup = Setup { database: Some(self.database.clone()), ..self.setup.clone() };
        let run = Run::prepare(&self.pipeline, setup, &environment, |_| self.timetable.clone());
        self.offer = run.and_then(|run| run.preview().map(|preview| (Arc::new(run), preview)));
        self.can_resume |= self.offer.as_ref().is_ok_and(|(_, preview)| preview.can_resume);
    }

    pub fn show(&mut self, context: &Context, frame: &FrameContext) -> Option<Answer> {
        let border = Frame::popup(&context.global_style()).inner_margin(16);
        let modal = Modal::new(egui::Id::unique("run")).frame(border).show(context, |ui| {
            ui.set_width(680.0);
            ui.add(
                Label::new(RichText::new(format!("Run \"{}\"?", self.pipeline.label())).heading())
                    .truncate(),
            );
            ui.add_space(GAP);
            let room = (context.content_rect().height() - 180.0).min(620.0);
            let area = ScrollArea::vertical().max_height(room).min_scrolled_height(room);
            if area.show(ui, |ui| self.choices(ui) | self.describe(ui, frame)).inner {
                self.revise();
            }
            ui.add_space(GAP);
            ui.horizontal(|ui| self.buttons(ui)).inner
        });
        let is_closed = modal.should_close();
        modal.inner.or(is_closed.then_some(Answer::Cancel))
    }

    /// Enter takes neither, as the first cannot be undone.
    fn buttons(&self, ui: &mut Ui) -> Option<Answer> {
        let label = if self.setup.resume { "Resume now" } else { "Run now" };
        let agrees =
            ui.add_enabled(self.offer.is_ok(), Button::new(label).selected(true)).clicked();
        let declines = ui.button("Cancel").clicked();
        let run = self.offer.as_ref().ok().filter(|_| agrees).map(|(run, _)| Arc::clone(run));
        run.map(Answer::Run).or(declines.then_some(Answer::Cancel))
    }

    /// True if one was changed.
    fn choices(&mut self, ui: &mut Ui) -> bool {
        let mut changed = false;
        if self.pipeline.jobs.iter().any(|job| matches!(job.task, Task::Sql(_))) {
            let fields = [
                (
                    "Address",
                    &mut self.database,
                    "postgresql://user@host/name, or as the PG variables say",
                ),
                (
                    "Password",
                    &mut self.password,
                    "From PGPASSWORD or .pgpass. One typed here is not kept",
                ),
            ];
            for (name, text, hint) in fields {
                let edit = TextEdit::singleline(text).hint_text(hint).password(name == "Password");
                let add =
                    |ui: &mut Ui| ui.add(edit.desired_width(f32::INFINITY)).accessible_name(name);
                changed |= row(ui, name, add).changed();
            }
        }
        if self.can_resume {
            let label = "Go on with the last run, and repeat nothing that it finished";
            changed |= ui.checkbox(&mut self.setup.resume, label).changed();
        }
        changed
    }

    /// True if a ruling was changed.
    fn describe(&mut self, ui: &mut Ui, frame: &FrameContext) -> bool {
        let preview = match &self.offer {
            Ok((_, preview)) => preview,
            Err(error) => {
                ui.colored_label(frame.palette.bad, error.to_string());
                return false;
            }
        };
        for (label, value) in &preview.facts {
            row(ui, label, |ui| ui.add(Label::new(value).wrap()));
        }
        for warning in &preview.warnings {
            ui.colored_label(frame.palette.warning, warning);
        }
        let mut changed = false;
        for step in preview.steps.iter().take(self.listed) {
            ui.separator();
            changed |= ui.push_id(&step.job, |ui| show_step(ui, step, &mut self.setup)).inner;
        }
        let rest = preview.steps.len().saturating_sub(self.listed);
        if rest > 0 && ui.button(format!("Show more of the other {rest} jobs")).clicked() {
            self.listed += PAGE;
        }
        changed
    }
}

/// True if its ruling was changed.
fn show_step(ui: &mut Ui, step: &Step, setup: &mut Setup) -> bool {
    ui.horizontal_wrapped(|ui| {
        ui.label(bold(&step.name));
        ui.weak(format!("at {}: {}", step.start, step.terms));
    });
    if step.outset != Outset::Done && !step.text.is_empty() {
        ui.add(Label::new(RichText::new(&step.text).monospace()).wrap());
    }
    if step.outset != Outset::InDoubt {
        return false;
    }
    let ruling = setup.rulings.get(&step.job).copied();
    let shown = RULINGS.iter().find(|it| it.1 == ruling).map_or("", |it| it.0);
    let options = RULINGS.map(|(label, ruling)| (label.to_owned(), ruling));
    let name = format!("If the fate of {} is unknown", step.name);
    let Some(chosen) = row(ui, "If unknown", |ui| choose(ui, &name, shown, options)) else {
        return false;
    };
    setup.rulings.remove(&step.job);
    setup.rulings.extend(chosen.map(|ruling| (step.job.clone(), ruling)));
    true
}
