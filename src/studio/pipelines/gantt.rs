//! The Schedule tab: a Gantt chart that zooms and pans, and shares its selection with the canvas.

use egui::{Ui, vec2};
use lucide_icons::Icon;
use slackline_pipeline::{
    JobIndex,
    answer::{ActualRun, Gantt, GanttRows, PipelineAnswer},
};
use slackline_view::chart::Chart;

use super::{reveal_job, selected_jobs};
use crate::studio::{
    editor::Seen,
    exhibit::{self, Plotted},
    frame::FrameContext,
    theme::ROW,
};

/// The room for the names at the left of the bars, about.
const NAMES: f32 = 110.0;
/// The smallest part of the whole time that can fill the chart.
const DEEPEST: f64 = 1e-6;

#[derive(Default)]
pub struct GanttView {
    time: Option<[f64; 2]>,
    is_listed: bool,
    /// How many rows of the list are scrolled out at the top.
    scrolled: f64,
    unplanned: bool,
    selected: Seen<Vec<JobIndex>>,
    made: Seen<(Gantt, u64)>,
    chart: Chart,
    /// The job of each of the chart's first tips.
    jobs: Vec<JobIndex>,
}

impl GanttView {
    /// `version` changes whenever `answer` does.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        frame: &FrameContext,
        (answer, version): (&PipelineAnswer, u64),
        actual: Option<&ActualRun>,
    ) {
        ui.horizontal_top(|ui| {
            let zoom =
                ui.allocate_ui(vec2(ROW, 0.0), |ui| ui.vertical(|ui| self.buttons(ui)).inner).inner;
            let listed = GanttRows::Listed(self.scrolled as usize);
            let gantt = Gantt {
                time: self.time,
                rows: if self.is_listed { listed } else { GanttRows::Packed },
                height: Chart::rows_within(ui.available_height()),
                width: ui.available_width() - NAMES,
                unplanned: self.unplanned,
                selected: selected_jobs(&answer.pipeline, frame),
                actual: actual.cloned(),
            };
            if self.made.changed((gantt.clone(), version)) {
                (self.chart, self.jobs) = gantt.chart(answer);
            }
            let plotted = exhibit::chart(ui, frame, &self.chart);
            if let Some(&job) = plotted.clicked.and_then(|tip| self.jobs.get(tip)) {
                reveal_job(&answer.pipeline, job, frame);
            }
            self.navigate(ui, &plotted, zoom, &gantt, answer);
        });
    }

    /// Returns the zoom that was asked for.
    fn buttons(&mut self, ui: &mut Ui) -> f64 {
        ui.spacing_mut().item_spacing.y = 2.0;
        let mut button = |icon: Icon, name: &str, is_on: bool| {
            let button = ui.selectable_label(is_on, char::from(icon).to_string());
            button.accessible_name(name).on_hover_text(name).clicked()
        };
        self.is_listed ^= button(Icon::ChartGantt, "One row for each job", self.is_listed);
        self.unplanned ^=
            button(Icon::ListOrdered, "Show first come, first served", self.unplanned);
        let closer = button(Icon::ZoomIn, "Zoom into the schedule (Ctrl+wheel)", false);
        let further = button(Icon::ZoomOut, "Zoom out of the schedule", false);
        2f64.powi(i32::from(closer) - i32::from(further))
    }

    /// Dragging and the wheel move, Ctrl and the wheel zoom, and a double click shows all.
    fn navigate(
        &mut self,
        ui: &Ui,
        plotted: &Plotted,
        mut zoom: f64,
        gantt: &Gantt,
        answer: &PipelineAnswer,
    ) {
        let (Plotted { response, plot_area, .. }, horizon) = (plotted, gantt.horizon(answer));
        let [from, to] = self.time.unwrap_or([0.0, horizon]);
        let (mut moved, mut pivot) = (response.drag_delta(), from.midpoint(to));
        if let Some(pointer) = response.hover_pos() {
            moved += ui.input(|input| input.smooth_scroll_delta);
            zoom *= f64::from(ui.input(|input| input.zoom_delta()));
            pivot = plot_area.value(pointer)[0].clamp(from, to);
        }
        let (plot, rows) = (plot_area.plot, gantt.job_rows(answer) as f64);
        let width = ((to - from) / zoom).clamp(horizon * DEEPEST, horizon);
        let closer = (pivot - from) * (1.0 - width / (to - from));
        let mut left = from + closer - width * f64::from(moved.x / plot.width());
        let mut scrolled = self.scrolled - f64::from(moved.y / plot.height()) * rows;

        // A job that is picked elsewhere comes into view.
        if self.selected.changed(gantt.selected.clone())
            && let &[job] = &gantt.selected[..]
        {
            let timetable = &gantt.shown(answer).timetable;
            let span = timetable.spans[job];
            if span.end < left || span.start > left + width {
                left = span.start - width / 4.0;
            }
            let row =
                timetable.order(&answer.plan).iter().position(|&it| it == job).unwrap_or(0) as f64;
            scrolled = scrolled.clamp(row + 1.0 - rows, row);
        }
        let left = left.clamp(0.0, horizon - width);
        let time = (width < horizon && !response.double_clicked()).then_some([left, left + width]);
        let scrolled = scrolled.clamp(0.0, (answer.plan.len() as f64 - rows).max(0.0));
        let is_same = |[a, b]: [f64; 2]| (a - from).abs() + (b - to).abs() < 1e-9 * width;
        if !is_same(time.unwrap_or([0.0, horizon])) || self.scrolled as usize != scrolled as usize {
            ui.request_repaint();
        }
        (self.time, self.scrolled) = (time, scrolled);
    }
}
