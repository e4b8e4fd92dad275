//! A schedule as a Gantt chart, with a run beside it and each resource's use beneath.

use std::{cmp::Reverse, collections::BinaryHeap};

use slackline_base::units::Seconds;
use slackline_view::{
    chart::{Axis, Block, Chart, Ink, Mark, Marker, Scale},
    diagram::text::shorten,
};

use super::{ActualRun, ExplainedTimetable, PipelineAnswer};
use crate::{ByJob, JobIndex, JobSpan, JobState, JobTimetable, Tokens};

/// Up to this many jobs, a whole chart gives each its own row.
const LISTED: usize = 16;
/// The size of the names in the bars.
const NAME_SIZE: f32 = 10.5;
/// Above this many bars or markers, details are left out: they would be unreadable and slow.
const MAX_DETAILED: usize = 300;

/// How jobs are given rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GanttRows {
    /// The chain has the first row, and the others share as few lanes as they can.
    Packed,
    /// Each job has its own row, in the order of their starts. This many are scrolled out of view.
    Listed(usize),
}

/// What a Gantt chart shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Gantt {
    /// The stretch of time, unless it is all of it.
    pub time: Option<[f64; 2]>,
    /// How jobs are given rows.
    pub rows: GanttRows,
    /// How many rows there is room for, those of the resources included.
    pub height: usize,
    /// About how wide it is drawn, to shorten the names in the bars.
    pub width: f32,
    /// Whether it shows first come, first served in place of the best schedule.
    pub unplanned: bool,
    /// The jobs to point out.
    pub selected: Vec<JobIndex>,
    /// A run to show beside the schedule.
    pub actual: Option<ActualRun>,
}

/// The top and bottom of a bar, in rows, if it is in view.
type Lane = Option<[f64; 2]>;

/// The names of the rows, and the lanes of each job's planned and actual bars.
struct Lanes {
    names: Vec<String>,
    planned: ByJob<Lane>,
    actual: ByJob<Lane>,
}

impl Gantt {
    /// All of the best schedule, for a page.
    pub fn whole(answer: &PipelineAnswer) -> Self {
        let is_small = answer.plan.len() <= LISTED;
        Self {
            time: None,
            rows: if is_small { GanttRows::Listed(0) } else { GanttRows::Packed },
            height: LISTED + answer.pipeline.resources.len(),
            width: 640.0,
            unplanned: false,
            selected: Vec::new(),
            actual: None,
        }
    }

