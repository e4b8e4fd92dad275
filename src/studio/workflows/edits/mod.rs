//! The edits to a workflow that gestures and commands stand for.

mod insert;
mod nesting;
mod staff;
mod stencil;

pub use insert::{append, paste, place};
use nesting::shift;
use slackline_base::items::Id;
use slackline_workflow::{Flow, Workflow, edit::WorkflowEdit};
pub use staff::{assign, change_activities, set_servers};
pub use stencil::WorkflowStencil;

use crate::studio::{
    canvas::{Intent, Selection, Target},
    frame::Change,
};

/// Removes the selection. If only one flow leaves it, the flows that entered it go on to that one's end.
pub fn delete(workflow: &Workflow, selection: &Selection) -> Change {
    let [nodes, flows] =
        [&selection.figures, &selection.connectors].map(|ids| ids.iter().cloned().collect());
    // What led to it is selected next, so that the keyboard has somewhere to go on from.
    let way_in = selection.only_figure().and_then(|id| workflow.incoming(id).next());
    let select = Some(way_in.map(|flow| flow.from.clone()).into_iter().collect());
    let edits = [WorkflowEdit::RemoveFlows(flows), WorkflowEdit::RemoveNodes(nodes)];
    Change { select, ..Change::within(workflow, "Delete", edits) }
}

fn connect(workflow: &Workflow, [from, to]: [Id; 2]) -> Change {
    let select = Some(Target::Figure(to.clone()).into());
    let edit = WorkflowEdit::AddFlow(Flow { from, to, ..Flow::default() });
    Change { select, ..Change::within(workflow, "Connect", [edit]) }
}

/// The change that a gesture stands for. Those that select or place are not changes of their own.
pub fn change_for(intent: Intent, workflow: &Workflow, selection: &Selection) -> Option<Change> {
    let (label, edits) = match intent {
        Intent::Move { by, into } => {
            let splice = into
                .zip(selection.only_figure())
                .map(|(flow, node)| WorkflowEdit::Splice(flow, [node.clone(), node.clone()]));
            ("Move", shift(workflow, selection, by).into_iter().chain(splice).collect())
        }
        Intent::Resize(id, rect) => {
            let resize = WorkflowEdit::Resize(id.clone(), rect.size());
            ("Resize", vec![resize, WorkflowEdit::Place(vec![(id, rect.center())])])
        }
        Intent::Connect(ends) => return Some(connect(workflow, ends)),
        Intent::Reconnect(id, ends) => ("Reconnect", vec![WorkflowEdit::Reconnect(id, ends)]),
        Intent::Route(id, route) => ("Bend flow", vec![WorkflowEdit::Route(vec![(id, route)])]),
        Intent::Rename(Target::Figure(id), name) => {
            ("Rename", vec![WorkflowEdit::Rename(id, name)])
        }
        Intent::Rename(Target::Connector(id), name) => {
            ("Label flow", vec![WorkflowEdit::Label(id, name)])
        }
        Intent::Select(_) | Intent::Open(_) | Intent::Place { .. } => return None,
    };
    Some(Change::within(workflow, label, edits))
}

/// Changes the selected nodes that are of another kind to that of a stencil.
pub fn become_kind(workflow: &Workflow, selection: &Selection, stencil: WorkflowStencil) -> Change {
    let kind = stencil.kind(workflow);
    let nodes = selection.figures.iter().filter_map(|id| workflow.nodes.get(id));
    let others = nodes.filter(|node| node.kind.noun() != kind.noun());
    let edits = others.map(|node| WorkflowEdit::SetKind(node.id.clone(), kind.clone()));
    Change::within(workflow, "Change type", edits)
}
