//! The editor for nets: their edits, their live check and the token game.

mod actions;
mod drawing;
mod edits;
mod inspector;
mod panels;
mod play;

pub use actions::NetAction;
use egui::{Context, Pos2, Ui};
use slackline_base::{items::Id, problem::Problem, verdict::Doubt};
use slackline_petri::{
    Net,
    answer::{NetAnswer, NetQuestion},
    edit::NetEdit,
};
use slackline_project::{Edit, Project, file};
use slackline_view::{
    chart::Table,
    findings::{Headline, Outlook},
};

use self::{edits::NetStencil, play::NetPlayback};
use super::{
    command::Command,
    editor::{Drawing, Editor, Seen, Tab, Work},
    frame::FrameContext,
    job::{Answering, Reporter},
    menus,
    offers::Menu,
};

const GAME: Tab = Tab::beside("Firings");

/// An answer, with its tables made on the job's thread.
struct CheckedNet {
    answer: NetAnswer,
    headline: Headline,
    places: Table,
    transitions: Table,
    invariants: Option<Table>,
}

impl CheckedNet {
    fn of(answer: NetAnswer) -> Self {
        let (places, transitions) = (answer.places(), answer.transitions());
        Self {
            headline: answer.headline(),
            places,
            transitions,
            invariants: answer.invariant_table(),
            answer,
        }
    }
}

#[derive(Default)]
struct NetEditor {
    net: Net,
    doubts: Vec<Doubt>,
    /// It starts afresh whenever the project's meaning changes.
    check: Answering<(), CheckedNet>,
    semantic_revision: Seen<u64>,
    play: Option<NetPlayback>,
    /// The kind of node that was last picked from the palette.
    carried: NetStencil,
    drawn: Seen<Net>,
    /// The version of the answer, and that of the game if one is on.
    marked: Seen<(u64, Option<u64>)>,
}

pub fn editor(id: Id) -> Box<dyn Editor> {
    Box::new(NetEditor { net: Net { id, ..Net::default() }, ..NetEditor::default() })
}

/// The edit that adds an empty net.
pub fn add(id: Id, name: String) -> Vec<Edit> {
    vec![Edit::Net(NetEdit::Put(Net { id, name, ..Net::default() }))]
}

impl NetEditor {
    /// Takes in the last edit. Call it before anything that uses positions in the net.
    fn catch_up(&mut self, frame: &FrameContext) {
        if let Some(net) = frame.project.nets.get(&self.net.id) {
            self.net = net.clone();
        }
        if self.semantic_revision.changed(frame.history.semantic_revision()) {
            self.doubts = self.net.doubts();
            self.check = Answering::default();
            if let Some(play) = &mut self.play {
                play.start_over(&self.net);
            }
        }
    }

    /// The answer for the net as it is now.
    fn answer(&self) -> Option<&NetAnswer> {
        self.check.fresh().map(|checked| &checked.answer)
    }
}

impl Editor for NetEditor {
    fn follow(&mut self, context: &Context, frame: &FrameContext) {
        self.catch_up(frame);
        self.check.follow(context, frame, (), || {
            let net = self.net.clone();
            move |reporter: &Reporter<CheckedNet>| {
                let early = |answer: &NetAnswer| reporter.send(CheckedNet::of(answer.clone()));
                let answer =
                    NetAnswer::of(&net, NetQuestion::everything(), &reporter.progress, early);
                reporter.send_unless_cancelled(answer.map(CheckedNet::of));
            }
        });
        if let Some(play) = &mut self.play {
            play.follow(context);
        }
    }

    fn headline(&self, _: &FrameContext) -> Headline {
        match (self.check.fresh(), self.work()) {
            (Some(checked), _) => checked.headline.clone(),
            (None, Some(_)) => {
                Headline::new(Outlook::Waiting, "Checking the net.", "Searching its markings…")
            }
            (None, None) => Headline::new(Outlook::Plain, "The check was cancelled.", ""),
        }
    }

    fn answer_buttons(&mut self, ui: &mut Ui, frame: &FrameContext) {
        let offered = [NetAction::PlayWitness, NetAction::PlayPump, NetAction::CheckAgain];
        menus::enabled_buttons(ui, frame, &offered);
    }

    fn doubts(&self) -> &[Doubt] {
        &self.doubts
    }

    fn problems(&self) -> &[Problem] {
        self.answer().map_or(&[], |answer| &answer.problems)
    }

    fn work(&self) -> Option<Work> {
        self.check.work("Checking")
    }

    fn commands(&self) -> Vec<(Menu, Vec<Command>)> {
        actions::commands()
    }

    fn is_enabled(&self, command: Command, frame: &FrameContext) -> bool {
        self.allows(command, frame.selection)
    }

    fn is_on(&self, command: Command, _: &FrameContext) -> bool {
        match command {
            Command::Net(NetAction::Game) => self.play.is_some(),
            Command::Net(NetAction::Run) => self.play.as_ref().is_some_and(NetPlayback::is_running),
            _ => false,
        }
    }

    fn run(&mut self, command: Command, _: &Context, frame: &FrameContext) {
        self.carry_out(command, frame);
    }

    /// A copy is written as a project that holds nothing else.
    fn copy(&self, frame: &FrameContext) -> Option<String> {
        let nets = [edits::copy(&self.net, frame.selection)].into_iter().collect();
        file::write(&Project { nets, ..Project::default() }).ok()
    }

    fn paste(&mut self, text: &str, pointer: Option<Pos2>, frame: &FrameContext) {
        let copied = file::read(text).unwrap_or_default();
        match copied.nets.iter().next() {
            Some(copy) => frame.apply(edits::paste(&self.net, copy, pointer, frame.diagram)),
            None => frame.refuse("The clipboard holds no places or transitions"),
        }
    }

    fn tabs(&self) -> Vec<Tab> {
        panels::TABS.into()
    }

    fn show_tab(&mut self, tab: Tab, ui: &mut Ui, frame: &FrameContext) {
        self.show_panel(tab, ui, frame);
    }

    fn toolbar(&mut self, ui: &mut Ui, frame: &FrameContext) {
        self.show_controls(ui, frame);
    }

    fn drawing(&mut self) -> Option<&mut dyn Drawing> {
        Some(self)
    }
}
