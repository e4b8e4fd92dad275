//! The editor for pipelines: their edits, their live schedule, the token game and real runs.

mod actions;
mod drawing;
mod edits;
mod game;
mod gantt;
mod inspector;
mod live;
mod resources;

use std::ops::Deref;

pub use actions::PipelineAction;
use egui::{Context, Pos2, Ui};
use slackline_base::{
    items::Id,
    problem::{Element, Problem},
    reading::Reading,
    verdict::Doubt,
};
use slackline_pipeline::{
    ByJob, Job, JobIndex, JobState, Part, Pipeline,
    answer::{ActualJob, ActualRun, PipelineAnswer, obstacle},
    edit::{PipelineChange, PipelineEdit},
};
use slackline_project::{Edit, Project, file};
use slackline_runner::RunStatus;
use slackline_view::{
    chart::{Exhibit, Table},
    findings::{Headline, Outlook},
};

use self::{edits::PartKind, game::PipelineGame, gantt::GanttView, live::LiveAnswer};
use super::{
    canvas::Target,
    command::Command,
    editor::{Drawing, Editor, Persistence, Seen, Tab, Work},
    exhibit,
    frame::{FrameContext, Request},
    menus,
    offers::Menu,
    run::Runs,
    theme::legend_text,
};

const SCHEDULE: Tab = Tab::below("Schedule");
const JOBS: Tab = Tab::below("Jobs");
const REMEDIES: Tab = Tab::below("Remedies");
const RISK: Tab = Tab::below("Risk");
const RUN: Tab = Tab::below("Run");

/// The frame, with the pipeline on show and what is known of it.
struct PipelineContext<'a> {
    frame: &'a FrameContext<'a>,
    pipeline: &'a Pipeline,
    live: &'a LiveAnswer,
    /// The token game or a real run, while there is one.
    actual: Option<&'a ActualRun>,
}

impl<'a> Deref for PipelineContext<'a> {
    type Target = FrameContext<'a>;

    fn deref(&self) -> &FrameContext<'a> {
        self.frame
    }
}

impl PipelineContext<'_> {
    /// Changes the pipeline.
    fn edit(&self, label: &'static str, change: PipelineChange) {
        self.apply(edits::step(self.pipeline, label, [change]));
    }

    /// Makes the same change to several jobs, as one undoable step.
    fn change_jobs(&self, label: &'static str, jobs: &[JobIndex], change: impl Fn(&mut Job)) {
        let mut pipeline = self.pipeline.clone();
        for &job in jobs {
            if let Some(job) = pipeline.jobs.get_mut(&self.pipeline.jobs[job].id) {
                change(job);
            }
        }
        self.apply(edits::replace(label, pipeline));
    }

    /// The value that some jobs share, if they do.
    fn shared<T: PartialEq>(
        &self,
        jobs: &[JobIndex],
        value: impl Fn(&Job) -> Option<T>,
    ) -> Option<T> {
        let mut values = jobs.iter().map(|&job| value(&self.pipeline.jobs[job]));
        values.next()?.filter(|first| values.all(|other| other.as_ref() == Some(first)))
    }
}

/// The selected jobs.
fn selected_jobs(pipeline: &Pipeline, frame: &FrameContext) -> Vec<JobIndex> {
    let number = |key| match Part::from_key(key)? {
        Part::Job(id) => pipeline.jobs.position(&id).map(JobIndex::new),
        _ => None,
    };
    frame.selection.figures.iter().filter_map(number).collect()
}

/// Selects a job, and brings it into view on the canvas.
fn reveal_job(pipeline: &Pipeline, job: JobIndex, frame: &FrameContext) {
    frame.ask(Request::Reveal(Element::Node(Part::Job(pipeline.jobs[job].id.clone()).key())));
}

/// The tables and charts of the latest answer.
#[derive(Default)]
struct AnswerExhibits {
    order: Vec<JobIndex>,
    jobs: Table,
    what_if: Vec<Exhibit>,
    risk: Vec<Exhibit>,
}

#[derive(Default)]
struct PipelineEditor {
    pipeline: Pipeline,
    live: LiveAnswer,
    game: PipelineGame,
    runs: Runs,
    actual: Option<ActualRun>,
    gantt: GanttView,
    exhibits: AnswerExhibits,
    /// What the canvas is carrying, while it is.
    carried: PartKind,
    drawn: Seen<Pipeline>,
    /// The versions that the marks, the run, the exhibits and the readings were last made from.
    marked: Seen<[u64; 3]>,
    followed: Seen<[u64; 3]>,
    exhibited: Seen<u64>,
    read: Seen<u64>,
}