    /// The timetable that it shows.
    pub fn shown<'a>(&self, answer: &'a PipelineAnswer) -> &'a ExplainedTimetable {
        answer.unplanned.as_ref().filter(|_| self.unplanned).unwrap_or(&answer.best)
    }

    /// How many rows are left for jobs.
    pub fn job_rows(&self, answer: &PipelineAnswer) -> usize {
        self.height.saturating_sub(answer.pipeline.resources.len()).max(4)
    }

    /// The end of all that there is to see. A window far beyond the finish is left out.
    pub fn horizon(&self, answer: &PipelineAnswer) -> f64 {
        let planned = answer.unplanned.as_ref().unwrap_or(&answer.best).timetable.finish().0;
        let run =
            self.actual.as_ref().map_or(0.0, |it| it.now.max(it.expected_finish.unwrap_or(0.0)));
        let last = planned.max(run).max(1e-3);
        let window = answer.pipeline.window.map(|it| it.0).filter(|&it| it < 3.0 * last);
        1.02 * window.map_or(last, |it| it.max(last))
    }

    /// The chart, and the job that each of its first tips is about.
    pub fn chart(&self, answer: &PipelineAnswer) -> (Chart, Vec<JobIndex>) {
        let [from, to] = self.time.unwrap_or([0.0, self.horizon(answer)]);
        let lanes = match self.rows {
            GanttRows::Packed => self.packed(answer),
            GanttRows::Listed(first) => self.listed(answer, first),
        };
        let resources = answer.pipeline.resources.iter();
        let resources = resources.map(|it| format!("{}: {}", it.label(), it.amount(it.capacity)));
        let names = lanes.names.iter().cloned().chain(resources).collect();
        let title = if self.unplanned { "First come, first served" } else { "Schedule" };
        let chart =
            Chart::new(title, Axis::new("", Scale::Time).between(from, to), Axis::of_names(names));
        let (shown, time) = (self.shown(answer), [from, to]);
        let mut builder =
            GanttBuilder { gantt: self, answer, shown, time, chart, jobs: Vec::new() };
        builder.planned(&lanes.planned);
        builder.run(&lanes.actual);
        builder.resources(lanes.names.len());
        builder.deadlines();
        (builder.chart, builder.jobs)
    }

    /// When each job of the run has run so far.
    fn actual_spans(&self) -> ByJob<Option<JobSpan>> {
        let jobs = self.actual.iter().flat_map(|run| run.jobs.iter().map(move |job| (run, job)));
        jobs.map(|(run, job)| Some(JobSpan { start: job.start?, end: job.end.unwrap_or(run.now) }))
            .collect()
    }

    fn listed(&self, answer: &PipelineAnswer, first: usize) -> Lanes {
        let nowhere = ByJob::from_vec(vec![None; answer.plan.len()]);
        let mut lanes = Lanes { names: Vec::new(), planned: nowhere.clone(), actual: nowhere };
        let order = self.shown(answer).timetable.order(&answer.plan);
        for job in order.into_iter().skip(first).take(self.job_rows(answer)) {
            let row = lanes.names.len() as f64;
            lanes.names.push(answer.pipeline.jobs[job].label());
            lanes.planned[job] =
                Some([row - 0.4, row + if self.actual.is_some() { 0.0 } else { 0.4 }]);
            lanes.actual[job] = Some([row, row + 0.4]);
        }
        lanes
    }

    fn packed(&self, answer: &PipelineAnswer) -> Lanes {
        let (shown, room) = (self.shown(answer), self.job_rows(answer));
        let on_chain = shown.on_chain();
        let others =
            shown.timetable.spans.iter().zip(&on_chain).map(|(&span, &on)| (!on).then_some(span));
        let share = if self.actual.is_some() { room / 2 } else { room };
        let (mut planned, rows) = pack(others.collect(), 1, share - 1);
        shown.chain.iter().for_each(|link| planned[link.job] = Some([-0.45, 0.45]));
        let mut names = vec![String::new(); 1 + rows];
        names[0] = "Sets the finish".into();
        let (actual, rows) = pack(self.actual_spans(), names.len(), room - names.len());
        if self.actual.is_some() {
            names.push("Actual".into());
            names.resize(names.len() + rows.saturating_sub(1), String::new());
        }
        Lanes { names, planned, actual }
    }
}

/// Puts each span in the first lane that is free, and squeezes the lanes into at most `room` rows
/// from row `top` on. Returns where each lies, and the rows used.
fn pack(spans: ByJob<Option<JobSpan>>, top: usize, room: usize) -> (ByJob<Lane>, usize) {
    let mut order: Vec<(JobIndex, JobSpan)> =
        spans.iter_enumerated().filter_map(|(job, span)| Some((job, (*span)?))).collect();
    order.sort_by(|a, b| a.1.start.total_cmp(&b.1.start).then(a.1.end.total_cmp(&b.1.end)));
    let (mut busy, mut free) = (BinaryHeap::<Reverse<(u64, usize)>>::new(), BinaryHeap::new());
    let mut lanes = ByJob::from_vec(vec![None; spans.len()]);
    for (job, span) in order {
        while let Some(&Reverse((end, lane))) = busy.peek()
            && f64::from_bits(end) <= span.start
        {
            busy.pop();
            free.push(Reverse(lane));
        }
        let lane = free.pop().map_or(busy.len(), |Reverse(lane)| lane);
        busy.push(Reverse((span.end.to_bits(), lane)));
        lanes[job] = Some(lane);
    }
    let count = busy.len() + free.len();
    let pitch = count.min(room) as f64 / count as f64;
    let across =
        |lane: usize| [0.05, 0.95].map(|part| top as f64 - 0.5 + (lane as f64 + part) * pitch);
    (lanes.into_iter().map(|lane| lane.map(across)).collect(), count.min(room))
}

/// A chart in the making.
struct GanttBuilder<'a> {
    gantt: &'a Gantt,
    answer: &'a PipelineAnswer,
    shown: &'a ExplainedTimetable,
    time: [f64; 2],
    chart: Chart,
    jobs: Vec<JobIndex>,
}

