//! One parameter of a model with a value, as a scenario, a sweep or a proposal sets it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    items::Id,
    units::{ArrivalRate, PerSecond, Seconds, Share},
};

/// One change. Ids are those of pools, activities, jobs or resources.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Setting {
    /// How often cases arrive. The distribution of the gaps keeps its shape.
    Arrivals(ArrivalRate),
    /// A workflow's deadline, or a pipeline's window.
    Deadline(Seconds),
    /// The share of a workflow's cases that should meet its deadline.
    Target(Share),
    /// The servers of a pool.
    Servers(Id, u32),
    /// The mean time of an activity, a delay or a job. Its distribution keeps its shape.
    Time(Id, Seconds),
    /// The capacity of a pipeline's resource.
    Capacity(Id, u32),
    /// The nodes that an object of a deployment runs on: one to move it, several to replicate it.
    Hosts(Id, Vec<Id>),
}

impl Setting {
    /// Its number, in seconds or per second.
    pub fn value(&self) -> f64 {
        match *self {
            Self::Arrivals(ArrivalRate { rate: PerSecond(value), .. })
            | Self::Deadline(Seconds(value))
            | Self::Target(Share(value))
            | Self::Time(_, Seconds(value)) => value,
            Self::Servers(_, count) | Self::Capacity(_, count) => count.into(),
            Self::Hosts(_, ref nodes) => nodes.len() as f64,
        }
    }

    /// The same parameter with another number.
    pub fn with(&self, value: f64) -> Self {
        match self.clone() {
            Self::Arrivals(old) => Self::Arrivals(ArrivalRate { rate: PerSecond(value), ..old }),
            Self::Deadline(_) => Self::Deadline(Seconds(value)),
            Self::Target(_) => Self::Target(Share(value)),
            Self::Servers(pool, _) => Self::Servers(pool, value.round() as u32),
            Self::Time(id, _) => Self::Time(id, Seconds(value)),
            Self::Capacity(resource, _) => Self::Capacity(resource, value.round() as u32),
            hosts @ Self::Hosts(..) => hosts,
        }
    }

    /// Whether the two set the same parameter.
    pub fn is_about(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other) && self.id() == other.id()
    }

    /// The id of what it changes, unless that is the model itself.
    pub fn id(&self) -> Option<&Id> {
        match self {
            Self::Arrivals(_) | Self::Deadline(_) | Self::Target(_) => None,
            Self::Servers(id, _)
            | Self::Time(id, _)
            | Self::Capacity(id, _)
            | Self::Hosts(id, _) => Some(id),
        }
    }

    /// Whether a file can hold its number.
    pub fn is_in_range(&self) -> bool {
        let seconds =
            if let Self::Arrivals(rate) = self { rate.rate.0.recip() } else { self.value() };
        Seconds(seconds).is_in_range() && self.value().is_finite()
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Arrivals(rate) => write!(f, "Arrival rate {rate}"),
            Self::Deadline(time) => write!(f, "Deadline {time}"),
            Self::Target(share) => write!(f, "Target {share}"),
            Self::Servers(id, count) => write!(f, "Servers of {id} {count}"),
            Self::Time(id, time) => write!(f, "Time of {id} {time}"),
            Self::Capacity(id, count) => write!(f, "Capacity of {id} {count}"),
            Self::Hosts(id, nodes) => {
                let nodes: Vec<&str> = nodes.iter().map(Id::as_str).collect();
                write!(f, "{id} on {}", nodes.join(" and "))
            }
        }
    }
}
