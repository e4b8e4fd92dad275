//! A net on the canvas.

use egui::{Pos2, Ui};
use slackline_base::{items::Id, units::count};
use slackline_petri::{
    Arc, ArcKind, TransitionIndex, answer::NetAnswer, diagram::diagram, edit::NetChange,
};
use slackline_view::diagram::{Diagram, Figure, Overlay};

use super::{
    NetAction, NetEditor,
    edits::{self, change},
};
use crate::studio::{
    canvas::{Camera, Intent, Target},
    command::{Command, each},
    editor::Drawing,
    frame::{Change, FrameContext},
};

impl NetEditor {
    fn transition_at(&self, figure: usize) -> Option<TransitionIndex> {
        figure.checked_sub(self.net.places.len()).map(TransitionIndex::new)
    }
}

impl Drawing for NetEditor {
    fn diagram(&mut self, frame: &FrameContext) -> Option<Diagram> {
        self.catch_up(frame);
        self.drawn.changed(self.net.clone()).then(|| diagram(&self.net))
    }

    fn overlay(&mut self, _: &FrameContext, fresh: bool) -> Option<Overlay> {
        let versions = (self.check.version, self.play.as_ref().map(|play| play.version));
        (self.marked.changed(versions) || fresh).then(|| match &self.play {
            Some(play) => play.overlay(&self.net),
            None => self.answer().map(NetAnswer::overlay).unwrap_or_default(),
        })
    }

    fn refuse_connection(
        &self,
        from: usize,
        to: usize,
        frame: &FrameContext,
    ) -> Option<&'static str> {
        let [from, to] = [from, to].map(|it| &frame.diagram.figures[it].id);
        self.net.refuses(&Arc::new(from, to, ArcKind::Normal, 1))
    }

    fn action(&self, figure: usize, _: &FrameContext) -> Option<&'static str> {
        let enabled = self.play.as_ref()?.enabled().binary_search(&self.transition_at(figure)?);
        Some(if enabled.is_ok() {
            "Click to fire it. Shift+click selects it"
        } else {
            "It cannot fire now"
        })
    }

    fn intercept(&mut self, intent: &Intent, frame: &FrameContext) -> bool {
        let (Intent::Open(Target::Figure(id)), Some(play)) = (intent, &mut self.play) else {
            return false;
        };
        let Some(transition) = self.net.transition_index(id) else { return false };
        play.fire_or_explain(transition, &self.net, frame);
        true
    }

    fn change_for(&mut self, intent: Intent, frame: &FrameContext) -> Option<Change> {
        match intent {
            Intent::Place { at, .. } => Some(self.carried.create(&self.net, at, None)),
            intent => edits::change_for(intent, &self.net, frame.diagram, frame.selection),
        }
    }

    fn place(&self, centres: Vec<(Id, Pos2)>, _: &FrameContext) -> Option<Change> {
        Some(change(&self.net, "Arrange", [NetChange::Move(centres)]))
    }

    /// What is typed on an arc is its weight.
    fn name(&self, target: &Target, _: &FrameContext) -> Option<String> {
        match target {
            Target::Figure(id) => self.net.name_of(id).map(str::to_owned),
            Target::Connector(id) => Some(self.net.arcs.get(id)?.weight.to_string()),
        }
    }

    fn palette(&self) -> Vec<Command> {
        each(&NetAction::CREATE)
    }

    fn pad(&self) -> Vec<Command> {
        use NetAction::{AddToken, Append, RemoveToken, Reverse};
        let groups = [
            vec![Append.into(), Command::Connect],
            each(&[AddToken, RemoveToken, Reverse]),
            each(&NetAction::BECOME),
            vec![Command::Straighten, Command::Delete],
        ];
        groups.concat()
    }

    fn outline(&self) -> (&'static str, fn(&Figure) -> bool) {
        ("Places and transitions", |_| true)
    }

    fn advice(&self) -> &'static str {
        "An empty net.\nPick a place from the palette on the left, or press P. Then A appends to it."
    }

    fn paint(&mut self, ui: &Ui, camera: &Camera, frame: &FrameContext) -> bool {
        let Some(play) = &self.play else { return false };
        play.paint(ui, camera, &self.net, frame);
        true
    }

    fn hover_card(&self, ui: &mut Ui, figure: usize, _: &FrameContext) {
        let lines = match (&self.play, self.transition_at(figure)) {
            (Some(play), Some(transition)) => {
                let lacks = play.lacks(transition, &self.net).into_iter().take(8);
                lacks.map(|lack| format!("It {lack}")).collect()
            }
            (Some(play), None) => {
                vec![format!("{} now", count(play.game().marking()[figure], "token"))]
            }
            (None, _) => self.facts(figure).map(|(name, fact)| format!("{name}: {fact}")).collect(),
        };
        lines.into_iter().for_each(|line| drop(ui.label(line)));
    }
}
