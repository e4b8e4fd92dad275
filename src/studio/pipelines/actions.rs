//! The commands of a pipeline, and when each can be had.

use egui::Key;
use lucide_icons::Icon;
use slackline_pipeline::{
    JobIndex, Part, ResourceIndex, answer::PipelineAnswer, edit::PipelineChange,
};

use super::{
    PipelineEditor,
    edits::{self, PartKind},
    selected_jobs,
};
use crate::{
    formats::Output,
    studio::{
        command::{CMD, Command, Entry, PLAIN, each, entry, keyed},
        frame::{FrameContext, Request},
        offers::Menu,
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PipelineAction {
    /// Picks up a stencil, to put down with the pointer.
    Create(PartKind),
    ChooseCreate,
    /// Adds a job after the selection, or a table that the selected job writes.
    AppendJob,
    AppendTable,
    ResourceArcs,
    SearchLonger,
    /// Takes the capacities that make a late pipeline fit.
    Fit,
    /// Starts or ends the token game.
    Game,
    Play,
    Step,
    StepBack,
    Restart,
    Fire,
    Run,
    WriteBack,
}

impl From<PipelineAction> for Command {
    fn from(action: PipelineAction) -> Self {
        Self::Pipeline(action)
    }
}

impl PipelineAction {
    pub fn entry(self) -> Entry {
        match self {
            Self::Create(PartKind::Job) => {
                keyed("Create job", Key::J, Icon::RectangleHorizontal).carried()
            }
            Self::Create(PartKind::Table) => {
                entry("Create table", &[]).icon(Icon::Database).carried()
            }
            Self::Create(PartKind::Resource) => {
                entry("Create resource", &[]).icon(Icon::Cpu).carried()
            }
            Self::ChooseCreate => entry("Create…", &[(PLAIN, Key::N)]),
            Self::AppendJob => keyed("Append job", Key::A, Icon::RectangleHorizontal),
            Self::AppendTable => keyed("Append table", Key::T, Icon::Database),
            Self::ResourceArcs => keyed("Show resource arcs", Key::R, Icon::Waypoints),
            Self::SearchLonger => entry("Search longer", &[]),
            Self::Fit => entry("Make it fit", &[(PLAIN, Key::F6)]).while_typing(),
            Self::Game => keyed("Token game", Key::F5, Icon::Dices).while_typing(),
            Self::Play => keyed("Play or pause", Key::F7, Icon::Play),
            Self::Step => keyed("Step forward", Key::Period, Icon::StepForward),
            Self::StepBack => keyed("Step back", Key::Comma, Icon::StepBack),
            Self::Restart => keyed("Back to the start", Key::Home, Icon::RotateCcw),
            Self::Fire => entry("Fire the selected job", &[(PLAIN, Key::X)]),
            Self::Run => entry("Run the pipeline…", &[(CMD, Key::Enter)]).icon(Icon::Rocket),
            Self::WriteBack => entry("Write back measurements", &[]),
        }
    }
}

pub fn creations() -> Vec<Command> {
    each(&PartKind::ALL.map(PipelineAction::Create))
}

pub fn commands() -> Vec<(Menu, Vec<Command>)> {
    use Command::{Copy, Cut, Delete, Duplicate, Export, Paste, Tidy};
    use PipelineAction::*;
    vec![
        (Menu::File, vec![Export(Output::Airflow), Export(Output::Pnml)]),
        (Menu::Edit, vec![Cut, Copy, Paste, Duplicate, Delete]),
        (Menu::Insert, creations()),
        (Menu::Insert, each(&[AppendJob, AppendTable])),
        (Menu::Arrange, vec![Tidy]),
        (Menu::View, each(&[ResourceArcs])),
        (Menu::Analyze, each(&[SearchLonger, Fit])),
        (Menu::Analyze, each(&[Game, Play, Step, StepBack, Restart, Fire])),
        (Menu::Analyze, each(&[Run, WriteBack])),
        (Menu::Toolbar, vec![Run.into(), Game.into(), ResourceArcs.into(), Tidy]),
        (Menu::Unlisted, each(&[ChooseCreate])),
    ]
}

impl PipelineEditor {
    pub(super) fn allows(&self, command: Command, frame: &FrameContext) -> bool {
        let (selection, live) = (frame.selection, &self.live);
        let only = || selection.only_figure().and_then(Part::from_key);
        let can_play = live.fresh().is_some() && !self.runs.is_running();
        let Command::Pipeline(action) = command else {
            return command.suits(selection);
        };
        match action {
            PipelineAction::Create(_)
            | PipelineAction::ChooseCreate
            | PipelineAction::ResourceArcs => true,
            PipelineAction::AppendJob => only().is_some(),
            PipelineAction::AppendTable => matches!(only(), Some(Part::Job(_))),
            PipelineAction::SearchLonger => {
                let may_improve =
                    |it: &PipelineAnswer| !it.schedule.is_optimal() || it.what_if.is_none();
                live.work().is_none() && live.fresh().is_some_and(may_improve)
            }
            PipelineAction::Fit => live.fresh().is_some_and(|answer| answer.fix().is_some()),
            PipelineAction::Game => can_play || self.game.is_on(),
            PipelineAction::Play => can_play,
            PipelineAction::Step => can_play && !self.game.is_over(),
            PipelineAction::StepBack | PipelineAction::Restart => self.game.has_moves(),
            PipelineAction::Fire => can_play && matches!(only(), Some(Part::Job(_))),
            PipelineAction::Run | PipelineAction::WriteBack => {
                !self.runs.is_running() && !self.pipeline.jobs.is_empty()
            }
        }
    }

    pub(super) fn carry_out(&mut self, command: Command, frame: &FrameContext) {
        let (pipeline, diagram, selection) = (&self.pipeline, frame.diagram, frame.selection);
        match command {
            Command::Cancel if self.runs.is_running() => self.runs.cancel(),
            Command::Cancel => self.live.cancel(),
            Command::Duplicate => {
                let copy = edits::copy(pipeline, selection);
                frame.apply(edits::paste(pipeline, &copy, None, diagram));
            }
            Command::Delete => frame.apply(edits::delete(pipeline, diagram, selection)),
            Command::Tidy => frame.apply(edits::lay_out(pipeline, diagram)),
            Command::Pipeline(action) => self.act(action, frame),
            _ => {}
        }
    }

    fn act(&mut self, action: PipelineAction, frame: &FrameContext) {
        let pipeline = &self.pipeline;
        let append = |kind: PartKind| kind.append(pipeline, frame.diagram, frame.selection);
        match action {
            PipelineAction::Create(stencil) => {
                self.carried = stencil;
                frame.ask(Request::Carry { ghost: Box::new(stencil.ghost()), splices: false });
            }
            PipelineAction::ChooseCreate => {
                frame.ask(Request::Choose("What to create", creations()))
            }
            PipelineAction::AppendJob => frame.apply(append(PartKind::Job)),
            PipelineAction::AppendTable => frame.apply(append(PartKind::Table)),
            PipelineAction::ResourceArcs => {
                let change = PipelineChange::ShowResourceArcs(!pipeline.resource_arcs);
                frame.apply(edits::step(pipeline, "Resource arcs", [change]));
            }
            PipelineAction::SearchLonger => self.live.search_longer(),
            PipelineAction::Fit => {
                let fix = self.live.fresh().and_then(|answer| answer.fix()).unwrap_or_default();
                let set = |(it, tokens): (ResourceIndex, _)| {
                    PipelineChange::SetCapacity(pipeline.resources[it].id.clone(), tokens)
                };
                frame.apply(edits::step(pipeline, "Set capacity", fix.into_iter().map(set)));
            }
            PipelineAction::Run => self.runs.ask(frame, pipeline, self.live.timetable()),
            PipelineAction::WriteBack => self.runs.write_back(frame, pipeline),
            PipelineAction::Game if self.game.is_on() => self.game.end(),
            _ => self.act_in_game(action, frame),
        }
    }

    /// Starts a game if none is on.
    fn act_in_game(&mut self, action: PipelineAction, frame: &FrameContext) {
        self.game.begin(&self.live);
        match action {
            PipelineAction::Play => self.game.toggle_playing(),
            PipelineAction::Step => self.game.step(),
            PipelineAction::StepBack => self.game.step_back(),
            PipelineAction::Restart => self.game.restart(),
            PipelineAction::Fire => {
                for job in selected_jobs(&self.pipeline, frame) {
                    self.fire(job, frame);
                }
            }
            _ => {}
        }
    }

    pub(super) fn fire(&mut self, job: JobIndex, frame: &FrameContext) {
        if let Some(reason) = self.game.fire(&self.pipeline, job) {
            frame.refuse(reason);
        }
    }
}
