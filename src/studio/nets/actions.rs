//! The commands of a net, and when each is enabled.

use egui::Key;
use lucide_icons::Icon;
use slackline_petri::{
    Arc, ArcKind, TransitionIndex, answer::NetAnswer, diagram::tidy, edit::NetChange,
};

use super::{
    GAME, NetEditor,
    edits::{self, NetStencil, change},
    play::NetPlayback,
};
use crate::{
    formats::Output,
    studio::{
        canvas::Selection,
        command::{Command, Entry, PLAIN, SHIFT, each, entry, keyed},
        frame::{FrameContext, Request},
        offers::Menu,
    },
};

/// How many rounds of its growth show that a net is unbounded.
const ROUNDS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NetAction {
    /// Picks up a stencil, to put down with the pointer.
    Create(NetStencil),
    ChooseCreate,
    /// Adds a transition after the selected place, or a place after the selected transition.
    Append,
    AddToken,
    RemoveToken,
    Become(ArcKind),
    Reverse,
    /// Starts or ends the token game.
    Game,
    /// Lets the game go on by itself, or pauses it.
    Run,
    Step,
    StepBack,
    Restart,
    Fire,
    PlayWitness,
    PlayPump,
    CheckAgain,
}

impl From<NetAction> for Command {
    fn from(action: NetAction) -> Self {
        Self::Net(action)
    }
}

impl NetAction {
    pub const CREATE: [Self; 2] =
        [Self::Create(NetStencil::Place), Self::Create(NetStencil::Transition)];
    pub const BECOME: [Self; 3] = [
        Self::Become(ArcKind::Normal),
        Self::Become(ArcKind::Read),
        Self::Become(ArcKind::Inhibitor),
    ];

    pub fn entry(self) -> Entry {
        match self {
            Self::Create(NetStencil::Place) => {
                keyed("Create place", Key::P, Icon::Circle).carried()
            }
            Self::Create(NetStencil::Transition) => {
                keyed("Create transition", Key::T, Icon::RectangleVertical).carried()
            }
            Self::ChooseCreate => entry("Create…", &[(PLAIN, Key::N)]),
            Self::Append => keyed("Append", Key::A, Icon::ArrowRightFromLine),
            Self::AddToken => {
                let keys = [(PLAIN, Key::Plus), (SHIFT, Key::Plus), (PLAIN, Key::Equals)];
                entry("Add a token", &keys).icon(Icon::CirclePlus)
            }
            Self::RemoveToken => keyed("Remove a token", Key::Minus, Icon::CircleMinus),
            Self::Become(ArcKind::Normal) => {
                entry("Change to normal arc", &[]).icon(Icon::MoveRight)
            }
            Self::Become(ArcKind::Read) => entry("Change to read arc", &[]).icon(Icon::Eye),
            Self::Become(ArcKind::Inhibitor) => {
                entry("Change to inhibitor arc", &[]).icon(Icon::Ban)
            }
            Self::Reverse => keyed("Reverse arc", Key::R, Icon::ArrowLeftRight),
            Self::Game => entry("Token game", &[(PLAIN, Key::F5)]).while_typing(),
            Self::Run => keyed("Play or pause", Key::F7, Icon::Play),
            Self::Step => keyed("Step forward", Key::Period, Icon::StepForward),
            Self::StepBack => keyed("Step back", Key::Comma, Icon::StepBack),
            Self::Restart => keyed("Back to the start", Key::Home, Icon::RotateCcw),
            Self::Fire => entry("Fire the selected transition", &[(PLAIN, Key::X)]),
            Self::PlayWitness => entry("Play the witness", &[(PLAIN, Key::W)]),
            Self::PlayPump => entry("Play the growth", &[]),
            Self::CheckAgain => entry("Check again", &[]),
        }
    }
}

pub fn commands() -> Vec<(Menu, Vec<Command>)> {
    use Command::{Copy, Cut, Delete, Duplicate, Export, Paste, Straighten, Tidy};
    use NetAction::*;
    vec![
        (Menu::File, vec![Export(Output::Pnml)]),
        (Menu::Edit, vec![Cut, Copy, Paste, Duplicate, Delete]),
        (Menu::Edit, each(&[AddToken, RemoveToken, Reverse])),
        (Menu::Insert, each(&[&NetAction::CREATE[..], &[Append]].concat())),
        (Menu::Arrange, vec![Tidy, Straighten]),
        (Menu::Analyze, each(&[Game, Run, Step, StepBack, Restart, Fire])),
        (Menu::Analyze, each(&[PlayWitness, PlayPump, CheckAgain])),
        (Menu::Toolbar, vec![Tidy]),
        (Menu::Unlisted, each(&[&NetAction::BECOME[..], &[ChooseCreate]].concat())),
    ]
}

