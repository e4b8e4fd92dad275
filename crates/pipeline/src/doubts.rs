//! What keeps a pipeline's schedule from being trusted.

use slackline_base::verdict::{Cause, Doubt};

use super::{Job, Pipeline, Resource};

impl Pipeline {
    /// Adds or replaces a resource. Changing its capacity removes the doubt that it had no limit.
    pub fn put_resource(&mut self, resource: Resource) {
        if self.resources.get(&resource.id).is_some_and(|old| old.capacity != resource.capacity) {
            let id = Some(&resource.id);
            self.doubts
                .retain(|it| it.cause != Cause::PartialEvidence || it.element.as_ref() != id);
        }
        self.resources.put(resource);
    }

    /// The doubts that still count: those that its import raised, and one for each job without a
    /// duration. The element of a doubt is the id of a job or of a resource.
    pub fn doubts(&self) -> Vec<Doubt> {
        let untimed = self.jobs.iter().filter(|job| job.duration.is_none());
        let exists = |id: &_| self.jobs.contains(id) || self.resources.contains(id);
        Doubt::remaining(&self.doubts, untimed.map(missing_duration), exists)
    }
}

fn missing_duration(job: &Job) -> Doubt {
    let reason =
        format!("Job \"{}\" has no duration, so {} is assumed.", job.label(), Job::STAND_IN);
    Doubt::new(Cause::Placeholder, reason, "Set its duration.").about(&job.id)
}
