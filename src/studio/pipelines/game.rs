//! The token game: a run at mean durations that the user steps through, or lets play.
//!
//! Invariant: the position is what its moves lead to from the start, so any move can be taken back.

use egui::{Context, Label, Slider, Ui};
use slackline_base::units::{Seconds, significant};
use slackline_pipeline::{
    JobIndex, JobState, Lack, Pipeline, Playback,
    answer::{ActualJob, ActualRun, lack_in_words},
};

use super::{PipelineAction, live::LiveAnswer};
use crate::studio::{frame::FrameContext, menus, theme::ROW};

/// How long a whole run plays at the usual speed, in real seconds.
const SHOW: f64 = 20.0;

#[derive(Clone, Copy)]
enum GameMove {
    /// The user starts a job.
    Start(JobIndex),
    /// The controller starts the jobs whose turn it is.
    Admit,
    /// The clock moves to an event.
    Wait(f64),
    /// The clock moves to a time before the next event.
    Drift(f64),
}

#[derive(Default)]
pub struct PipelineGame {
    is_on: bool,
    is_playing: bool,
    /// The speed, in powers of ten from the usual.
    log_speed: f64,
    board: Option<Board>,
    /// Changes whenever the position does.
    pub version: u64,
}

struct Board {
    /// Which check of the pipeline it was set up for. A later check makes it out of date.
    check: u64,
    length: f64,
    start: Playback,
    position: Playback,
    moves: Vec<GameMove>,
}

impl Board {
    /// False if the move changed nothing.
    fn make(&mut self, next: GameMove) -> bool {
        let changed = match next {
            GameMove::Start(job) => self.position.start(job),
            GameMove::Admit => self.position.admit(),
            GameMove::Wait(time) | GameMove::Drift(time) => {
                self.moves.pop_if(|last| matches!(last, GameMove::Drift(_)));
                self.position.wait_until(time);
                true
            }
        };
        if changed {
            self.moves.push(next);
        }
        changed
    }

    /// Moves the clock to `time`, through the events on the way. The controller acts at each if it may.
    fn go_to(&mut self, time: f64, admits: bool) {
        loop {
            if admits {
                self.make(GameMove::Admit);
            }
            match self.position.next_event() {
                Some(next) if next <= time => self.make(GameMove::Wait(next)),
                Some(_) if time > self.position.now() => self.make(GameMove::Drift(time)),
                _ => return,
            };
        }
    }

    fn rewind(&mut self, kept: usize) {
        self.position = self.start.clone();
        for next in std::mem::take(&mut self.moves).into_iter().take(kept) {
            self.make(next);
        }
    }
}

impl PipelineGame {
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    pub fn has_moves(&self) -> bool {
        self.board.as_ref().is_some_and(|board| !board.moves.is_empty())
    }

    pub fn is_over(&self) -> bool {
        self.position().is_some_and(|it| it.admission().is_over())
    }

    pub fn position(&self) -> Option<&Playback> {
        self.board.as_ref().map(|board| &board.position)
    }

    pub fn end(&mut self) {
        *self = Self { version: self.version + 1, log_speed: self.log_speed, ..Self::default() };
    }

    /// Starts a game, unless one is on. After an edit it starts again, once there is a schedule.
    pub fn begin(&mut self, live: &LiveAnswer) {
        self.is_on = true;
        if self.board.as_ref().is_some_and(|board| board.check == live.checks()) {
            return;
        }
        let board = live.settled().map(|answer| {
            let start =
                Playback::new(&answer.plan, &answer.order(), answer.plan.durations().clone());
            let (check, length) = (live.checks(), answer.schedule.finish().0);
            Board { check, length, position: start.clone(), start, moves: Vec::new() }
        });
        self.version += u64::from(self.board.is_some() || board.is_some());
        self.board = board;
    }

    pub fn follow(&mut self, context: &Context) {
        self.is_playing &= !self.is_over();
        if self.is_playing {
            let passed = f64::from(context.input(|input| input.stable_dt).min(0.1)) * self.speed();
            self.play(|board| board.go_to(board.position.now() + passed, true));
            context.request_repaint();
        }
    }

