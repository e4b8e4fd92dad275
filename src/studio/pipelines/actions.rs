//! The commands of a pipeline, and when each can be had.

use egui::{Context, Key};
use lucide_icons::Icon;
use slackline_pipeline::{Part, edit::Change};

use super::{
    PipelineEditor,
    edits::{self, Stencil},
    selected_jobs,
};
use crate::{
    formats::Output,
    studio::{
        command::{CMD, Command, Entry, PLAIN, entry},
        frame::{FrameContext, Request},
        offers::Menu,
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Picks up a stencil, to put down with the pointer.
    Create(Stencil),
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

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self::Pipeline(action)
    }
}

impl Action {
    pub fn entry(self) -> Entry {
        let keyed = |label, key, icon| entry(label, &[(PLAIN, key)]).icon(icon);
        match self {
            Self::Create(Stencil::Job) => {
                keyed("Create job", Key::J, Icon::RectangleHorizontal).carried()
            }
            Self::Create(Stencil::Table) => {
                entry("Create table", &[]).icon(Icon::Database).carried()
            }
            Self::Create(Stencil::Resource) => {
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

pub fn each(actions: &[Action]) -> Vec<Command> {
    actions.iter().copied().map(Command::from).collect()
}

pub fn creations() -> Vec<Command> {
    each(&Stencil::ALL.map(Action::Create))
}

pub fn commands() -> Vec<(Menu, Vec<Command>)> {
    use Action::*;
    use Command::{Copy, Cut, Delete, Duplicate, Export, Paste, Tidy};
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
            return match command {
                Command::Cut | Command::Copy | Command::Duplicate => !selection.figures.is_empty(),
                Command::Delete => !selection.is_empty(),
                _ => true,
            };
        };
        match action {
            Action::Create(_) | Action::ChooseCreate | Action::ResourceArcs => true,
            Action::AppendJob => only().is_some(),
            Action::AppendTable => matches!(only(), Some(Part::Job(_))),
            Action::SearchLonger => {
                live.work().is_none()
                    && live
                        .fresh()
                        .is_some_and(|it| !it.schedule.is_optimal() || it.what_if.is_none())
            }
            Action::Fit => live.fresh().is_some_and(|answer| answer.fix().is_some()),
            Action::Game => can_play || self.game.is_on(),
            Action::Play => can_play,
            Action::Step => can_play && !self.game.is_over(),
            Action::StepBack | Action::Restart => self.game.has_moves(),
            Action::Fire => can_play && matches!(only(), Some(Part::Job(_))),
            Action::Run | Action::WriteBack => {
                !self.runs.is_running() && !self.pipeline.jobs.is_empty()
            }
        }
    }

    pub(super) fn carry_out(&mut self, command: Command, context: &Context, frame: &FrameContext) {
        let (pipeline, diagram, selection) = (&self.pipeline, frame.diagram, frame.selection);
        let (copy, ask) =
            (|| edits::copy(pipeline, selection), |it| frame.ask(Request::Change(it)));
        match command {
            Command::Cancel if self.runs.is_running() => self.runs.cancel(),
            Command::Cancel => self.live.cancel(),
            Command::Copy => {
                edits::write_copy(copy()).into_iter().for_each(|it| context.copy_text(it))
            }
            Command::Duplicate => ask(edits::paste(pipeline, &copy(), None, diagram)),
            Command::Delete => ask(edits::delete(pipeline, diagram, selection)),
            Command::Tidy => ask(edits::lay_out(pipeline, diagram)),
            Command::Pipeline(action) => self.act(action, frame),
            _ => {}
        }
    }

    fn act(&mut self, action: Action, frame: &FrameContext) {
        let (pipeline, ask) = (&self.pipeline, |step| frame.ask(Request::Change(step)));
        let append = |stencil: Stencil| {
            stencil.append(pipeline, frame.diagram, frame.selection).into_iter().for_each(ask);
        };
        match action {
            Action::Create(stencil) => {
                self.carried = stencil;
                frame.ask(Request::Carry { ghost: Box::new(stencil.ghost()), splices: false });
            }
            Action::ChooseCreate => frame.ask(Request::Choose("What to create", creations())),
            Action::AppendJob => append(Stencil::Job),
            Action::AppendTable => append(Stencil::Table),
            Action::ResourceArcs => {
                let change = Change::ShowResourceArcs(!pipeline.resource_arcs);
                ask(edits::step(pipeline, "Resource arcs", [change]));
            }
            Action::SearchLonger => self.live.search_longer(),
            Action::Fit => {
                let fix = self.live.fresh().and_then(|answer| answer.fix()).unwrap_or_default();
                let set = |(it, tokens): (usize, _)| {
                    Change::SetCapacity(pipeline.resources[it].id.clone(), tokens)
                };
                ask(edits::step(pipeline, "Set capacity", fix.into_iter().map(set)));
            }
            Action::Run => self.runs.ask(frame, pipeline, self.live.timetable()),
            Action::WriteBack => self.runs.write_back(frame, pipeline),
            Action::Game if self.game.is_on() => self.game.end(),
            _ => self.act_in_game(action, frame),
        }
    }

    /// Starts a game if none is on.
    fn act_in_game(&mut self, action: Action, frame: &FrameContext) {
        self.game.begin(&self.live);
        match action {
            Action::Play => self.game.toggle_playing(),
            Action::Step => self.game.step(),
            Action::StepBack => self.game.step_back(),
            Action::Restart => self.game.restart(),
            Action::Fire => selected_jobs(&self.pipeline, frame)
                .into_iter()
                .for_each(|job| self.fire(job, frame)),
            _ => {}
        }
    }

    pub(super) fn fire(&mut self, job: usize, frame: &FrameContext) {
        self.game.fire(&self.pipeline, job).into_iter().for_each(|reason| frame.refuse(reason));
    }
}
