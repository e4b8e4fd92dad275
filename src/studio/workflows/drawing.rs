//! A workflow on the canvas.

use egui::{Pos2, Ui, vec2};
use slackline_base::{
    items::Id,
    problem::Element,
    units::{Share, count},
};
use slackline_view::diagram::{Diagram, Figure, Overlay};
use slackline_workflow::{Kind, answer::OverlayKind, diagram::diagram, edit::WorkflowEdit};

use super::{
    WorkflowAction, WorkflowEditor,
    actions::per_stencil,
    edits::{self, WorkflowStencil},
};
use crate::studio::{
    canvas::{Camera, Intent, Selection, Target},
    command::Command,
    editor::Drawing,
    fields,
    frame::{Change, FrameContext},
    theme::legend_text,
    versions::{VersionAction, Versions},
};

impl Drawing for WorkflowEditor {
    fn diagram(&mut self, frame: &FrameContext) -> Option<Diagram> {
        let workflow = self.subject.frame(frame).workflow;
        let is_new = self.drawn.changed((workflow.nodes.clone(), workflow.flows.clone()));
        is_new.then(|| diagram(workflow))
    }

    fn overlay(&mut self, frame: &FrameContext, fresh: bool) -> Option<Overlay> {
        let (live, view) = (&self.subject.live, frame.preferences.view);
        (self.marked.changed((live.version, view)) || fresh)
            .then(|| live.checks.overlay(self.subject.frame(frame).workflow, view, live.outcome()))
    }

