//! Which attributes say who recorded a span, and whom it called. They are the same in every format.

use std::borrow::Cow;

use slackline_base::files::Fault;

use crate::load::{Owner, Spans, Symbol};

const HOSTS: &[&str] = &["k8s.node.name", "host.name", "host.id", "hostname", "ip"];
const INSTANCES: &[&str] = &["service.instance.id", "k8s.pod.name", "container.id", "process.pid"];
const PEERS: &[&str] = &[
    "service.peer.name",
    "peer.service",
    "server.address",
    "net.peer.name",
    "peer.hostname",
    "db.system.name",
    "db.system",
    "messaging.system",
];

/// Finds the value of the most preferred of some keys. The default keys name whom a span called.
pub struct FirstValue<'a> {
    /// The keys that are preferred to the one that gave `value`, best first.
    keys: &'static [&'static str],
    pub value: Cow<'a, str>,
}

impl Default for FirstValue<'_> {
    fn default() -> Self {
        Self::of(PEERS)
    }
}

impl<'a> FirstValue<'a> {
    /// The value is only read if its key is wanted.
    pub fn offer(&mut self, key: &[u8], value: impl Fn() -> Cow<'a, str>) {
        if let Some(rank) = self.keys.iter().position(|it| it.as_bytes() == key)
            && let value = value()
            && !value.is_empty()
        {
            *self = Self { keys: &self.keys[..rank], value };
        }
    }

    fn of(keys: &'static [&'static str]) -> Self {
        Self { keys, value: Cow::Borrowed("") }
    }

    pub fn otherwise(&mut self, value: Cow<'a, str>) {
        if self.value.is_empty() {
            self.value = value;
        }
    }

    fn finish(self) -> String {
        self.value[..self.value.floor_char_boundary(Spans::MAX_NAME)].to_owned()
    }
}

/// What is known so far of the process that recorded some spans.
pub struct OwnerAttributes<'a> {
    pub service: FirstValue<'a>,
    pub host: FirstValue<'a>,
    namespace: FirstValue<'a>,
    instance: FirstValue<'a>,
}

impl Default for OwnerAttributes<'_> {
    fn default() -> Self {
        Self {
            service: FirstValue::of(&["service.name"]),
            host: FirstValue::of(HOSTS),
            namespace: FirstValue::of(&["service.namespace"]),
            instance: FirstValue::of(INSTANCES),
        }
    }
}

impl<'a> OwnerAttributes<'a> {
    pub fn offer(&mut self, key: &[u8], value: impl Fn() -> Cow<'a, str>) {
        for part in [&mut self.service, &mut self.host, &mut self.namespace, &mut self.instance] {
            part.offer(key, &value);
        }
    }

    pub fn finish(self) -> Owner {
        let [service, host, namespace, instance] =
            [self.service, self.host, self.namespace, self.instance].map(FirstValue::finish);
        Owner { service, namespace, host, instance }
    }
}

pub fn symbol_of(owner: &Owner, spans: &mut Spans) -> Result<Symbol, Fault> {
    let fault = "is over the limit of 20,000 service instances. Use the traces of a shorter time";
    spans.owner(owner).ok_or_else(|| Fault::new(fault))
}

/// Gives an owner to the spans from a position on.
pub fn assign(owner: &Owner, spans: &mut Spans, position: usize) -> Result<(), Fault> {
    if spans.len() > position {
        let owner = symbol_of(owner, spans)?;
        spans.since(position).iter_mut().for_each(|span| span.owner = owner);
    }
    Ok(())
}
