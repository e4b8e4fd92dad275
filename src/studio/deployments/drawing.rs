//! A deployment on the canvas.

use egui::{Pos2, Rect, Ui, vec2};
use slackline_base::{
    items::Id,
    units::{Seconds, Share, significant},
};
use slackline_traces::load::{Arrows, Workload};
use slackline_view::diagram::{Diagram, Figure, Overlay, Tone};

use super::{
    DeploymentAction, DeploymentEditor,
    edits::{MEASURED, MapStencil},
    shown::ShownDeployment,
};
use crate::studio::{
    canvas::{Intent, Target},
    command::{Command, each},
    editor::Drawing,
    fields,
    frame::{Change, FrameContext},
    theme::legend_text,
};

/// The parts of a diagram that a gesture depends on: its figures and the ids of its connectors.
pub type MapShape = (Vec<(Id, Rect, String)>, Vec<Id>);

impl Drawing for DeploymentEditor {
    /// A new diagram ends any gesture, so new counts alone must not give one.
    fn diagram(&mut self, frame: &FrameContext) -> Option<Diagram> {
        self.shown.refresh(frame);
        let ShownDeployment { map, version, .. } = &self.shown;
        let diagram = self.drawn.changed(*version).then(|| map.diagram(self.shown.deployment()))?;
        let figures = diagram.figures.iter().map(|it| (it.id.clone(), it.rect, it.label.clone()));
        let connectors = diagram.connectors.iter().map(|it| it.id.clone());
        self.shape.changed((figures.collect(), connectors.collect())).then_some(diagram)
    }

    fn forget(&mut self) {
        (self.drawn, self.shape) = Default::default();
    }

    /// The arrows of the selected figures stand out from the rest.
    fn overlay(&mut self, frame: &FrameContext, fresh: bool) -> Option<Overlay> {
        let (ShownDeployment { answer, map, version, .. }, figures) =
            (&self.shown, &frame.selection.figures);
        let mut overlay = (self.marked.changed((*version, frame.selection.clone())) || fresh)
            .then(|| answer.overlay(map))?;
        for (marks, traffic) in overlay.connectors.iter_mut().zip(&map.traffic) {
            let is_selected =
                traffic.ends.iter().any(|&end| figures.contains(&frame.diagram.figures[end].id));
            marks.tone = is_selected.then_some(Tone::Accent);
        }
        Some(overlay)
    }

    fn refuse_connection(&self, from: usize, to: usize, _: &FrameContext) -> Option<&'static str> {
        let calls = &self.shown.deployment().calls;
        match self.shown.objects_of([from, to]) {
            _ if self.shown.is_measured() => Some(MEASURED),
            None => Some(
                "A call goes from one object to another. Links between nodes follow from calls",
            ),
            Some([from, to]) if from.id == to.id => Some("These are the same object"),
            Some([from, to]) => (calls.iter().any(|it| it.from == from.id && it.to == to.id))
                .then_some("That call is already there. Select it to change its rate"),
        }
    }

    fn change_for(&mut self, intent: Intent, frame: &FrameContext) -> Option<Change> {
        match intent {
            Intent::Place { at, .. } => Some(self.shown.place(self.carried, at, frame)),
            Intent::Move { by, .. } => self.shown.drag(by, frame),
            Intent::Connect(ends) => self.shown.connect(&ends, frame),
            Intent::Rename(Target::Figure(id), name) => self.shown.rename(&id, name, frame),
            _ => None,
        }
    }

    fn place(&self, centres: Vec<(Id, Pos2)>, frame: &FrameContext) -> Option<Change> {
        Some(self.shown.arrange(centres, frame))
    }

    fn name(&self, target: &Target, _: &FrameContext) -> Option<String> {
        let (Target::Figure(id), deployment) = (target, self.shown.deployment()) else {
            return None;
        };
        let object = deployment.objects.get(id).filter(|_| !self.shown.is_measured());
        object.map(|it| it.label()).or_else(|| Some(deployment.nodes.get(id)?.label()))
    }

    fn palette(&self) -> Vec<Command> {
        [MapStencil::Node, MapStencil::Object].map(|it| DeploymentAction::Place(it).into()).into()
    }

    fn pad(&self) -> Vec<Command> {
        use DeploymentAction::{Append, Model, Pin, Replicate};
        let own = each(&[Append, Replicate, Pin, Model]);
        let connect = (!self.shown.is_measured()).then_some(Command::Connect);
        own.into_iter().chain(connect).chain([Command::Delete]).collect()
    }

    fn outline(&self) -> (&'static str, fn(&Figure) -> bool) {
        ("Objects", |figure| figure.noun == "Object")
    }

    fn advice(&self) -> &'static str {
        "An empty deployment.\nRead traces or start the receiver, above.\nOr draw it: press N for a node, then A for an object on it."
    }

    fn hover_card(&self, ui: &mut Ui, figure: usize, _: &FrameContext) {
        fields::facts(ui, "figures", self.shown.facts(figure));
    }
}

impl ShownDeployment {
    /// What is known of the node or object of a figure.
    pub fn facts(&self, figure: usize) -> Vec<(&'static str, String)> {
        let (answer, loads) = (&self.answer, &self.answer.assessment.loads);
        let (load, usage) = match figure.checked_sub(loads.nodes.len()) {
            None => (Some(loads.nodes[figure].load), loads.nodes[figure].usage),
            Some(copy) => {
                (loads.copies[copy].node.map(|_| loads.copies[copy].load), loads.copies[copy].usage)
            }
        };
        let Workload { replies, requests, processing, self_time, .. } = usage;
        let rate = |count: f64| (count > 0.0).then(|| answer.rate(count).to_string());
        let mean =
            |total: f64| (replies > 0.0).then(|| format!("{} a reply", Seconds(total / replies)));
        let busy = self_time / answer.deployment.period.0;
        let busy = if busy > 1.0 {
            format!("{} at once", significant(busy, 3))
        } else {
            format!("{} of the time", Share(busy))
        };
        let rows = [
            ("Load", load.map(|it| format!("{it:.2}"))),
            ("Replies", rate(replies)),
            ("Requests", rate(requests)),
            ("Processing", mean(processing)),
            ("Self time", mean(self_time)),
            ("Busy", (replies > 0.0).then_some(busy)),
        ];
        rows.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

/// The choice of arrows, and what the marks mean.
pub fn legend(ui: &mut Ui, frame: &FrameContext, shown: &ShownDeployment) {
    let name = |arrows| if arrows == Arrows::Calls { "Calls" } else { "Links" };
    let current = shown.deployment().arrows;
    let options = [Arrows::Calls, Arrows::Links].map(|it| (name(it).to_owned(), it));
    let list = |ui: &mut Ui| fields::choose(ui, "Arrows", name(current), options);
    let chosen = ui.allocate_ui(vec2(90.0, 22.0), list).inner;
    if chosen.is_some_and(|it| it != current) {
        frame.run(DeploymentAction::ShowLinks);
    }
    let hint = "Tint: load. Thickness: traffic. Drag an object to another node to try it there";
    legend_text(ui, hint);
}
