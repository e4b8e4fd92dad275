//! Jobs and resources by their positions in a pipeline, which is how the engines know them.

use std::ops::Index;

use slackline_base::{index, index::IndexVec, items::Items};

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

impl Index<JobIndex> for Items<Job> {
    type Output = Job;

    fn index(&self, job: JobIndex) -> &Job {
        &self[job.index()]
    }
}

impl Index<ResourceIndex> for Items<Resource> {
    type Output = Resource;

    fn index(&self, resource: ResourceIndex) -> &Resource {
        &self[resource.index()]
    }
}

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
