//! What traces cannot tell: the doubts about their loads, and about a workflow that is made of them.

use std::collections::{BTreeMap, HashSet};

use slackline_base::{
    items::Items,
    units::count,
    verdict::{Cause, Doubt},
};
use slackline_simulation::Pool;

use super::{Deployment, Object, call_tree::CallTree};

/// The share of spans that may be unusable. A few always are, where a recording begins and ends.
const USUAL_LOSS: f64 = 0.1;

impl Deployment {
    /// The doubts about its loads that the user has not checked.
    pub fn doubts(&self) -> Vec<Doubt> {
        let census = self.census.unwrap_or_default();
        // A trace may begin in a caller that is not traced, which loses nothing.
        let orphans = census.missing_parents.saturating_sub(census.traces);
        let losses = [
            (census.rejected, "invalid ids or times", "no load"),
            (census.untimed, "no length", "no time"),
            (orphans, "no parent in the traces", "no link"),
        ];
        let mut doubts = Vec::new();
        for (spans, flaw, figure) in losses {
            if spans as f64 > USUAL_LOSS * census.spans as f64 {
                let all = count(census.spans, "span");
                let reason = format!("Of {all}, those with {flaw} ({spans}) add to {figure}.");
                let remedy = "Export whole traces from every service.";
                doubts.push(Doubt::new(Cause::PartialEvidence, reason, remedy));
            }
        }
        Doubt::remaining(&self.doubts, doubts, |_| true)
    }
}

/// The doubts about the workflow of a call tree that remain once the user has set the servers of its
/// `pools`. `all` is the deployment that was measured from the same traces.
pub(super) fn of_model(tree: &CallTree, pools: &Items<Pool>, all: &Deployment) -> Vec<Doubt> {
    let modelled: HashSet<(&str, &str)> = (tree.sites.iter())
        .filter_map(|site| Some((site.target.service.as_deref()?, site.target.name.as_str())))
        .collect();
    let mut other_work: BTreeMap<String, &str> = BTreeMap::new();
    for operation in all.operations.iter().filter(|it| it.self_time.0 > 0.0) {
        let service = all.objects.get(&operation.object).map(Object::service).unwrap_or_default();
        if !modelled.contains(&(service.as_str(), operation.name.as_str())) {
            other_work.entry(service).or_insert(&operation.name);
        }
    }

    let mut doubts = Vec::new();
    for ((service, instances), pool) in tree.services.iter().zip(pools.iter()) {
        if pool.servers as usize > instances.len() {
            let reason = format!(
                "\"{service}\" had several calls in hand at once, so its traced times may include waiting for a worker."
            );
            let remedy =
                "If calls queue there, set the times of its activities to those of a quiet period.";
            doubts.push(Doubt::new(Cause::PartialEvidence, reason, remedy).about(&pool.id));
        }
        if let Some(operation) = other_work.get(service) {
            let reason = format!(
                "\"{service}\" also works on operations that are not in the model, such as \"{operation}\"."
            );
            let remedy = "Give its pool only the servers that are left for this operation.";
            doubts.push(Doubt::new(Cause::LeftOut, reason, remedy).about(&pool.id));
        }
    }
    if tree.folded > 0 {
        let reason =
            "The waits named \"Other calls\" stand for services whose queues are not in the model.";
        doubts.push(Doubt::new(Cause::LeftOut, reason, "Model an operation with fewer calls."));
    }
    doubts
}
