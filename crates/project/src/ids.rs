//! Keeps ids from being used twice, so that a scenario, a watch, a committed version or a run's
//! journal never takes a new thing for one that was deleted.
//!
//! A made-up id is a prefix and a number, such as `pool3`. Numbers only go up, across the project.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use slackline_base::{
    items::{Id, numbered},
    setting::Setting,
};

use super::Project;

/// The highest number that each prefix has had.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LastIds(BTreeMap<String, u32>);

/// Always equal, so that two projects with the same contents are equal whatever ids they once used.
impl PartialEq for LastIds {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl LastIds {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn raise(&mut self, prefix: &str, number: u32) {
        match self.0.get_mut(prefix) {
            Some(last) => *last = number.max(*last),
            None if number > 0 => drop(self.0.insert(prefix.to_owned(), number)),
            None => {}
        }
    }
}

impl Project {
    /// Visits every list of items, with the prefix of its ids and the highest number that is taken.
    fn each_list(&mut self, mut visit: impl FnMut((&'static str, &mut u32))) {
        let Self {
            format: _,
            last_ids: _,
            repository: _,
            calendars,
            pools,
            workflows,
            nets,
            pipelines,
            deployments,
            scenarios,
            subscriptions,
        } = self;
        visit(calendars.numbering());
        visit(pools.numbering());
        visit(scenarios.numbering());
        visit(subscriptions.watches.numbering());
        visit(subscriptions.subscribers.numbering());
        visit(workflows.numbering());
        for workflow in workflows.iter_mut() {
            visit(workflow.nodes.numbering());
            visit(workflow.flows.numbering());
        }
        visit(nets.numbering());
        for net in nets.iter_mut() {
            visit(net.places.numbering());
            visit(net.transitions.numbering());
            visit(net.arcs.numbering());
        }
        visit(pipelines.numbering());
        for pipeline in pipelines.iter_mut() {
            visit(pipeline.resources.numbering());
            visit(pipeline.tables.numbering());
            visit(pipeline.jobs.numbering());
        }
        visit(deployments.numbering());
        for deployment in deployments.iter_mut() {
            visit(deployment.nodes.numbering());
            visit(deployment.objects.numbering());
        }
    }

    /// Makes every list go on from the numbers that have been used.
    fn skip_ids(&mut self, used: &LastIds) {
        self.each_list(|(prefix, last)| {
            *last = used.0.get(prefix).copied().unwrap_or(0).max(*last);
        });
    }

    /// After an edit of `before`, records the ids that either has used.
    pub(super) fn record_ids(&mut self, before: &Self) {
        let mut used = before.last_ids.clone();
        before.clone().each_list(|(prefix, last)| used.raise(prefix, *last));
        self.each_list(|(prefix, last)| used.raise(prefix, *last));
        self.skip_ids(&used);
        self.last_ids = used;
    }

    /// After reading a file, sets aside the ids that it records, and those that it still mentions.
    pub(crate) fn reserve_ids(&mut self) {
        let mut mentioned: Vec<&str> = Vec::new();
        for setting in self.scenarios.iter().flat_map(|scenario| &scenario.changes) {
            mentioned.extend(setting.id().map(Id::as_str));
            if let Setting::Hosts(_, nodes) = setting {
                mentioned.extend(nodes.iter().map(Id::as_str));
            }
        }
        for watch in self.subscriptions.watches.iter() {
            mentioned.extend([watch.of.trim(), watch.scenario.trim()]);
        }
        for workflow in self.workflows.iter().chain(self.repository.workflows()) {
            mentioned.push(workflow.id.as_str());
            mentioned.extend(workflow.pools().map(Id::as_str));
            mentioned.extend(workflow.arrivals.calendar.iter().map(Id::as_str));
            mentioned.extend(workflow.nodes.iter().map(|node| node.id.as_str()));
            mentioned.extend(workflow.flows.iter().map(|flow| flow.id.as_str()));
        }
        let mut used = self.last_ids.clone();
        for (prefix, number) in mentioned.into_iter().filter_map(numbered) {
            used.raise(prefix, number);
        }
        self.skip_ids(&used);
    }
}
