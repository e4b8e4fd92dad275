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

pub use actions::Action;
use egui::{Context, Pos2, RichText, Ui};
use slackline_base::{
    items::Id,
    problem::{Element, Problem},
    reading::Reading,
    verdict::Doubt,
};
use slackline_pipeline::{
    Part, Pipeline, State,
    answer::{Actual, Answer, JobActual, obstacle},
    edit::{Change, PipelineEdit},
};
use slackline_project::Edit;
use slackline_runner::Status;
use slackline_view::{
    chart::{Exhibit, Table},
    findings::{Headline, Outlook},
};

use self::{edits::Stencil, game::Game, gantt::GanttView, live::Live};
use super::{
    canvas::Target,
    command::Command,
    editor::{Drawing, Editor, Persistence, Seen, Tab, Work},
    exhibit,
    frame::{FrameContext, Request},
    menus,
    offers::Menu,
    run::Runs,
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
    live: &'a Live,
    /// The token game or a real run, while there is one.
    actual: Option<&'a Actual>,
}

impl<'a> Deref for PipelineContext<'a> {
    type Target = FrameContext<'a>;

    fn deref(&self) -> &FrameContext<'a> {
        self.frame
    }
}

impl PipelineContext<'_> {
    /// Changes the pipeline.
    fn edit(&self, label: &'static str, change: Change) {
        self.ask(Request::Change(edits::step(self.pipeline, label, [change])));
    }
}

/// The numbers of the selected jobs.
fn selected_jobs(pipeline: &Pipeline, frame: &FrameContext) -> Vec<usize> {
    let number = |key| match Part::from_key(key)? {
        Part::Job(id) => pipeline.jobs.position(&id),
        _ => None,
    };
    frame.selection.figures.iter().filter_map(number).collect()
}

/// Selects a job, and brings it into view on the canvas.
fn reveal_job(pipeline: &Pipeline, job: usize, frame: &FrameContext) {
    frame.ask(Request::Reveal(Element::Node(Part::Job(pipeline.jobs[job].id.clone()).key())));
}

/// The tables and charts of the latest answer.
#[derive(Default)]
struct Shelves {
    order: Vec<usize>,
    jobs: Table,
    what_if: Vec<Exhibit>,
    risk: Vec<Exhibit>,
}

#[derive(Default)]
struct PipelineEditor {
    pipeline: Pipeline,
    live: Live,
    game: Game,
    runs: Runs,
    actual: Option<Actual>,
    gantt: GanttView,
    shelves: Shelves,
    /// What the canvas is carrying, while it is.
    carried: Stencil,
    drawn: Seen<Pipeline>,
    /// The versions that the marks, the run, the shelves and the readings were last made from.
    marked: Seen<[u64; 3]>,
    followed: Seen<[u64; 3]>,
    stocked: Seen<u64>,
    read: Seen<u64>,
}

pub fn editor(id: Id) -> Box<dyn Editor> {
    Box::new(PipelineEditor {
        pipeline: Pipeline { id, ..Pipeline::default() },
        ..Default::default()
    })
}

/// The edit that adds an empty one.
pub fn add(id: Id, name: String) -> Vec<Edit> {
    vec![Edit::Pipeline(PipelineEdit::Put(Pipeline { id, name, ..Pipeline::default() }))]
}

/// A real run, by the numbers that its jobs have in the pipeline as it is now.
fn actual(status: &Status, pipeline: &Pipeline, is_running: bool) -> Actual {
    let mut jobs = vec![JobActual::default(); pipeline.jobs.len()];
    for job in &status.jobs {
        if let Some(number) = pipeline.jobs.position(&job.id) {
            let (start, end) = job.span.map(|span| (span.start, span.end)).unzip();
            let end = end.filter(|_| job.state != State::Running);
            jobs[number] = JobActual { state: job.state, start, end, ..JobActual::default() };
        }
    }
    Actual {
        now: status.now.0,
        expected_finish: is_running.then_some(status.expected_finish.0),
        jobs,
    }
}

impl PipelineEditor {
    fn frame<'a>(&'a self, frame: &'a FrameContext) -> PipelineContext<'a> {
        let Self { pipeline, live, actual, .. } = self;
        PipelineContext { frame, pipeline, live, actual: actual.as_ref() }
    }

    /// Takes in the last edit, and drops whatever numbers jobs as they were before it.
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

