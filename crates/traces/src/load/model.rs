//! Turns the traces of one operation into a workflow, with its services as pools.
//!
//! Each site of the call tree becomes a network delay, its own work, and then its callees: at once where
//! they overlapped, as alternatives where they never met, and otherwise in turn.

use std::{cmp::Reverse, collections::BTreeMap};

use slackline_base::{
    index::IndexVec,
    items::{Id, Items},
    random::{best_fit, bin_means},
    units::{Seconds, Share, count, significant},
};
use slackline_simulation::{Arrivals, Pool};
use slackline_workflow::{Activity, Flow, Kind, Node, Workflow};

use super::{
    Deployment, Object, Traced,
    call_tree::{CallSite, CallTree, ROOT, SiteIndex, WorkByInstance},
    doubts,
    span::OTHER,
};

/// How many quantiles of the traced latency are kept.
const QUANTILES: usize = 100;

/// A workflow that was made from traces. Its nodes have no positions yet.
#[derive(Clone, Debug)]
pub struct Modelled {
    /// The workflow, with the traced latencies as its observed case times.
    pub workflow: Workflow,
    /// One for each service.
    pub pools: Items<Pool>,
    /// What it assumes and leaves out.
    pub notes: Vec<String>,
}

/// There are too few traces to give a rate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("\"{0}\" has fewer than two timed replies in these traces. Choose a busier operation")]
pub struct NoModel(String);

impl Deployment {
    /// Its operations as service and name: those called most from outside first, then the busiest.
    pub fn entries(&self) -> Vec<(String, String)> {
        let mut counts: BTreeMap<(String, String), [u64; 2]> = BTreeMap::new();
        for it in self.operations.iter().filter(|it| it.name != OTHER) {
            let service = self.objects.get(&it.object).map(Object::service).unwrap_or_default();
            let [arrivals, replies] = counts.entry((service, it.name.clone())).or_default();
            (*arrivals, *replies) =
                (arrivals.saturating_add(it.arrivals), replies.saturating_add(it.replies));
        }
        let mut entries = Vec::from_iter(counts);
        entries.sort_by_key(|(_, counts)| Reverse(*counts));
        entries.into_iter().map(|(entry, _)| entry).collect()
    }
}

impl Traced {
    /// Models the replies of a service's operation. The ids of the pools avoid those `taken`.
    pub fn model(
        &self,
        service: &str,
        operation: &str,
        taken: &Items<Pool>,
    ) -> Result<Modelled, NoModel> {
        let (tree, name) =
            (CallTree::of(self, service, operation), format!("{service} {operation}"));
        let gaps: Vec<f64> =
            tree.cases.windows(2).map(|it| (it[1].start - it[0].start) as f64 / 1e9).collect();
        if gaps.iter().all(|&gap| gap == 0.0) {
            return Err(NoModel(name));
        }
        let mut latencies: Vec<f64> =
            tree.cases.iter().map(|it| (it.end - it.start) as f64 / 1e9).collect();
        latencies.sort_unstable_by(f64::total_cmp);
        let mut workflow = Workflow::new(&name);
        let usual = latencies[(latencies.len() as f64 * workflow.target.0) as usize];
        workflow.deadline = significant(usual, 2).parse().ok().filter(|it: &Seconds| it.0 > 0.0);
        workflow.observed = bin_means(&latencies, QUANTILES);
        workflow.arrivals = Arrivals::new(best_fit(gaps));

        let (mut all, mut pools) = (taken.clone(), Items::default());
        for (service, instances) in &tree.services {
            let pool = Pool {
                id: service.into(),
                cost_per_hour: 1.0,
                // Traces show how many calls were in hand, not how many could have been.
                placeholder: true,
                ..Pool::new(service, servers(instances))
            };
            pools.put(Pool { id: all.add(pool.clone()), ..pool });
        }
        workflow.doubts = doubts::of_model(&tree, &pools, &self.measure());
        let mut builder = TreeTranslator { sites: &tree.sites, pools: &pools, workflow };
        let start = builder.add(Kind::Start, "");
        let last = builder.site(ROOT, start.into());
        builder.then(last, Kind::End, "");
        Ok(Modelled { workflow: builder.workflow, notes: notes(&tree), pools })
    }
}

