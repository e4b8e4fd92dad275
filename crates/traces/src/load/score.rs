//! The loads of objects, nodes and links: the paper's definitions 1 to 15.
//!
//! Invariant: every term is scaled by its maximum in the baseline, also after moves. Scaled afresh,
//! the busiest node would score much the same however well the load were spread.

use std::{
    collections::{BTreeMap, HashMap},
    ops::{Add, Mul},
};

use petgraph::{graph::DiGraph, visit::DfsPostOrder};
use slackline_base::{index::IndexVec, items::Id, units::Seconds};
use smallvec::SmallVec;

use super::{Deployment, HostIndex, ObjectIndex, Scoring};

/// What an object, or all those on a node, did in the period.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Workload {
    /// Objects that replied.
    pub objects: f64,
    /// Replies.
    pub replies: f64,
    /// Requests sent.
    pub requests: f64,
    /// Seconds from request to reply.
    pub processing: f64,
    /// Those seconds without waits for others.
    pub self_time: f64,
}

impl Workload {
    fn zip(self, other: Self, with: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            objects: with(self.objects, other.objects),
            replies: with(self.replies, other.replies),
            requests: with(self.requests, other.requests),
            processing: with(self.processing, other.processing),
            self_time: with(self.self_time, other.self_time),
        }
    }

    fn greatest(all: impl Iterator<Item = Self>) -> Self {
        all.fold(Self::default(), |most, it| most.zip(it, f64::max))
    }
}

impl Add for Workload {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, f64::add)
    }
}

/// Scales the counts and times, but not the number of objects.
impl Mul<f64> for Workload {
    type Output = Self;

    fn mul(self, part: f64) -> Self {
        Self { objects: self.objects, ..self.zip(self, |it, _| it * part) }
    }
}

/// The load of one copy of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CopyLoad {
    /// The object.
    pub object: ObjectIndex,
    /// Where the copy runs. An external object runs nowhere.
    pub node: Option<HostIndex>,
    /// Its share of the object's work.
    pub usage: Workload,
    /// Its load (definition 15).
    pub load: f64,
}

/// The load of one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeLoad {
    /// The work of all its objects (definitions 1, 3, 5 and 7).
    pub usage: Workload,
    /// Its load (definition 13).
    pub load: f64,
}

/// The traffic from one node to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkLoad {
    /// The node that asks and the node that answers.
    pub ends: [HostIndex; 2],
    /// The requests in the period (definition 8).
    pub requests: f64,
    /// The mean time of a message one way, if it is known (definition 12).
    pub propagation: Option<Seconds>,
    /// The sum of the times that were measured (definition 11).
    pub total_propagation: Seconds,
    /// Its load (definition 14).
    pub load: f64,
}

/// Every load under one placement of the objects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loads {
    /// In the order of the objects, and of each one's places.
    pub copies: Vec<CopyLoad>,
    /// In the order of the nodes.
    pub nodes: IndexVec<HostIndex, NodeLoad>,
    /// Those with traffic, in the order of their ends.
    pub links: Vec<LinkLoad>,
}

/// The item with the greatest key. In a tie, the first one wins.
pub(super) fn greatest<T>(all: impl IntoIterator<Item = T>, key: impl Fn(&T) -> f64) -> Option<T> {
    all.into_iter().min_by(|a, b| key(b).total_cmp(&key(a)))
}

impl Loads {
    /// The most loaded node.
    pub fn busiest(&self) -> Option<HostIndex> {
        greatest(self.nodes.indices(), |&node| self.nodes[node].load)
    }

    /// The load of the most loaded node.
    pub fn peak(&self) -> f64 {
        self.busiest().map_or(0.0, |node| self.nodes[node].load)
    }

    /// The load of the most loaded link.
    pub(super) fn link_peak(&self) -> f64 {
        self.links.iter().map(|link| link.load).fold(0.0, f64::max)
    }

    /// The link from one node to another, if it has traffic.
    pub fn link(&self, ends: [HostIndex; 2]) -> Option<&LinkLoad> {
        self.links.binary_search_by_key(&ends, |it| it.ends).ok().map(|found| &self.links[found])
    }
}

/// For each object, the node of each of its copies.
pub(super) type Placement = IndexVec<ObjectIndex, SmallVec<[HostIndex; 2]>>;