impl GanttBuilder<'_> {
    /// The block of a bar, if any of it is in view.
    fn block(&self, span: JobSpan, y: Lane) -> Option<Block> {
        let [from, to] = self.time;
        (span.end >= from && span.start <= to)
            .then_some(Block { x: [span.start.max(from), span.end.min(to)], y: y? })
    }

    /// Adds bars, with the names of their jobs in them where the rows have none.
    fn bars(&mut self, name: &str, ink: Ink, bars: Vec<(JobIndex, Block)>) {
        if bars.is_empty() {
            return;
        }
        let per_second = f64::from(self.gantt.width) / (self.time[1] - self.time[0]);
        let width = |block: &Block| ((block.x[1] - block.x[0]) * per_second) as f32;
        let height = |block: &Block| block.y[1] - block.y[0];
        // A bar with a gap around it would vanish if it were thin.
        let (thick, thin): (Vec<_>, Vec<_>) =
            bars.into_iter().partition(|(_, block)| width(block) > 3.0 && height(block) > 0.2);
        let named = thick.into_iter().map(|(job, block)| {
            let has_room = self.gantt.rows == GanttRows::Packed && width(&block) > 30.0;
            let name =
                || shorten(&self.answer.pipeline.jobs[job].label(), NAME_SIZE, width(&block) - 6.0);
            (block, 0.75, if has_room { name() } else { String::new() })
        });
        self.chart.add(name, ink, Mark::Heat(named.collect()));
        let mark = if thin.len() > MAX_DETAILED { Mark::Bars } else { Mark::HollowBars };
        self.chart.add("", ink, mark(thin.into_iter().map(|it| it.1).collect()));
    }

    fn tip(&mut self, job: JobIndex, block: Block, span: JobSpan, more: impl FnOnce() -> String) {
        let [start, end, length] = [span.start, span.end, span.end - span.start].map(Seconds);
        let name = self.answer.pipeline.jobs[job].label();
        let is_sliver =
            length.0 * f64::from(self.gantt.width) < 2.0 * (self.time[1] - self.time[0]);
        let is_lost = is_sliver && self.answer.plan.len() > MAX_DETAILED;
        let text =
            if is_lost { name } else { format!("{name}\n{start} to {end} ({length})\n{}", more()) };
        self.chart.tip(block, text);
        self.jobs.push(job);
    }

    fn planned(&mut self, lanes: &ByJob<Lane>) {
        let Self { gantt, answer, shown, .. } = *self;
        let mut remarks = ByJob::from_vec(vec![None; lanes.len()]);
        let mut handovers = Vec::new();
        for link in &shown.chain {
            let mut remark = "Sets the finish".to_owned();
            if let Some((resource, time)) = link.wait {
                let name = answer.pipeline.resources[resource].label();
                remark += &format!(", after waiting {time} for {name}");
                let start = shown.timetable.spans[link.job].start;
                handovers.extend(lanes[link.job].map(|y| [start, y[0]]));
            }
            remarks[link.job] = Some(remark);
        }
        let (mut critical, mut plain, mut slack, mut outlines) = (vec![], vec![], vec![], vec![]);
        for ((job, &span), remark) in shown.timetable.spans.iter_enumerated().zip(remarks) {
            let Some(block) = self.block(span, lanes[job]) else { continue };
            let Block { x, y } = block;
            let is_selected = gantt.selected.len() <= MAX_DETAILED && gantt.selected.contains(&job);
            if remark.is_some() { &mut critical } else { &mut plain }.push((job, block));
            if shown.slack[job].0 > 0.0 && (is_selected || gantt.rows != GanttRows::Packed) {
                let (middle, limit) = (y[0].midpoint(y[1]), span.end + shown.slack[job].0);
                slack.extend([
                    [[span.end, middle], [limit, middle]],
                    y.map(|y| [limit, y.midpoint(middle)]),
                ]);
            }
            if is_selected {
                outlines.extend(
                    y.map(|y| x.map(|x| [x, y])).into_iter().chain(x.map(|x| y.map(|y| [x, y]))),
                );
            }
            self.tip(job, block, span, || {
                remark.unwrap_or_else(|| format!("Slack {}", shown.slack[job]))
            });
        }
        self.bars("sets the finish", Ink::Critical, critical);
        self.bars("has room", if gantt.actual.is_some() { Ink::Muted } else { Ink::Accent }, plain);
        if !slack.is_empty() {
            self.chart.add("slack", Ink::Muted, Mark::Segments(slack));
        }
        if (1..=MAX_DETAILED).contains(&handovers.len()) {
            let diamonds = Mark::Points(handovers, Marker::Diamond);
            self.chart.add("waited for tokens", Ink::Text, diamonds);
        }
        self.chart.add("", Ink::Text, Mark::Segments(outlines));
    }

    fn run(&mut self, lanes: &ByJob<Lane>) {
        let Some(run) = &self.gantt.actual else { return };
        let spans = self.gantt.actual_spans();
        let kinds = [
            (JobState::Done, "done", Ink::Good),
            (JobState::Running, "running", Ink::Accent),
            (JobState::Failed, "failed", Ink::Bad),
        ];
        for (state, name, ink) in kinds {
            let mut bars = Vec::new();
            for ((job, &span), &y) in spans.iter_enumerated().zip(lanes) {
                if run.jobs[job].state == state
                    && let Some(span) = span
                    && let Some(block) = self.block(span, y)
                {
                    self.tip(job, block, span, || name.into());
                    bars.push((job, block));
                }
            }
            self.bars(name, ink, bars);
        }
    }

    /// The steps of a resource's use. Those too narrow to see are joined, at their highest.
    fn coarsen(&self, usage: &[(f64, Tokens)]) -> Vec<(f64, f64, Tokens)> {
        let least = 2.0 * (self.time[1] - self.time[0]) / f64::from(self.gantt.width);
        let mut steps: Vec<(f64, f64, Tokens)> = Vec::new();
        for &[(start, tokens), (end, _)] in usage.array_windows() {
            match steps.last_mut() {
                Some(last) if end - last.0 < least => *last = (last.0, end, last.2.max(tokens)),
                _ => steps.push((start, end, tokens)),
            }
        }
        steps
    }

    /// One row for each resource, filled as far as it is in use: in the run if there is one.
    fn resources(&mut self, top: usize) {
        let spans = self.gantt.actual_spans().into_iter().map(Option::unwrap_or_default);
        let run = JobTimetable { spans: spans.collect() };
        let timetable = if self.gantt.actual.is_some() { &run } else { &self.shown.timetable };
        let (mut partly, mut full) = (Vec::new(), Vec::new());
        for (number, resource) in self.answer.pipeline.indexed_resources() {
            let floor = (top + number.index()) as f64 + 0.45;
            let usage = timetable.usage(&self.answer.plan, number);
            for (start, end, tokens) in self.coarsen(&usage) {
                let part = f64::from(tokens) / f64::from(resource.capacity);
                let y = (tokens > 0).then_some([floor - 0.85 * part, floor]);
                let Some(block) = self.block(JobSpan { start, end }, y) else { continue };
                if tokens < resource.capacity { &mut partly } else { &mut full }.push(block);
                let (name, all) = (resource.label(), resource.amount(resource.capacity));
                self.chart.tip(block, format!("{name}: {tokens} of {all}"));
            }
        }
        self.chart.add("", Ink::Muted, Mark::Bars(partly));
        if !full.is_empty() {
            self.chart.add("all tokens in use", Ink::Warning, Mark::Bars(full));
        }
    }

    fn deadlines(&mut self) {
        let Self { gantt, answer, .. } = *self;
        let unplanned = answer.unplanned.as_ref().map(|it| it.timetable.finish().0);
        let (name, other) = match (&gantt.actual, gantt.unplanned) {
            (Some(run), _) => ("expected finish", run.expected_finish),
            (None, true) => ("best schedule", Some(answer.schedule.finish().0)),
            (None, false) => ("first come, first served", unplanned),
        };
        let lines = [
            (name, Ink::Muted, other),
            ("window", Ink::Bad, answer.pipeline.window.map(|it| it.0)),
            ("now", Ink::Text, gantt.actual.as_ref().map(|run| run.now)),
        ];
        for (name, ink, time) in lines {
            if let Some(time) = time {
                self.chart.add(name, ink, Mark::AtX(time));
            }
        }
    }
}