pub fn editor(id: Id) -> Box<dyn Editor> {
    let pipeline = Pipeline { id, ..Pipeline::default() };
    Box::new(PipelineEditor { pipeline, ..Default::default() })
}

/// The edit that adds an empty one.
pub fn add(id: Id, name: String) -> Vec<Edit> {
    vec![Edit::Pipeline(PipelineEdit::Put(Pipeline { id, name, ..Pipeline::default() }))]
}

/// A real run, by the numbers that its jobs have in the pipeline as it is now.
fn actual(status: &RunStatus, pipeline: &Pipeline, is_running: bool) -> ActualRun {
    let mut jobs = ByJob::from_vec(vec![ActualJob::default(); pipeline.jobs.len()]);
    for job in &status.jobs {
        if let Some(number) = pipeline.jobs.position(&job.id) {
            let (start, end) = job.span.map(|span| (span.start, span.end)).unzip();
            let end = end.filter(|_| job.state != JobState::Running);
            jobs[number] = ActualJob { state: job.state, start, end, ..ActualJob::default() };
        }
    }
    let expected_finish = is_running.then_some(status.expected_finish.0);
    ActualRun { now: status.now.0, expected_finish, jobs }
}

impl PipelineEditor {
    fn frame<'a>(&'a self, frame: &'a FrameContext) -> PipelineContext<'a> {
        let Self { pipeline, live, actual, .. } = self;
        PipelineContext { frame, pipeline, live, actual: actual.as_ref() }
    }

    /// Takes in the last edit, and drops everything that still holds job indices from before it.
    fn catch_up(&mut self, frame: &FrameContext) {
        if let Some(pipeline) = frame.project.pipelines.get(&self.pipeline.id) {
            self.pipeline = pipeline.clone();
        }
        self.live.check(frame, &self.pipeline);
        if self.game.is_on() {
            self.game.begin(&self.live);
        }
        self.follow_run();
    }

    fn follow_run(&mut self) {
        if self.followed.changed(self.versions()) {
            let real = || Some(actual(self.runs.status()?, &self.pipeline, self.runs.is_running()));
            self.actual = self.game.actual(&self.pipeline).or_else(real);
        }
    }

    fn versions(&self) -> [u64; 3] {
        [self.live.version(), self.game.version, self.runs.version]
    }

    fn exhibits(&mut self) -> &AnswerExhibits {
        if self.exhibited.changed(self.live.version())
            && let Some(answer) = self.live.latest()
        {
            let (what_if, risk) = (answer.what_if_exhibits(), answer.risk_exhibits());
            self.exhibits =
                AnswerExhibits { order: answer.order(), jobs: answer.job_table(), what_if, risk };
        }
        &self.exhibits
    }

    /// A tab that needs an answer.
    fn show_result(&mut self, tab: Tab, ui: &mut Ui, frame: &FrameContext) {
        let Some(answer) = &self.live.latest().cloned() else {
            return drop(ui.weak(self.headline(frame).text));
        };
        let (is_busy, selected) =
            (self.live.work().is_some(), selected_jobs(&answer.pipeline, frame));
        if tab == SCHEDULE {
            let actual = self.actual.as_ref().filter(|_| self.live.fresh().is_some());
            return self.gantt.show(ui, frame, (answer, self.live.version()), actual);
        }
        let AnswerExhibits { order, jobs, what_if, risk } = self.exhibits();
        if tab == JOBS {
            if let Some(row) = exhibit::table(ui, frame, jobs, |row| selected.contains(&order[row]))
            {
                reveal_job(&answer.pipeline, order[row], frame);
            }
            return;
        }
        let absence = if tab == RISK && !answer.pipeline.is_random() {
            "All durations are fixed. Give jobs a distribution to see the chance of fitting the window."
        } else if is_busy {
            "Working it out…"
        } else if tab == RISK || answer.what_if.is_none() {
            "The work was stopped. Search again to go on."
        } else {
            "There are no resources to try, and no single job gains by being faster."
        };
        match if tab == RISK { &risk[..] } else { &what_if[..] } {
            [] => drop(ui.weak(absence)),
            exhibits => exhibit::gallery(ui, frame, exhibits),
        }
    }
}