/// Each instance counts as the number of replies that it worked on at once, at the 99th percentile.
fn servers(instances: &WorkByInstance) -> u32 {
    let at_once = |work: &Vec<std::ops::Range<u64>>| {
        let mut changes: Vec<(u64, i32)> =
            work.iter().flat_map(|it| [(it.start, 1), (it.end, -1)]).collect();
        changes.sort_unstable();
        let mut busy = 0;
        let counted = changes.into_iter().filter_map(|(_, change)| {
            busy += change;
            (change > 0).then_some(busy.unsigned_abs())
        });
        let mut seen: Vec<u32> = counted.collect();
        seen.sort_unstable();
        seen.get(seen.len() * 99 / 100).copied().unwrap_or(1)
    };
    instances.values().map(at_once).sum::<u32>().min(Pool::MAX_SERVERS)
}

fn notes(tree: &CallTree) -> Vec<String> {
    let mut notes = vec![format!(
        "Made from {}. The deadline is their 90th percentile: set your own. Other operations' work for the same services is not in the model.",
        count(tree.cases.len(), "traced reply")
    )];
    let mut busy = Vec::new();
    for (service, instances) in &tree.services {
        let servers = servers(instances);
        if servers as usize > instances.len() {
            busy.push(format!("{service} {servers} on {}", count(instances.len(), "replica")));
        }
    }
    if !busy.is_empty() {
        let busy = busy.join(", ");
        notes.push(format!("A server stands for one call at a time. These services worked on several at once: {busy}."));
    }
    if tree.messages > 0 {
        let messages = count(tree.messages, "message");
        notes.push(format!(
            "{messages} that nobody waited for, and the work they caused, are left out."
        ));
    }
    if tree.folded > 0 {
        let calls = count(tree.folded, "call");
        notes.push(format!(
            "{calls} beyond 12 levels or 200 operations are plain waits, named \"Other calls\"."
        ));
    }
    notes
}

/// Where the next flow starts, and how often it is taken if that is a choice.
struct Tail(Id, Option<Share>);

impl From<Id> for Tail {
    fn from(node: Id) -> Self {
        Self(node, None)
    }
}

/// Adds the nodes and flows for a call tree. It recurses only as deep as the tree, which is shallow.
struct TreeTranslator<'a> {
    sites: &'a IndexVec<SiteIndex, CallSite>,
    pools: &'a Items<Pool>,
    workflow: Workflow,
}