/// A deployment with indices in place of ids, and the maxima of its baseline that scale every load.
pub(super) struct System<'a> {
    pub deployment: &'a Deployment,
    /// What each object did, with all its copies together.
    pub usage: IndexVec<ObjectIndex, Workload>,
    pub baseline: Placement,
    pub tried: Placement,
    calls: Vec<([ObjectIndex; 2], f64)>,
    /// The mean propagation time and its samples.
    distances: HashMap<[HostIndex; 2], (Option<Seconds>, u64)>,
    node_scale: Workload,
    object_scale: Workload,
    link_scales: Vec<[f64; 2]>,
}

fn ratio(value: f64, scale: f64) -> f64 {
    if scale > 0.0 { value / scale } else { 0.0 }
}

impl<'a> System<'a> {
    pub fn new(deployment: &'a Deployment) -> Self {
        let (objects, host) = (&deployment.objects, |id: &Id| deployment.host_index(id));
        let place = |ids: &[Id]| ids.iter().filter_map(host).collect();
        let calls = deployment.calls.iter().filter_map(|it| {
            Some(([deployment.object_index(&it.from)?, deployment.object_index(&it.to)?], it.count))
        });
        let distances = (deployment.links.iter()).filter_map(|it| {
            Some(([host(&it.from)?, host(&it.to)?], (it.propagation, it.samples)))
        });
        let mut system = Self {
            deployment,
            usage: IndexVec::new(),
            baseline: objects.iter().map(|it| place(it.node.as_slice())).collect(),
            tried: objects.iter().map(|it| place(it.places())).collect(),
            calls: calls.collect(),
            distances: distances.collect(),
            node_scale: Workload::default(),
            object_scale: Workload::default(),
            link_scales: Vec::new(),
        };
        system.usage = system.usage();
        let Loads { copies, nodes, links } = system.loads(&system.baseline);
        system.node_scale = Workload::greatest(nodes.iter().map(|it| it.usage));
        system.object_scale =
            Workload::greatest(copies.iter().filter(|it| it.node.is_some()).map(|it| it.usage));
        system.link_scales = system.greatest_links(&links);
        system
    }

    fn usage(&self) -> IndexVec<ObjectIndex, Workload> {
        let objects = &self.deployment.objects;
        let mut usage: IndexVec<ObjectIndex, Workload> = objects
            .iter()
            .map(|it| Workload { replies: it.arrivals, ..Workload::default() })
            .collect();
        for &([from, to], count) in &self.calls {
            usage[from].requests += count;
            usage[to].replies += count;
        }
        for (usage, object) in usage.iter_mut().zip(objects.iter()) {
            usage.objects = f64::from(usage.replies > 0.0);
            usage.requests = object.requests.unwrap_or(usage.requests);
            usage.self_time = usage.replies * object.self_time.0;
            usage.processing = usage.replies * object.processing.unwrap_or(object.self_time).0;
        }
        self.add_waits(&mut usage);
        usage
    }

    /// Where processing time was not measured, a caller waits for each call in turn. Callees come
    /// first, and a call that closes a circle adds only what is known of its callee by then.
    fn add_waits(&self, usage: &mut IndexVec<ObjectIndex, Workload>) {
        let edges = self.calls.iter().map(|&([from, to], count)| (from.index(), to.index(), count));
        let graph = DiGraph::<(), f64, usize>::from_edges(edges);
        let mut walk = DfsPostOrder::empty(&graph);
        for root in graph.node_indices() {
            walk.move_to(root);
            while let Some(caller) = walk.next(&graph) {
                let from = ObjectIndex::new(caller.index());
                if self.deployment.objects[from].processing.is_some() || usage[from].replies == 0.0
                {
                    continue;
                }
                let mut calls = graph.neighbors(caller).detach();
                while let Some((call, callee)) = calls.next(&graph) {
                    let to = ObjectIndex::new(callee.index());
                    let ends = self.baseline[from].first().zip(self.baseline[to].first());
                    let way = ends.and_then(|(&a, &b)| self.distance([a, b]).0).unwrap_or_default();
                    let reply = ratio(usage[to].processing, usage[to].replies).min(Seconds::MAX.0);
                    usage[from].processing += graph[call] * (reply + 2.0 * way.0);
                }
            }
        }
    }

