//! Turns the sums of a recording into a deployment.
//!
//! Invariant: an object's id depends on its owner alone, so it is the same in every measurement.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use slackline_base::{items::Id, units::Seconds};

use super::{
    Arrows, Call, Deployment, HostLink, HostNode, Object, Operation, Owner, Traced,
    span::OTHER,
    sums::{Called, Callee, Served, Times},
};

/// The most external objects, and the most operations of one object, that are listed by name.
const LISTED: usize = 100;
/// A map of more calls than this begins with the links between nodes instead.
const LEGIBLE_CALLS: usize = 40;

/// All that one owner did.
#[derive(Default)]
struct Account<'a> {
    operations: Vec<(&'a str, Served)>,
    requests: u64,
    /// The sum of its calls.
    calls: u64,
}

/// An owner's service, then `between`, then its instance.
fn spell(owner: &Owner, between: &str) -> String {
    let mark = if owner.instance.is_empty() { "" } else { "#" };
    format!("{}{between}{mark}{}", owner.service(true), owner.instance)
}

pub fn object_id(owner: &Owner) -> Id {
    spell(owner, &format!("@{}", if owner.host.is_empty() { "?" } else { &owner.host })).into()
}

fn node_of(owner: &Owner) -> HostNode {
    let assumed = owner.host.is_empty();
    let id = if assumed { spell(owner, "") + " (assumed)" } else { owner.host.clone() };
    HostNode { id: id.into(), assumed, ..HostNode::default() }
}

pub fn peer_name(peer: &str) -> &str {
    if peer.is_empty() { "untraced" } else { peer }
}

impl Traced {
    /// The deployment that these traces show. It keeps a reference to them.
    pub fn measure(&self) -> Deployment {
        let sums = self.recording.sum(self.range.as_ref());
        let mut accounts: BTreeMap<&Owner, Account> = BTreeMap::new();
        for (&(owner, name), &served) in &sums.served {
            accounts.entry(owner).or_default().operations.push((name, served));
        }
        for (&owner, &requests) in &sums.requests {
            accounts.entry(owner).or_default().requests = requests;
        }
        for (&(owner, _), called) in &sums.calls {
            accounts.entry(owner).or_default().calls += called.count;
        }
        let mut census = sums.census;
        census.unknown_hosts = accounts.keys().filter(|it| it.host.is_empty()).count() as u64;
        let mut deployment = Deployment {
            period: self.period(),
            census: Some(census),
            traced: Some(self.clone()),
            ..Deployment::default()
        };
        let nodes: BTreeMap<Id, HostNode> =
            accounts.keys().map(|owner| node_of(owner)).map(|it| (it.id.clone(), it)).collect();
        deployment.nodes = nodes.into_values().collect();
        let owners: Vec<&Owner> = accounts.keys().copied().collect();
        let names = owners.chunk_by(|a, b| a.service == b.service).flat_map(names);
        for ((owner, account), name) in accounts.into_iter().zip(names) {
            deployment.add_object(owner, name, account);
        }
        deployment.add_calls(sums.calls.into_iter().collect());
        if deployment.calls.len() > LEGIBLE_CALLS {
            deployment.arrows = Arrows::Links;
        }
        deployment
    }

    /// The time from the first start of a trace to the last within the range, or the length of a lone trace.
    fn period(&self) -> Seconds {
        let length = self.recording.extent().map_or(0, |all| match &self.range {
            Some(range) => range.end.min(all.last).saturating_sub(range.start.max(all.first)),
            None if all.first == all.last => all.end - all.first,
            None => all.last - all.first,
        });
        Seconds(if length == 0 { 1.0 } else { length as f64 / 1e9 })
    }
}