impl NetEditor {
    pub(super) fn allows(&self, command: Command, selection: &Selection) -> bool {
        let net = &self.net;
        let mut places = selection.figures.iter().filter_map(|id| net.places.get(id));
        let mut arcs = selection.connectors.iter().filter_map(|id| net.arcs.get(id));
        let behaviour = self.answer().map(|answer| &answer.behaviour);
        let game = self.play.as_ref().map(NetPlayback::game);
        let Command::Net(action) = command else {
            return match command {
                Command::Straighten => arcs.any(|arc| !arc.bends.is_empty()),
                _ => command.suits(selection),
            };
        };
        match action {
            NetAction::Append => selection.only_figure().is_some(),
            NetAction::AddToken => places.next().is_some(),
            NetAction::RemoveToken => places.any(|place| place.tokens > 0),
            NetAction::Become(kind) => {
                arcs.any(|arc| arc.kind != kind && net.places.contains(&arc.from))
            }
            NetAction::Reverse => arcs.any(|arc| arc.kind == ArcKind::Normal),
            NetAction::Run | NetAction::Step => {
                self.play.as_ref().is_none_or(|play| !play.enabled().is_empty())
            }
            NetAction::StepBack | NetAction::Restart => {
                game.is_some_and(|game| !game.past().is_empty())
            }
            NetAction::Fire => self.selected_transition(selection).is_some(),
            NetAction::PlayWitness => {
                self.answer().and_then(NetAnswer::witness).is_some_and(|run| !run.is_empty())
            }
            NetAction::PlayPump => behaviour.is_some_and(|it| it.pump.is_some()),
            NetAction::CheckAgain => behaviour.is_none() && self.check.work("").is_none(),
            NetAction::Create(_) | NetAction::ChooseCreate | NetAction::Game => true,
        }
    }

    fn selected_transition(&self, selection: &Selection) -> Option<TransitionIndex> {
        self.net.transition_index(selection.only_figure()?)
    }

    pub(super) fn carry_out(&mut self, command: Command, frame: &FrameContext) {
        let (net, selection) = (&self.net, frame.selection);
        match command {
            Command::Cancel => self.check.cancel(),
            Command::Duplicate => {
                frame.apply(edits::paste(net, &edits::copy(net, selection), None, frame.diagram))
            }
            Command::Delete => frame.apply(edits::delete(net, selection)),
            Command::Straighten => {
                let bends = selection.connectors.iter().map(|id| (id.clone(), Vec::new()));
                frame.apply(change(net, "Straighten", [NetChange::Bend(bends.collect())]));
            }
            Command::Tidy => frame.apply(change(net, "Layout", tidy(net))),
            Command::Net(action) => self.act(action, frame),
            _ => {}
        }
    }

    fn act(&mut self, action: NetAction, frame: &FrameContext) {
        let (net, selection) = (&self.net, frame.selection);
        let arcs = selection.connectors.iter().filter_map(|id| net.arcs.get(id)).cloned();
        match action {
            NetAction::Create(stencil) => {
                self.carried = stencil;
                frame.ask(Request::Carry { ghost: Box::new(stencil.ghost()), splices: false });
            }
            NetAction::ChooseCreate => {
                frame.ask(Request::Choose("What to create", each(&NetAction::CREATE)))
            }
            NetAction::Append => frame.apply(edits::append(net, frame.diagram, selection)),
            NetAction::AddToken => frame.apply(edits::add_tokens(net, selection, 1)),
            NetAction::RemoveToken => frame.apply(edits::add_tokens(net, selection, -1)),
            NetAction::Become(kind) => {
                let inputs = arcs.filter(|arc| net.places.contains(&arc.from));
                let changed = inputs.map(|arc| NetChange::PutArc(Arc { kind, ..arc }));
                frame.apply(change(net, "Change arc", changed));
            }
            NetAction::Reverse => {
                let normal = arcs.filter(|arc| arc.kind == ArcKind::Normal);
                frame.apply(change(net, "Reverse arc", normal.map(edits::reversed)));
            }
            NetAction::CheckAgain => self.check = Default::default(),
            NetAction::Game if self.play.is_some() => self.play = None,
            _ => self.act_in_game(action, frame),
        }
    }

    /// Carries out an action of the token game, which it starts if necessary.
    fn act_in_game(&mut self, action: NetAction, frame: &FrameContext) {
        let script = self.answer().and_then(|answer| match action {
            NetAction::PlayWitness => answer.witness().map(Vec::from),
            NetAction::PlayPump => {
                let pump = answer.behaviour.pump.as_ref()?;
                Some([pump.lead.clone(), pump.round.repeat(ROUNDS)].concat())
            }
            _ => None,
        });
        let selected = self.selected_transition(frame.selection);
        if self.play.is_none() {
            frame.run(Command::Tab(GAME));
        }
        let play = self.play.get_or_insert_with(|| NetPlayback::new(&self.net));
        match (action, script, selected) {
            (_, Some(script), _) => play.perform(script),
            (NetAction::Run, ..) => play.toggle_running(),
            (NetAction::Step, ..) => play.step(),
            (NetAction::StepBack, ..) => play.seek(play.game().past().len().saturating_sub(1)),
            (NetAction::Restart, ..) => play.seek(0),
            (NetAction::Fire, _, Some(transition)) => {
                play.fire_or_explain(transition, &self.net, frame)
            }
            _ => {}
        }
    }
}
