//! The dialog before a run: what will run, where, and whether to go on with the last one.

use std::{path::PathBuf, sync::Arc, time::Duration};

use egui::{Button, Context, Frame, Label, Modal, RichText, ScrollArea, TextEdit, Ui};
use slackline_base::progress::Progress;
use slackline_pipeline::{Job, JobTimetable, Pipeline, PipelinePlan, ScheduleEffort, schedule};
use slackline_runner::{
    JobPreview, Journal, Ruling, Run, RunError, RunPreview, Setup, StartingState,
};

use crate::studio::{
    APP_ID,
    fields::{choose, row},
    frame::FrameContext,
    theme::{GAP, bold},
};

/// How long the window waits for a schedule, if the editor has none yet.
const QUICK_SEARCH: Duration = Duration::from_millis(100);
/// How many jobs are listed before the rest are asked for.
const PAGE: usize = 200;

const RULINGS: [(&str, Option<Ruling>); 3] = [
    ("Leave it, and what depends on it", None),
    ("Run it again", Some(Ruling::Rerun)),
    ("Count it as done", Some(Ruling::Done)),
];

pub enum RunDecision {
    Run(Arc<Run>),
    Cancel,
}

/// Keeps the journal beside the project's file, or in the studio's own folder if there is no file.
pub fn setup(frame: &FrameContext, pipeline: &Pipeline) -> Setup {
    frame.origin.map(|file| Setup::beside(file, pipeline)).unwrap_or_else(|| {
        let folder = eframe::storage_dir(APP_ID).unwrap_or_default().join("runs");
        let journal =
            Journal::within(&folder, &format!("{} {}", pipeline.label(), pipeline.id).into());
        Setup { journal, ..Setup::beside(&PathBuf::from("unsaved"), pipeline) }
    })
}

/// A schedule for a pipeline that has none yet.
pub fn quick_timetable(plan: &PipelinePlan) -> JobTimetable {
    schedule(plan, &ScheduleEffort::lasting(QUICK_SEARCH), &Progress::default(), drop).timetable
}

pub struct RunDialog {
    pipeline: Pipeline,
    timetable: JobTimetable,
    setup: Setup,
    /// The address and the password as typed, which are for this run only.
    database: String,
    password: String,
    offer: Result<(Arc<Run>, RunPreview), RunError>,
    can_resume: bool,
    listed: usize,
}

impl RunDialog {
    pub fn new(
        frame: &FrameContext,
        pipeline: &Pipeline,
        known: Option<&JobTimetable>,
    ) -> Result<Self, RunError> {
        let plan = pipeline.plan()?;
        let known = known.filter(|it| it.spans.len() == plan.len());
        let mut dialog = Self {
            pipeline: pipeline.clone(),
            timetable: known.cloned().unwrap_or_else(|| quick_timetable(&plan)),
            setup: setup(frame, pipeline),
            database: pipeline.database.clone(),
            password: String::new(),
            offer: Err(RunError::NothingToRun),
            can_resume: false,
            listed: PAGE,
        };
        dialog.revise();
        match dialog.offer {
            Err(RunError::NothingToRun) => return Err(RunError::NothingToRun),
            // Going on is the choice that repeats nothing.
            _ if dialog.can_resume => dialog.setup.resume = true,
            _ => return Ok(dialog),
        }
        dialog.revise();
        Ok(dialog)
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

    pub fn show(&mut self, context: &Context, frame: &FrameContext) -> Option<RunDecision> {
        let border = Frame::popup(&context.global_style()).inner_margin(16);
        let modal = Modal::new(egui::Id::unique("run")).frame(border).show(context, |ui| {
            ui.set_width(680.0);
            let title = RichText::new(format!("Run \"{}\"?", self.pipeline.label()));
            ui.add(Label::new(title.heading()).truncate());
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
        modal.inner.or(is_closed.then_some(RunDecision::Cancel))
    }

    /// The Enter key presses neither button, because a run cannot be undone.
    fn buttons(&self, ui: &mut Ui) -> Option<RunDecision> {
        let label = if self.setup.resume { "Resume now" } else { "Run now" };
        let agrees =
            ui.add_enabled(self.offer.is_ok(), Button::new(label).selected(true)).clicked();
        let declines = ui.button("Cancel").clicked();
        let run = self.offer.as_ref().ok().filter(|_| agrees).map(|(run, _)| Arc::clone(run));
        run.map(RunDecision::Run).or(declines.then_some(RunDecision::Cancel))
    }

    /// True if one was changed.
    fn choices(&mut self, ui: &mut Ui) -> bool {
        let mut changed = false;
        if self.pipeline.jobs.iter().any(Job::is_sql) {
            let address_hint = "postgresql://user@host/name, or as the PG variables say";
            let password_hint = "From PGPASSWORD or .pgpass. One typed here is not kept";
            let fields = [
                ("Address", &mut self.database, address_hint),
                ("Password", &mut self.password, password_hint),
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
fn show_step(ui: &mut Ui, step: &JobPreview, setup: &mut Setup) -> bool {
    ui.horizontal_wrapped(|ui| {
        ui.label(bold(&step.name));
        ui.weak(format!("at {}: {}", step.start, step.terms));
    });
    if step.outset != StartingState::Done && !step.text.is_empty() {
        ui.add(Label::new(RichText::new(&step.text).monospace()).wrap());
    }
    if step.outset != StartingState::InDoubt {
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
