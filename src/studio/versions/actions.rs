//! The commands for sub-workflows, and when each is available.

use egui::Key;
use lucide_icons::Icon;
use slackline_base::items::Id;
use slackline_project::{Edit, versions::extract};

use slackline_workflow::{Kind, Node, Workflow, diagram::place_missing, edit::WorkflowEdit};

use super::{VERSIONS, Versions, open, review::Review};
use crate::studio::{
    canvas::{Intent, Target},
    command::{Command, Entry, PLAIN, SHIFT, entry, keyed},
    frame::{Change, FrameContext, Request},
    offers::Menu,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VersionAction {
    Extract,
    AddVariant,
    OpenCall,
    Back,
    Changes,
}

impl From<VersionAction> for Command {
    fn from(action: VersionAction) -> Self {
        Self::Version(action)
    }
}

impl VersionAction {
    pub fn entry(self) -> Entry {
        match self {
            Self::Extract => {
                entry("Extract a sub-workflow", &[(SHIFT, Key::I)]).icon(Icon::PackagePlus)
            }
            Self::AddVariant => entry("Add a variant", &[]),
            Self::OpenCall => keyed("Open the call", Key::I, Icon::LogIn),
            Self::Back => entry("Back to the caller", &[(PLAIN, Key::U)]),
            Self::Changes => keyed("Show changes", Key::V, Icon::GitCompare),
        }
    }
}

pub fn commands() -> Vec<(Menu, Vec<Command>)> {
    use VersionAction::*;
    vec![
        (Menu::Insert, vec![Extract.into(), AddVariant.into()]),
        (Menu::View, vec![OpenCall.into(), Back.into(), Changes.into()]),
    ]
}

/// The selected node, if it calls a definition or calls nothing yet.
fn selected_call<'a>(frame: &FrameContext, workflow: &'a Workflow) -> Option<&'a Node> {
    let is_unbound = |node: &Node| node.kind == Kind::Call(Id::default());
    let node = workflow.nodes.get(frame.selection.only_figure()?)?;
    (is_unbound(node) || workflow.definition_called(node).is_some()).then_some(node)
}

impl Versions {
    pub fn allows(&self, action: VersionAction, frame: &FrameContext, workflow: &Workflow) -> bool {
        match action {
            VersionAction::Changes => {
                self.is_reviewing()
                    || frame.project.repository.workflows().any(|it| it.id == workflow.id)
            }
            VersionAction::Back => !self.callers.is_empty(),
            _ if self.is_reviewing() => false,
            VersionAction::Extract => !frame.selection.figures.is_empty(),
            VersionAction::AddVariant => workflow.variant.is_some(),
            VersionAction::OpenCall => selected_call(frame, workflow).is_some(),
        }
    }

    pub fn run(&mut self, action: VersionAction, frame: &FrameContext, workflow: &Workflow) {
        use VersionAction::*;
        match action {
            Extract => {
                match extract(frame.project, workflow, |id| frame.selection.figures.contains(id)) {
                    Ok((edits, call)) => {
                        let select = Some(Target::Figure(call).into());
                        frame.apply(Change { select, ..Change::new("Extract", edits) });
                        frame.ask(Request::Confirm(
                            "Extracted. Double-click the call to go into it".to_owned(),
                        ));
                    }
                    Err(error) => frame.refuse(error.to_string()),
                }
            }
            AddVariant => {
                let number =
                    workflow.definition().map_or(0, |it| frame.project.variants_of(it).count());
                let (id, name) =
                    (frame.project.unused_variant_id(), format!("variant {}", number + 1));
                let copy = Workflow { id: id.clone(), name, ..workflow.clone() };
                frame.change("Add variant", vec![Edit::PutWorkflow(copy)]);
                open(frame, &id);
            }
            OpenCall => {
                if let Some(call) = selected_call(frame, workflow) {
                    enter(frame, workflow, call);
                }
            }
            Back => {
                if let Some(caller) = self.callers.last() {
                    open(frame, caller);
                }
            }
            Changes if self.is_reviewing() => self.review = None,
            Changes => {
                self.review = Some(Review::of_latest_change(frame, workflow));
                frame.run(Command::Tab(VERSIONS));
            }
        }
    }

    /// A double click on a call of a definition goes into it. Returns whether this was one.
    pub fn intercept(intent: &Intent, frame: &FrameContext, workflow: &Workflow) -> bool {
        let Intent::Open(Target::Figure(id)) = intent else { return false };
        let call = workflow.nodes.get(id).filter(|it| workflow.definition_called(it).is_some());
        if let Some(call) = call {
            enter(frame, workflow, call);
        }
        call.is_some()
    }
}

/// Shows the first variant of what a node calls. If there is none, an empty one is made.
fn enter(frame: &FrameContext, workflow: &Workflow, call: &Node) {
    let definition =
        workflow.definition_called(call).cloned().unwrap_or_else(|| call.label().into());
    let bind = WorkflowEdit::SetKind(call.id.clone(), Kind::Call(definition.clone()));
    let mut edits = vec![Edit::In(workflow.id.clone(), bind)];
    let first = frame.project.variants_of(&definition).next().map(|it| it.id.clone());
    let first = first.unwrap_or_else(|| {
        let mut empty = frame.project.new_variant(&definition);
        let [start, end] = [Kind::Start, Kind::End].map(|it| empty.nodes.add(Node::new(it, "")));
        empty.connect(&start, &end);
        place_missing(&mut empty);
        let id = empty.id.clone();
        edits.push(Edit::PutWorkflow(empty));
        id
    });
    frame.change("Add definition", edits);
    open(frame, &first);
}
