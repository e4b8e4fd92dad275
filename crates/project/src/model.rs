//! The kinds of model that a project holds, under one name.

use serde::{Deserialize, Serialize};
use slackline_base::{edit::EditError, items::Id, verdict::Doubt};
use slackline_petri::Net;
use slackline_pipeline::Pipeline;
use slackline_traces::load::Deployment;
use slackline_view::diagram::Diagram;
use slackline_workflow::Workflow;

use super::Project;

/// What sort of thing a model is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ModelKind {
    /// Cases that pass through activities.
    Workflow,
    /// Batch jobs that share resources.
    Pipeline,
    /// A general Petri net.
    Net,
    /// Services on their hosts.
    Deployment,
}

impl ModelKind {
    /// Every kind, in the order of the outline.
    pub const ALL: [Self; 4] = [Self::Workflow, Self::Pipeline, Self::Net, Self::Deployment];

    /// What people call one.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Workflow => "workflow",
            Self::Pipeline => "pipeline",
            Self::Net => "net",
            Self::Deployment => "deployment",
        }
    }
}

/// Names a model across edits.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ModelId(pub ModelKind, pub Id);

/// One model of a project.
#[derive(Clone, Copy, Debug)]
pub enum Model<'a> {
    /// Cases that pass through activities.
    Workflow(&'a Workflow),
    /// Batch jobs that share resources.
    Pipeline(&'a Pipeline),
    /// A general Petri net.
    Net(&'a Net),
    /// Services on their hosts.
    Deployment(&'a Deployment),
}

impl<'a> Model<'a> {
    /// The doubts that are saved with it, checked or not.
    pub fn saved_doubts(self) -> &'a [Doubt] {
        match self {
            Self::Workflow(it) => &it.doubts,
            Self::Pipeline(it) => &it.doubts,
            Self::Net(it) => &it.doubts,
            Self::Deployment(it) => &it.doubts,
        }
    }

    /// Its kind and id.
    pub fn id(self) -> ModelId {
        match self {
            Self::Workflow(it) => ModelId(ModelKind::Workflow, it.id.clone()),
            Self::Pipeline(it) => ModelId(ModelKind::Pipeline, it.id.clone()),
            Self::Net(it) => ModelId(ModelKind::Net, it.id.clone()),
            Self::Deployment(it) => ModelId(ModelKind::Deployment, it.id.clone()),
        }
    }

    /// Its picture.
    pub fn diagram(self) -> Diagram {
        match self {
            Self::Workflow(it) => slackline_workflow::diagram::diagram(it),
            Self::Pipeline(it) => slackline_pipeline::diagram::diagram(it),
            Self::Net(it) => slackline_petri::diagram::diagram(it),
            Self::Deployment(it) => slackline_traces::diagram::diagram(it),
        }
    }

    /// Its name on one line.
    pub fn label(self) -> String {
        match self {
            Self::Workflow(it) => it.label(),
            Self::Pipeline(it) => it.label(),
            Self::Net(it) => it.label(),
            Self::Deployment(it) => it.label(),
        }
    }
}

impl Project {
    /// Every model, kind by kind.
    pub fn models(&self) -> impl Iterator<Item = Model<'_>> + Clone {
        (self.workflows.iter().map(Model::Workflow))
            .chain(self.pipelines.iter().map(Model::Pipeline))
            .chain(self.nets.iter().map(Model::Net))
            .chain(self.deployments.iter().map(Model::Deployment))
    }

    /// The model with this id.
    pub fn model(&self, ModelId(kind, id): &ModelId) -> Option<Model<'_>> {
        match kind {
            ModelKind::Workflow => self.workflows.get(id).map(Model::Workflow),
            ModelKind::Pipeline => self.pipelines.get(id).map(Model::Pipeline),
            ModelKind::Net => self.nets.get(id).map(Model::Net),
            ModelKind::Deployment => self.deployments.get(id).map(Model::Deployment),
        }
    }

    /// The open doubts about a model. Those that only a simulation can raise are not among them.
    pub fn doubts_of(&self, model: Model) -> Vec<Doubt> {
        match model {
            Model::Workflow(workflow) => self.lower(workflow).doubts,
            Model::Pipeline(pipeline) => pipeline.doubts(),
            Model::Net(net) => net.doubts(),
            Model::Deployment(deployment) => deployment.doubts(),
        }
    }

    pub(super) fn saved_doubts_mut(
        &mut self,
        ModelId(kind, id): &ModelId,
    ) -> Result<&mut Vec<Doubt>, EditError> {
        let doubts = match kind {
            ModelKind::Workflow => self.workflows.get_mut(id).map(|it| &mut it.doubts),
            ModelKind::Pipeline => self.pipelines.get_mut(id).map(|it| &mut it.doubts),
            ModelKind::Net => self.nets.get_mut(id).map(|it| &mut it.doubts),
            ModelKind::Deployment => self.deployments.get_mut(id).map(|it| &mut it.doubts),
        };
        doubts.ok_or_else(|| EditError::Missing(id.clone()))
    }

    pub(super) fn remove_model(&mut self, model @ ModelId(kind, id): &ModelId) {
        self.scenarios.retain(|scenario| scenario.of != *model);
        match kind {
            ModelKind::Workflow => self.workflows.retain(|it| it.id != *id),
            ModelKind::Pipeline => self.pipelines.retain(|it| it.id != *id),
            ModelKind::Net => self.nets.retain(|it| it.id != *id),
            ModelKind::Deployment => self.deployments.retain(|it| it.id != *id),
        }
    }
}