    /// A way that nobody has measured or set is taken to be as long as the way back.
    fn distance(&self, [from, to]: [HostIndex; 2]) -> (Option<Seconds>, u64) {
        let back = || (self.distances.get(&[to, from]).and_then(|it| it.0), 0);
        self.distances.get(&[from, to]).copied().unwrap_or_else(back)
    }

    fn weigh(&self, usage: Workload) -> f64 {
        let Scoring { weights, as_published } = self.deployment.scoring;
        let time = if as_published { usage.processing } else { usage.self_time };
        weights.requests * usage.requests
            + weights.replies * (usage.objects + usage.replies)
            + weights.time * time
    }

    /// The load of a node with this usage. It is linear, so it is also what an object adds to its node.
    pub fn node_load(&self, usage: Workload) -> f64 {
        self.weigh(usage.zip(self.node_scale, ratio))
    }

    fn object_load(&self, usage: Workload) -> f64 {
        let as_published = self.deployment.scoring.as_published;
        let scaled = if as_published { usage } else { usage.zip(self.object_scale, ratio) };
        self.weigh(Workload { objects: 0.0, ..scaled })
    }

    /// Which of the scales a link is measured by.
    fn scale_of(&self, link: &LinkLoad) -> usize {
        if self.deployment.scoring.as_published { link.ends[0].index() } else { 0 }
    }

    /// The greatest count and time on each scale. The baseline's value is kept wherever it is above 0.
    fn greatest_links(&self, links: &[LinkLoad]) -> Vec<[f64; 2]> {
        let mut scales = vec![[0.0_f64; 2]; self.deployment.nodes.len()];
        for link in links {
            let [requests, time] = &mut scales[self.scale_of(link)];
            *requests = requests.max(link.requests);
            *time = time.max(link.propagation.unwrap_or_default().0);
        }
        let pairs = scales.iter_mut().flatten().zip(self.link_scales.iter().flatten());
        pairs.filter(|(_, fixed)| **fixed > 0.0).for_each(|(own, fixed)| *own = *fixed);
        scales
    }

    pub fn score_links(&self, links: &mut [LinkLoad]) {
        let (scales, weights) = (self.greatest_links(links), self.deployment.scoring.weights);
        for link in links {
            let [requests, time] = scales[self.scale_of(link)];
            link.load = weights.requests * ratio(link.requests, requests)
                + weights.time * ratio(link.propagation.unwrap_or_default().0, time);
        }
    }

    /// Copies share an object's calls evenly, both those in and those out.
    pub fn loads(&self, placement: &Placement) -> Loads {
        let mut nodes: IndexVec<HostIndex, Workload> =
            self.deployment.nodes.iter().map(|_| Workload::default()).collect();
        let mut copies = Vec::new();
        for ((object, places), &whole) in placement.iter_enumerated().zip(&self.usage) {
            if places.is_empty() {
                copies.push(CopyLoad { object, node: None, usage: whole, load: 0.0 });
            }
            for &node in places {
                let usage = whole * (1.0 / places.len() as f64);
                let load = self.object_load(usage);
                copies.push(CopyLoad { object, node: Some(node), usage, load });
                nodes[node] = nodes[node] + usage;
            }
        }
        let nodes = nodes.into_iter().map(|usage| NodeLoad { usage, load: self.node_load(usage) });
        Loads { copies, nodes: nodes.collect(), links: self.links(placement) }
    }

    fn links(&self, placement: &Placement) -> Vec<LinkLoad> {
        let mut traffic: BTreeMap<[HostIndex; 2], f64> = BTreeMap::new();
        for &(ends, count) in self.calls.iter().filter(|(_, count)| *count > 0.0) {
            let [callers, callees] = ends.map(|object| &placement[object]);
            let pairs = callers.iter().flat_map(|&from| callees.iter().map(move |&to| [from, to]));
            for pair in pairs.filter(|[from, to]| from != to) {
                *traffic.entry(pair).or_default() += count / (callers.len() * callees.len()) as f64;
            }
        }
        let link = |(ends, requests)| {
            let (propagation, samples) = self.distance(ends);
            let total_propagation = Seconds(propagation.unwrap_or_default().0 * samples as f64);
            LinkLoad { ends, requests, propagation, total_propagation, load: 0.0 }
        };
        let mut links: Vec<LinkLoad> = traffic.into_iter().map(link).collect();
        self.score_links(&mut links);
        links
    }
}