impl TreeTranslator<'_> {
    fn add(&mut self, kind: Kind, name: &str) -> Id {
        self.workflow.nodes.add(Node::new(kind, name))
    }

    fn join(&mut self, Tail(from, probability): Tail, to: &Id) {
        self.workflow.flows.add(Flow { from, to: to.clone(), probability, ..Flow::default() });
    }

    fn then(&mut self, tail: Tail, kind: Kind, name: &str) -> Tail {
        let node = self.add(kind, name);
        self.join(tail, &node);
        node.into()
    }

    fn site(&mut self, index: SiteIndex, mut tail: Tail) -> Tail {
        let site = &self.sites[index];
        let repeats = significant(site.calls as f64 / site.work.len() as f64, 2);
        let suffix = if repeats == "1" { String::new() } else { format!(" ×{repeats}") };
        let name = format!("{}{suffix}", site.target.name);
        let time = |times: &[f64]| best_fit(times.to_vec());
        let Some(service) = &site.target.service else {
            return self.then(tail, Kind::Delay(time(&site.work)), &name);
        };
        if site.transit.iter().any(|&it| it > 0.0) {
            tail = self.then(tail, Kind::Delay(time(&site.transit)), "Network");
        }
        let pool = self.pools.iter().find(|pool| pool.name == *service).map(|pool| pool.id.clone());
        let work = Kind::Activity(Activity { pool, ..Activity::new(time(&site.work)) });
        tail = self.then(tail, work, &format!("{service} {name}"));
        self.stages(site).into_iter().fold(tail, |tail, chains| self.stage(site, &chains, tail))
    }

    /// Adds chains of callees that run side by side.
    fn stage(&mut self, caller: &CallSite, chains: &[Vec<SiteIndex>], tail: Tail) -> Tail {
        if let [chain] = chains {
            return self.chain(caller, chain, tail);
        }
        let (fork, join) = (self.then(tail, Kind::Parallel, "").0, self.add(Kind::Parallel, ""));
        for chain in chains {
            let last = self.chain(caller, chain, fork.clone().into());
            self.join(last, &join);
        }
        join.into()
    }

    /// Adds callees one after another. Those that never occurred in the same visit are alternatives.
    fn chain(&mut self, caller: &CallSite, chain: &[SiteIndex], mut tail: Tail) -> Tail {
        let all = caller.work.len();
        for choice in groups(chain, |a, b| self.together(a, b).next().is_none()) {
            let taken: usize = choice.iter().map(|&it| self.sites[it].visits.len()).sum();
            if let ([only], true) = (&choice[..], taken == all) {
                tail = self.site(*only, tail);
                continue;
            }
            let (split, merge) =
                (self.then(tail, Kind::Exclusive, "").0, self.add(Kind::Exclusive, ""));
            let branch =
                |visits: usize| Tail(split.clone(), Some(Share(visits as f64 / all as f64)));
            for &callee in &choice {
                let last = self.site(callee, branch(self.sites[callee].visits.len()));
                self.join(last, &merge);
            }
            if taken < all {
                self.join(branch(all - taken), &merge);
            }
            tail = merge.into();
        }
        tail
    }

    /// For each visit of their caller that had both sites, whether they overlapped.
    fn together(&self, a: SiteIndex, b: SiteIndex) -> impl Iterator<Item = bool> {
        let [a, b] = [a, b].map(|site| &self.sites[site].visits);
        let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
        few.iter()
            .filter_map(|(visit, a)| many.get(visit).map(|b| a.start < b.end && b.start < a.end))
    }

    fn overlap(&self, a: SiteIndex, b: SiteIndex) -> bool {
        self.together(a, b).map(|overlapped| if overlapped { 1 } else { -1 }).sum::<i64>() > 0
    }

    /// Divides the callees into stages that follow each other. Each stage has chains that run at once.
    fn stages(&self, caller: &CallSite) -> Vec<Vec<Vec<SiteIndex>>> {
        let mut callees: Vec<SiteIndex> = caller.callees.values().copied().collect();
        callees.sort_by_cached_key(|&it| {
            let visits = &self.sites[it].visits;
            visits.values().map(|time| u128::from(time.start)).sum::<u128>() / visits.len() as u128
        });
        let mut runs: Vec<Vec<SiteIndex>> = Vec::new();
        for callee in callees {
            let first = runs.iter().position(|run| run.iter().any(|&it| self.overlap(it, callee)));
            let run = runs.drain(first.unwrap_or(runs.len())..).flatten().chain([callee]).collect();
            runs.push(run);
        }
        let stages = runs.chunk_by(|a, b| a.len() == 1 && b.len() == 1);
        stages.map(|stage| groups(&stage.concat(), |a, b| !self.overlap(a, b))).collect()
    }
}

/// Puts each site in the first group with all of whose members it agrees.
fn groups(
    sites: &[SiteIndex],
    agree: impl Fn(SiteIndex, SiteIndex) -> bool,
) -> Vec<Vec<SiteIndex>> {
    let mut groups: Vec<Vec<SiteIndex>> = Vec::new();
    for &site in sites {
        match groups.iter_mut().find(|group| group.iter().all(|&other| agree(other, site))) {
            Some(group) => group.push(site),
            None => groups.push(vec![site]),
        }
    }
    groups
}
