//! Every way in which a project's variants and their history can change.

mod extract;

use std::sync::Arc;

pub use extract::extract;
use slackline_base::{
    conditions::{Attributes, Word},
    edit::{EditError, find, require},
    items::Id,
    units::{Seconds, Share},
};
use slackline_simulation::Arrivals;
use slackline_workflow::{
    Draw, Endless, Kind, Variant, Workflow,
    edit::{flow, node},
    versions::{Commit, Workspace},
};

use super::{Edit, Project};

/// One change to the versions. The first id is that of a workflow, and the second of its element.
#[derive(Clone, Debug, PartialEq)]
pub enum VersionEdit {
    /// Makes a workflow a variant, or changes its condition.
    SetVariant(Id, Variant),
    /// Changes what the cases of a workflow bring along.
    SetAttributes(Id, Attributes<Draw>),
    /// Changes what a node counts as.
    SetConcept(Id, Id, String),
    /// Changes what a node does to a case's attributes.
    SetEffects(Id, Id, Attributes<Draw>),
    /// Declares the loop that a flow closes endless, or ordinary.
    SetEndless(Id, Id, Option<Endless>),
    /// Renames a definition in every variant, call and condition, past and present.
    Rename(Id, Id),
    /// Adds a commit.
    Commit(Commit),
    /// Sets the time in a rollout of the commit at this position.
    Schedule(usize, Option<Seconds>),
    /// Sets for how long the cases of a rollout arrive.
    SetRolloutLength(Option<Seconds>),
    /// Sets the share of them that are protected.
    SetProtected(Share),
    /// Sets the groups of concepts that count as one.
    SetSame(Vec<Vec<Word>>),
}

impl From<VersionEdit> for Edit {
    fn from(edit: VersionEdit) -> Self {
        Self::Version(edit)
    }
}

fn require_time(time: Option<Seconds>) -> Result<(), EditError> {
    require(time.is_none_or(Seconds::is_in_range))
}

fn require_name(definition: &Id) -> Result<(), EditError> {
    let is_named = !definition.as_str().trim().is_empty();
    is_named.then_some(()).ok_or(EditError::Refused("A definition needs a name"))
}

impl VersionEdit {
    /// False for edits of the history, because the answer is that of the drafts.
    pub(super) fn may_change_answer(&self) -> bool {
        use VersionEdit::{Commit, Schedule, SetProtected, SetRolloutLength, SetSame};
        !matches!(
            self,
            Commit(_) | Schedule(..) | SetRolloutLength(_) | SetProtected(_) | SetSame(_)
        )
    }

    /// Makes the change, or says why it cannot be made.
    pub fn apply(self, project: &mut Project) -> Result<(), EditError> {
        fn workflow(project: &mut Project, id: Id) -> Result<&mut Workflow, EditError> {
            find(&mut project.workflows, &id)
        }
        match self {
            Self::SetVariant(id, variant) => {
                require_name(&variant.of)?;
                workflow(project, id)?.variant = Some(variant);
            }
            Self::SetAttributes(id, attributes) => workflow(project, id)?.attributes = attributes,
            Self::SetConcept(id, at, concept) => {
                node(workflow(project, id)?, &at)?.concept = concept
            }
            Self::SetEffects(id, at, sets) => node(workflow(project, id)?, &at)?.sets = sets,
            Self::SetEndless(id, at, endless) => {
                require_time(endless.map(|it| it.horizon))?;
                flow(workflow(project, id)?, &at)?.endless = endless;
            }
            Self::Rename(old, new) => rename(project, &old, &new)?,
            Self::Commit(commit) => {
                require_time(commit.at)?;
                let committed = project.repository.commit(commit, &project.workflows);
                committed.map_err(|error| EditError::Invalid(error.to_string()))?;
            }
            Self::Schedule(position, at) => {
                require_time(at)?;
                let commit = project.repository.commits.get_mut(position);
                Arc::make_mut(commit.ok_or(EditError::Refused("There is no such commit"))?).at = at;
            }
            Self::SetRolloutLength(length) => {
                require_time(length)?;
                project.repository.rollout_length = length;
            }
            Self::SetProtected(share) => {
                require((0.0..=1.0).contains(&share.0))?;
                project.repository.protected = share;
            }
            Self::SetSame(groups) => project.repository.same = groups,
        }
        Ok(())
    }
}

fn rename(project: &mut Project, old: &Id, new: &Id) -> Result<(), EditError> {
    require_name(new)?;
    if old != new && project.has_had_definition(new) {
        return Err(EditError::Invalid(format!("Another definition is named \"{new}\"")));
    }
    let rename = |workflow: &mut Workflow| {
        if let Some(Variant { of, when }) = &mut workflow.variant {
            *of = if of == old { new } else { &*of }.clone();
            let renamed = |name: &Word| {
                if *name == old.as_str().into() { new.as_str().into() } else { name.clone() }
            };
            *when = when.iter().map(|(name, it)| (renamed(name), it.clone())).collect();
        }
        let calls: Vec<Id> =
            workflow.calls().filter(|it| it.1 == old).map(|it| it.0.id.clone()).collect();
        workflow.nodes.update(
            |node| calls.contains(&node.id),
            |node| {
                node.kind = Kind::Call(new.clone());
                if node.name == old.as_str() {
                    node.name = new.to_string();
                }
            },
        );
    };
    project.workflows.update(|_| true, rename);
    project.repository.workflows_mut().for_each(rename);
    Ok(())
}

impl Project {
    /// What an answer about one of its workflows rests on.
    pub fn workspace(&self) -> Workspace<'_> {
        Workspace { workflows: &self.workflows, pools: &self.pools, calendars: &self.calendars }
    }

    /// The drafts of a definition's variants.
    pub fn variants_of(&self, definition: &Id) -> impl Iterator<Item = &Workflow> {
        self.workflows.iter().filter(move |it| it.definition() == Some(definition))
    }

    /// An empty first variant for a definition. It is not added to the project.
    pub fn new_variant(&self, definition: &Id) -> Workflow {
        Workflow {
            id: self.unused_variant_id(),
            variant: Some(Variant { of: definition.clone(), ..Variant::default() }),
            arrivals: Arrivals::default(),
            ..Workflow::new("standard")
        }
    }

    /// An id that no workflow has, and that no variant ever had.
    pub fn unused_variant_id(&self) -> Id {
        let is_taken = |id: &Id| {
            self.workflows.contains(id) || self.repository.workflows().any(|it| it.id == *id)
        };
        let mut ids = (self.workflows.len()..).map(|number| Id::from(format!("variant{number}")));
        ids.find(|id| !is_taken(id)).unwrap_or_default()
    }

    fn has_had_definition(&self, name: &Id) -> bool {
        let mut all = self.workflows.iter().chain(self.repository.workflows());
        all.any(|it| it.definition() == Some(name))
    }
}

/// Refuses a file whose commits or variants are invalid. The error gives the place and the remedy.
pub(super) fn check(project: &Project) -> Result<(), String> {
    for (commit, number) in project.repository.commits.iter().zip(1..) {
        if let Some((name, fault)) = commit.fault() {
            return Err(format!("commit {number}, \"{name}\": {fault}"));
        }
    }
    let is_unnamed = |it: &&Workflow| it.definition().is_some_and(|it| require_name(it).is_err());
    project.workflows.iter().find(is_unnamed).map_or(Ok(()), |it| {
        Err(format!("workflow \"{}\": its variant is `of` no definition. Name one", it.id))
    })
}
