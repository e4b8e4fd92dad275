//! The Run tab: every job, planned beside actual, and the output of one.

use egui::{Label, Panel, RichText, ScrollArea, Ui};
use slackline_pipeline::{JobIndex, JobState, JobTimetable, Part, Pipeline};
use slackline_runner::{ChangedFigure, RunStatus, answer as tables};
use slackline_view::chart::Table;

use super::{LatestRun, Runs};
use crate::studio::{
    canvas::Target,
    editor::Seen,
    exhibit,
    frame::{FrameContext, Request},
    theme::{GAP, bold},
};

/// What the tab need not work out again for each frame.
#[derive(Default)]
pub struct TabCache {
    /// The version of the status, and the job whose output is shown.
    seen: Seen<(u64, JobIndex)>,
    table: Table,
    usage: String,
    output: String,
    /// What was last written back. It is shown until a job is picked.
    pub lessons: Vec<ChangedFigure>,
}

impl Runs {
    /// The body of the tab. `timetable` is as for [`ask`](Self::ask).
    pub fn show(
        &mut self,
        ui: &mut Ui,
        frame: &FrameContext,
        pipeline: &Pipeline,
        timetable: Option<&JobTimetable>,
    ) {
        if !self.has_run {
            ui.weak("Nothing has run here yet. You will see what runs and where before it does.");
        }
        ui.horizontal(|ui| {
            if self.is_running() {
                if ui.button("Stop the run").clicked() {
                    self.cancel();
                }
                return;
            }
            if ui.button("Run…").clicked() {
                self.ask(frame, pipeline, timetable);
            }
            let about = "Sets durations and demands to what the recorded runs took";
            if ui.button("Write back measurements").on_hover_text(about).clicked() {
                self.write_back(frame, pipeline);
            }
            if self.latest.is_some() && ui.button("Back to the plan").clicked() {
                self.dismiss();
            }
        });
        if let Some(latest) = &mut self.latest {
            latest.show(ui, frame, self.version);
        }
    }
}

/// The job that is selected, or else the one that most needs a look.
fn job_in_view(status: &RunStatus, frame: &FrameContext) -> JobIndex {
    let part = frame.selection.only_figure().and_then(Part::from_key);
    let selected =
        status.jobs.position(|job| matches!(&part, Some(Part::Job(id)) if *id == job.id));
    let first = |state| status.jobs.position(|job| job.state == state);
    let last = || status.jobs.rposition(|job| job.state == JobState::Done);
    let failed_or_running = || first(JobState::Failed).or(first(JobState::Running));
    selected.or_else(failed_or_running).or_else(last).unwrap_or_default()
}

/// Takes out the columns after the times, for which there is no room, and returns one row's in words.
fn take_usage(table: &mut Table, row: usize) -> String {
    let headings = table.headings.split_off(tables::USAGE_COLUMN);
    let cells = headings.iter().zip(&table.rows[row][tables::USAGE_COLUMN..]);
    let known = cells.filter(|(_, cell)| cell.figure().is_some());
    let words: Vec<String> = known.map(|(heading, cell)| format!("{heading}: {cell}")).collect();
    table.rows.iter_mut().for_each(|row| row.truncate(tables::USAGE_COLUMN));
    words.join(", ")
}

impl LatestRun {
    fn show(&mut self, ui: &mut Ui, frame: &FrameContext, version: u64) {
        let Self { run, status, tab, .. } = self;
        let Some(status) = status else { return drop(ui.weak("Connecting…")) };
        let shown = job_in_view(status, frame);
        let job = &status.jobs[shown];
        if tab.seen.changed((version, shown)) {
            (tab.table, tab.output) = (tables::jobs(run, status), run.output(&job.id));
            tab.usage = take_usage(&mut tab.table, shown.index());
        }
        let side = Panel::right("output").resizable(false).exact_size(ui.available_width() * 0.36);
        side.frame(egui::Frame::NONE.inner_margin(GAP / 2.0)).show(ui, |ui| {
            if !tab.lessons.is_empty() {
                exhibit::table(ui, frame, &tables::lessons(&tab.lessons), |_| false);
                return;
            }
            let name = run.pipeline().jobs[shown].label();
            ui.add(Label::new(bold(format!("Output of {name}"))).truncate());
            if !tab.usage.is_empty() {
                ui.weak(&tab.usage);
            }
            ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show(ui, |ui| {
                let cause = job.cause.as_deref().unwrap_or_default();
                let output = tab.output.trim_end().trim_end_matches(cause).trim_end();
                if !output.is_empty() {
                    ui.add(Label::new(RichText::new(output).monospace()).wrap().selectable(true));
                }
                match &job.cause {
                    Some(cause) => drop(ui.colored_label(frame.palette.bad, cause)),
                    None if output.is_empty() => drop(ui.weak("It has printed nothing.")),
                    None => {}
                }
            });
        });
        if let Some(row) = exhibit::table(ui, frame, &tab.table, |row| row == shown.index()) {
            tab.lessons.clear();
            let figure = Part::Job(status.jobs[row].id.clone()).key();
            frame.ask(Request::Select(Target::Figure(figure).into()));
        }
    }
}