impl Editor for PipelineEditor {
    fn follow(&mut self, context: &Context, frame: &FrameContext) {
        self.catch_up(frame);
        self.live.follow(context, frame, &self.pipeline);
        self.game.follow(context);
        self.runs.follow(frame, &self.pipeline);
        self.follow_run();
    }

    fn headline(&self, _: &FrameContext) -> Headline {
        let waiting = || Headline::new(Outlook::Waiting, "Working out the schedule.", "");
        (self.runs.headline())
            .or_else(|| obstacle(&self.pipeline, &self.live.problems))
            .or_else(|| self.live.latest().map(PipelineAnswer::headline))
            .unwrap_or_else(waiting)
    }

    fn answer_buttons(&mut self, ui: &mut Ui, frame: &FrameContext) {
        if self.runs.status().is_some() || self.live.latest().is_none() {
            return;
        }
        if self.pipeline.window.is_none() && ui.button("Set a window").clicked() {
            frame.edit_model();
        }
        menus::enabled_buttons(ui, frame, &[PipelineAction::Fit, PipelineAction::SearchLonger]);
    }

    fn doubts(&self) -> &[Doubt] {
        &self.live.doubts
    }

    fn problems(&self) -> &[Problem] {
        &self.live.problems
    }

    fn readings(&mut self, _: &FrameContext) -> Option<Vec<Reading>> {
        let is_new = self.live.is_at_rest() && self.read.changed(self.live.version());
        is_new.then(|| self.live.fresh().map(PipelineAnswer::readings).unwrap_or_default())
    }

    fn work(&self) -> Option<Work> {
        self.runs.work().or_else(|| self.live.work())
    }

    fn persistence(&self) -> Persistence {
        self.runs.persistence()
    }

    fn commands(&self) -> Vec<(Menu, Vec<Command>)> {
        actions::commands()
    }

    fn is_enabled(&self, command: Command, frame: &FrameContext) -> bool {
        self.allows(command, frame)
    }

    fn is_on(&self, command: Command, _: &FrameContext) -> bool {
        match command {
            Command::Pipeline(PipelineAction::Game) => self.game.is_on(),
            Command::Pipeline(PipelineAction::Play) => self.game.is_playing(),
            Command::Pipeline(PipelineAction::ResourceArcs) => self.pipeline.resource_arcs,
            _ => false,
        }
    }

    fn run(&mut self, command: Command, _: &Context, frame: &FrameContext) {
        self.carry_out(command, frame);
    }

    /// A copy is written as a project that holds nothing else.
    fn copy(&self, frame: &FrameContext) -> Option<String> {
        let pipelines = [edits::copy(&self.pipeline, frame.selection)].into_iter().collect();
        file::write(&Project { pipelines, ..Project::default() }).ok()
    }

    fn paste(&mut self, text: &str, pointer: Option<Pos2>, frame: &FrameContext) {
        let copied = file::read(text).unwrap_or_default();
        match copied.pipelines.iter().next() {
            Some(copy) => frame.apply(edits::paste(&self.pipeline, copy, pointer, frame.diagram)),
            None => frame.refuse("The clipboard holds no jobs or tables"),
        }
    }

    fn tabs(&self) -> Vec<Tab> {
        vec![Tab::INSPECTOR, Tab::RESOURCES, SCHEDULE, JOBS, REMEDIES, RISK, RUN]
    }

    fn show_tab(&mut self, tab: Tab, ui: &mut Ui, frame: &FrameContext) {
        match tab {
            Tab::INSPECTOR => inspector::show(ui, &self.frame(frame)),
            Tab::RESOURCES => resources::show(ui, &self.frame(frame)),
            RUN => self.runs.show(ui, frame, &self.pipeline, self.live.timetable()),
            _ => self.show_result(tab, ui, frame),
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, frame: &FrameContext) {
        if self.game.is_on() {
            return self.game.controls(ui, frame);
        }
        let legend = "Bold: the chain that sets the finish. Above a job: the tokens that it holds";
        legend_text(ui, legend);
    }

    fn drawing(&mut self) -> Option<&mut dyn Drawing> {
        Some(self)
    }

    fn float(&mut self, context: &Context, frame: &FrameContext) {
        if self.runs.float(context, frame) {
            self.game.end();
            frame.run(Command::Tab(RUN));
        }
    }

    fn is_asking(&self) -> bool {
        self.runs.is_asking()
    }
}

/// The part that a figure stands for.
fn part_of(target: &Target) -> Option<Part> {
    if let Target::Figure(key) = target { Part::from_key(key) } else { None }
}