    fn refuse_connection(
        &self,
        from: usize,
        to: usize,
        frame: &FrameContext,
    ) -> Option<&'static str> {
        let workflow = self.subject.frame(frame).workflow;
        let (from, to) = (&workflow.nodes[from], &workflow.nodes[to]);
        let twice = || workflow.outgoing(&from.id).any(|flow| flow.to == to.id);
        from.refuses_flow(to)
            .or((from.id == to.id).then_some("A node cannot lead to itself. Append a loop instead"))
            .or_else(|| twice().then_some("These two are already connected"))
    }

    fn can_splice(&self, figure: usize, frame: &FrameContext) -> bool {
        let workflow = self.subject.frame(frame).workflow;
        let node = &workflow.nodes[figure];
        node.kind.refuses_input().or(node.kind.refuses_output()).is_none()
            && !workflow.flows.iter().any(|flow| flow.touches(&node.id))
    }

    fn intercept(&mut self, intent: &Intent, frame: &FrameContext) -> bool {
        Versions::intercept(intent, frame, self.subject.frame(frame).workflow)
    }

    fn change_for(&mut self, intent: Intent, frame: &FrameContext) -> Option<Change> {
        let workflow = self.subject.frame(frame).workflow;
        match intent {
            Intent::Place { at, into } => {
                Some(edits::place(frame.project, workflow, self.tools.carried, at, into.as_ref()))
            }
            intent => edits::change_for(intent, workflow, frame.selection),
        }
    }

    fn place(&self, centres: Vec<(Id, Pos2)>, _: &FrameContext) -> Option<Change> {
        Some(Change::within(&self.subject.workflow, "Arrange", [WorkflowEdit::Place(centres)]))
    }

    fn name(&self, target: &Target, frame: &FrameContext) -> Option<String> {
        let workflow = self.subject.frame(frame).workflow;
        match target {
            Target::Figure(id) => Some(workflow.nodes.get(id)?.name.clone()),
            Target::Connector(id) => Some(workflow.flows.get(id)?.name.clone()),
        }
    }

    fn palette(&self) -> Vec<Command> {
        let usual = per_stencil(WorkflowStencil::PALETTE, WorkflowAction::Place);
        [usual, vec![WorkflowAction::ChoosePlace.into()]].concat()
    }

    fn pad(&self) -> Vec<Command> {
        let others = vec![
            Command::Connect,
            WorkflowAction::ChooseBecome.into(),
            Command::Straighten,
            VersionAction::OpenCall.into(),
            VersionAction::Extract.into(),
            Command::Delete,
        ];
        [per_stencil(WorkflowStencil::USUAL, WorkflowAction::Append), others].concat()
    }

    fn submenus(&self) -> Vec<(&'static str, Vec<Command>)> {
        vec![
            ("Append", per_stencil(WorkflowStencil::ALL, WorkflowAction::Append)),
            ("Change type", per_stencil(WorkflowStencil::ALL, WorkflowAction::Become)),
        ]
    }

    fn outline(&self) -> (&'static str, fn(&Figure) -> bool) {
        ("Activities", |figure| matches!(figure.noun, "Activity" | "Call"))
    }

    fn advice(&self) -> &'static str {
        "An empty workflow.\nPick a start from the palette on the left, or press N."
    }

    fn paint(&mut self, ui: &Ui, camera: &Camera, frame: &FrameContext) -> bool {
        let Some(play) = &mut self.tools.play else { return false };
        play.paint(ui, &self.subject.frame(frame), camera, frame.diagram);
        true
    }

    fn hover_card(&self, ui: &mut Ui, figure: usize, frame: &FrameContext) {
        let frame = self.subject.frame(frame);
        let (node, checks) = (&frame.workflow.nodes[figure], &frame.live.checks);
        let mut rows =
            Vec::from_iter(node.kind.times().first().map(|time| ("Time", time.to_string())));
        if let Some((network, analysis)) = &checks.solved
            && !matches!(node.kind, Kind::Call(_))
            && let Some(index) =
                network.own_tasks().iter().position(|task| network.steps[task.step].node == node.id)
        {
            let task = &network.tasks[index];
            let simulated = frame.live.outcome().map(|outcome| outcome.tasks[index]);
            rows.push(("Traffic", analysis.tasks[index].arrivals.to_string()));
            if let Some(pool) = task.pool {
                let (pool, load) = (&network.pools[pool], &analysis.pools[pool]);
                rows.push(("Pool", format!("{}, {}", pool.label(), count(pool.servers, "server"))));
                rows.push(("Utilization", Share(load.utilization).to_string()));
                let by_formula = load.wait.map(|wait| format!("about {wait}"));
                let wait = simulated.and_then(|it| it.wait).map(|it| it.as_time()).or(by_formula);
                rows.extend(wait.map(|wait| ("Mean wait", wait)));
                let queue = simulated.and_then(|it| it.queue);
                rows.extend(queue.map(|queue| ("Cases waiting", queue.as_number())));
            }
        }
        fields::facts(ui, "figures", rows);
    }

    fn locate(&self, element: Element, frame: &FrameContext) -> Selection {
        match element {
            Element::Pool(id) => (self.subject.frame(frame).workflow.activities())
                .filter(|(_, it)| it.pools().any(|pool| *pool == id))
                .map(|(node, _)| node.id.clone())
                .collect(),
            element => crate::studio::editor::selection_of(element),
        }
    }
}

fn describe(view: OverlayKind) -> (&'static str, &'static str) {
    match view {
        OverlayKind::CriticalPath => {
            ("Critical path", "Bold: the critical path. Bar: the load on the pool")
        }
        OverlayKind::Utilization => {
            ("Utilization", "Bar and tint: the load on the pool. Amber from 80%, red from 95%")
        }
        OverlayKind::Waiting => {
            ("Waiting time", "The mean wait of one visit. The stronger the tint, the longer")
        }
        OverlayKind::Traffic => (
            "Traffic",
            "How often each activity is done. The thicker a flow, the more cases take it",
        ),
        OverlayKind::Plain => {
            ("No overlay", "Disc: an error. Triangle: a warning. Square: a placeholder")
        }
    }
}

/// The choice of overlay, and what its marks mean.
pub fn legend(ui: &mut Ui, frame: &FrameContext) {
    let (name, explanation) = describe(frame.preferences.view);
    let options = OverlayKind::ALL.map(|view| (describe(view).0.to_owned(), view));
    if let Some(view) =
        ui.allocate_ui(vec2(120.0, 22.0), |ui| fields::choose(ui, "Overlay", name, options)).inner
    {
        frame.run(WorkflowAction::Overlay(view));
    }
    legend_text(ui, explanation);
}