    /// How many seconds pass on its clock in one real second.
    fn speed(&self) -> f64 {
        self.board.as_ref().map_or(0.0, |board| board.length / SHOW * 10f64.powf(self.log_speed))
    }

    fn play(&mut self, moves: impl FnOnce(&mut Board)) {
        if let Some(board) = &mut self.board {
            moves(board);
        }
        self.version += 1;
    }

    pub fn toggle_playing(&mut self) {
        if self.is_over() {
            self.restart();
        }
        self.is_playing ^= true;
    }

    /// Starts the jobs whose turn it is, or else goes on to the next event.
    pub fn step(&mut self) {
        self.is_playing = false;
        self.play(|board| {
            if !board.make(GameMove::Admit)
                && let Some(next) = board.position.next_event()
            {
                board.make(GameMove::Wait(next));
            }
        });
    }

    pub fn step_back(&mut self) {
        self.is_playing = false;
        self.play(|board| board.rewind(board.moves.len().saturating_sub(1)));
    }

    pub fn restart(&mut self) {
        self.is_playing = false;
        self.play(|board| board.rewind(0));
    }

    /// Starts a waiting job, or lets a running one end. Returns why not, if it does neither.
    pub fn fire(&mut self, pipeline: &Pipeline, job: JobIndex) -> Option<String> {
        let (position, name) = (self.position()?, pipeline.jobs[job].label());
        match (position.admission().states()[job], position.span(job)) {
            (JobState::Running, Some(span)) => self.play(|board| board.go_to(span.end, false)),
            (JobState::Waiting, _) if position.admission().is_enabled(job) => {
                self.play(|board| _ = board.make(GameMove::Start(job)));
            }
            (JobState::Waiting, _) => {
                return Some(format!("{name} waits for {}", self.lacks(pipeline, job)?));
            }
            _ => return Some(format!("{name} is done, and a job runs once")),
        }
        None
    }

    /// All that a waiting job lacks, if anything.
    pub fn lacks(&self, pipeline: &Pipeline, job: JobIndex) -> Option<String> {
        let admission = self.position()?.admission();
        let mut lacks =
            admission.lacks(job).filter(|_| admission.states()[job] == JobState::Waiting);
        let mut words: Vec<String> =
            lacks.by_ref().take(5).map(|it| lack_in_words(pipeline, it)).collect();
        words.extend(lacks.next().map(|_| "more".to_owned()));
        (!words.is_empty()).then(|| words.join(", "))
    }

    pub fn actual(&self, pipeline: &Pipeline) -> Option<ActualRun> {
        let position = self.position()?;
        let admission = position.admission();
        let job = |(job, &state): (JobIndex, &JobState)| {
            // Most jobs wait for others, which the arcs show. A lack of tokens is worth words.
            let short = admission.lacks(job).next().filter(|it| matches!(it, Lack::Tokens { .. }));
            ActualJob {
                state,
                start: position.span(job).map(|span| span.start),
                end: position.span(job).filter(|_| state == JobState::Done).map(|span| span.end),
                is_enabled: admission.is_enabled(job),
                lacks: short.map(|it| lack_in_words(pipeline, it)).unwrap_or_default(),
            }
        };
        let jobs = admission.states().iter_enumerated().map(job).collect();
        Some(ActualRun { now: position.now(), expected_finish: None, jobs })
    }

    pub fn controls(&mut self, ui: &mut Ui, frame: &FrameContext) {
        let Some(now) = self.position().map(Playback::now) else {
            return drop(ui.weak("The game starts once there is a schedule"));
        };
        use PipelineAction::{Play, Restart, Step, StepBack};
        for action in [Restart, StepBack, Play, Step] {
            menus::tool(ui, frame, action.into(), ROW);
        }
        ui.spacing_mut().slider_width = (ui.available_width() - 220.0).clamp(30.0, 140.0);
        ui.add(Slider::new(&mut self.log_speed, -1.5..=1.5).show_value(false))
            .accessible_name("Speed");
        let (speed, clock) =
            (significant(self.speed(), 2), if self.is_over() { "Done at" } else { "Clock" });
        ui.add(Label::new(format!("{speed}× speed. {clock} {}", Seconds(now))).truncate());
    }
}
