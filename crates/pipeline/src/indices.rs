//! Jobs and resources by their positions in a pipeline, which is how the engines know them.

use slackline_base::{index, index::IndexVec, items::indexed_by};

use crate::{Job, Pipeline, Resource};

index! {
    /// A job's position in its pipeline.
    pub JobIndex
}

index! {
    /// A resource's position in its pipeline.
    pub ResourceIndex
}

/// One value for each job.
pub type ByJob<T> = IndexVec<JobIndex, T>;
/// One value for each resource.
pub type ByResource<T> = IndexVec<ResourceIndex, T>;

indexed_by!(Job, JobIndex);
indexed_by!(Resource, ResourceIndex);

impl Pipeline {
    /// Every job with its index.
    pub fn indexed_jobs(&self) -> impl Iterator<Item = (JobIndex, &Job)> {
        (0..).map(JobIndex::new).zip(self.jobs.iter())
    }

    /// Every resource with its index.
    pub fn indexed_resources(&self) -> impl Iterator<Item = (ResourceIndex, &Resource)> {
        (0..).map(ResourceIndex::new).zip(self.resources.iter())
    }
}