/// The shortest names that tell the instances of one service apart.
fn names(owners: &[&Owner]) -> Vec<String> {
    let spellings: [fn(&Owner) -> String; 5] = [
        |it| it.service(false),
        |it| it.service(true),
        |it| match &it.instance {
            pod if pod.starts_with(&it.service) && pod.len() > it.service.len() => pod.clone(),
            instance if !instance.is_empty() => format!("{} {instance}", it.service(false)),
            _ => format!("{} {}", it.service(false), it.host).trim_end().to_owned(),
        },
        |it| format!("{} {}", it.service(false), it.host).trim_end().to_owned(),
        |it| object_id(it).to_string(),
    ];
    let mut spelled =
        spellings.into_iter().map(|spell| owners.iter().map(|it| spell(it)).collect());
    let distinct = |names: &Vec<String>| names.iter().collect::<BTreeSet<_>>().len() == names.len();
    spelled.find(distinct).unwrap_or_else(|| vec![String::new(); owners.len()])
}

impl Deployment {
    fn add_object(&mut self, owner: &Owner, name: String, mut account: Account) {
        let total = |operations: &[(&str, Served)]| {
            let mut sum = Served::default();
            operations.iter().for_each(|(_, served)| sum += *served);
            sum
        };
        let (all, service) = (total(&account.operations), owner.service(false));
        let id = self.objects.add(Object {
            id: object_id(owner),
            service: if service == name { String::new() } else { service },
            name,
            node: Some(node_of(owner).id),
            self_time: all.self_time.mean().unwrap_or_default(),
            processing: all.processing.mean(),
            arrivals: all.arrivals as f64,
            requests: (account.requests != account.calls).then_some(account.requests as f64),
            ..Object::default()
        });
        let operations = &mut account.operations;
        operations.sort_unstable_by_key(|&(name, it)| (Reverse(it.processing.count), name));
        if operations.len() > LISTED {
            let rest = total(&operations.split_off(LISTED - 1));
            operations.push((OTHER, rest));
        }
        self.operations.extend(operations.iter().map(|(name, served)| Operation {
            object: id.clone(),
            name: (*name).to_owned(),
            replies: served.processing.count,
            arrivals: served.arrivals,
            failed: served.failed,
            processing: served.processing.mean().unwrap_or_default(),
            self_time: served.self_time.mean().unwrap_or_default(),
        }));
    }

    fn add_calls(&mut self, sums: BTreeMap<(&Owner, Callee<&Owner, &str>), Called>) {
        let mut peers: BTreeMap<&str, u64> = BTreeMap::new();
        for ((_, to), called) in &sums {
            if let Callee::External(peer) = to {
                *peers.entry(peer).or_default() += called.count;
            }
        }
        let mut busiest: Vec<&str> = peers.keys().copied().collect();
        busiest.sort_by_key(|peer| Reverse(peers[peer]));
        busiest.truncate(LISTED);

        let mut calls: BTreeMap<[Id; 2], Called> = BTreeMap::new();
        let mut links: BTreeMap<[Id; 2], Times> = BTreeMap::new();
        let mut externals: BTreeMap<(Id, &str), Times> = BTreeMap::new();
        for ((from, to), called) in sums {
            let to = match to {
                Callee::Object(to) => {
                    let ends = [from, to].map(|owner| node_of(owner).id);
                    if ends[0] != ends[1] {
                        *links.entry(ends).or_default() += called.propagation;
                    }
                    object_id(to)
                }
                Callee::External(peer) => {
                    let name = if busiest.contains(&peer) { peer_name(peer) } else { OTHER };
                    let id = Id::from(format!("{name} (external)"));
                    *externals.entry((id.clone(), name)).or_default() += called.wait;
                    id
                }
            };
            *calls.entry([object_id(from), to]).or_default() += called;
        }
        for ((id, name), waits) in externals {
            let self_time = waits.mean().unwrap_or_default();
            self.objects.add(Object { id, name: name.to_owned(), self_time, ..Object::default() });
        }
        for ([from, to], called) in calls {
            self.calls.push(Call {
                from,
                to,
                count: called.count as f64,
                wait: called.wait.mean(),
            });
        }
        for ([from, to], times) in links {
            self.links.push(HostLink { from, to, propagation: times.mean(), samples: times.count });
        }
    }
}