    fn shelves(&mut self) -> &Shelves {
        if self.stocked.changed(self.live.version())
            && let Some(answer) = self.live.latest()
        {
            let (order, jobs) = (answer.order(), answer.job_table());
            self.shelves = Shelves {
                order,
                jobs,
                what_if: answer.what_if_exhibits(),
                risk: answer.risk_exhibits(),
            };
        }
        &self.shelves
    }

    /// A tab that needs an answer.
    fn show_result(&mut self, tab: Tab, answer: &Answer, ui: &mut Ui, frame: &FrameContext) {
        let (is_busy, selected) =
            (self.live.work().is_some(), selected_jobs(&answer.pipeline, frame));
        if tab == SCHEDULE {
            let actual = self.actual.as_ref().filter(|_| self.live.fresh().is_some());
            return self.gantt.show(ui, frame, (answer, self.live.version()), actual);
        }
        let Shelves { order, jobs, what_if, risk } = self.shelves();
        let (exhibits, absence) = match tab {
            JOBS => {
                let clicked = exhibit::table(ui, frame, jobs, |row| selected.contains(&order[row]));
                return clicked
                    .into_iter()
                    .for_each(|row| reveal_job(&answer.pipeline, order[row], frame));
            }
            RISK if !answer.pipeline.is_random() => (
                risk,
                "All durations are fixed. Give jobs a distribution to see the chance of fitting the window.",
            ),
            _ if is_busy => (if tab == RISK { risk } else { what_if }, "Working it out…"),
            RISK => (risk, "The work was stopped. Search again to go on."),
            _ if answer.what_if.is_none() => {
                (what_if, "The work was stopped. Search again to go on.")
            }
            _ => {
                (what_if, "There are no resources to try, and no single job gains by being faster.")
            }
        };
        match &exhibits[..] {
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
            .or_else(|| self.live.latest().map(Answer::headline))
            .unwrap_or_else(waiting)
    }

    fn answer_buttons(&mut self, ui: &mut Ui, frame: &FrameContext) {
        if self.runs.status().is_some() || self.live.latest().is_none() {
            return;
        }
        if self.pipeline.window.is_none() && ui.button("Set a window").clicked() {
            frame.edit_model();
        }
        for action in [Action::Fit, Action::SearchLonger] {
            if frame.offers.is_enabled(action.into()) {
                menus::button(ui, frame, action);
            }
        }
    }

    fn doubts(&self) -> &[Doubt] {
        &self.live.doubts
    }

    fn problems(&self) -> &[Problem] {
        &self.live.problems
    }

    fn readings(&mut self, _: &FrameContext) -> Option<Vec<Reading>> {
        let is_new = self.live.is_at_rest() && self.read.changed(self.live.version());
        is_new.then(|| self.live.fresh().map(Answer::readings).unwrap_or_default())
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
            Command::Pipeline(Action::Game) => self.game.is_on(),
            Command::Pipeline(Action::Play) => self.game.is_playing(),
            Command::Pipeline(Action::ResourceArcs) => self.pipeline.resource_arcs,
            _ => false,
        }
    }

    fn run(&mut self, command: Command, context: &Context, frame: &FrameContext) {
        self.carry_out(command, context, frame);
    }

    fn paste(&mut self, text: &str, pointer: Option<Pos2>, frame: &FrameContext) {
        match edits::read_copy(text) {
            Some(copy) => frame.ask(Request::Change(edits::paste(
                &self.pipeline,
                &copy,
                pointer,
                frame.diagram,
            ))),
            None => frame.refuse("The clipboard holds no jobs or tables"),
        }
    }

    fn tabs(&self) -> Vec<Tab> {
        vec![Tab::INSPECTOR, Tab::RESOURCES, SCHEDULE, JOBS, REMEDIES, RISK, RUN]
    }

    fn show_tab(&mut self, tab: Tab, ui: &mut Ui, frame: &FrameContext) {
        match (tab, self.live.latest().cloned()) {
            (Tab::INSPECTOR, _) => inspector::show(ui, &self.frame(frame)),
            (Tab::RESOURCES, _) => resources::show(ui, &self.frame(frame)),
            (RUN, _) => self.runs.show(ui, frame, &self.pipeline, self.live.timetable()),
            (_, Some(answer)) => self.show_result(tab, &answer, ui, frame),
            (_, None) => drop(ui.weak(self.headline(frame).text)),
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, frame: &FrameContext) {
        if self.game.is_on() {
            return self.game.controls(ui, frame);
        }
        let legend = "Bold: the chain that sets the finish. Above a job: the tokens that it holds";
        ui.add(egui::Label::new(RichText::new(legend).small().weak()).truncate());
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
