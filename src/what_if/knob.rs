//! The parameters of a model that can be varied, by name.

use std::collections::HashSet;

use crate::{
    chart::Scale,
    items::Id,
    project::{Model, Project, scenarios::Setting},
    units::{PerSecond, Seconds, parse_number, significant},
    workflow::Kind,
};

/// One parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Knob {
    /// Such as "Servers of Billing".
    pub name: String,
    /// The parameter, with the value that the model has.
    pub base: Setting,
}

impl Knob {
    /// All those of a model.
    pub fn all(project: &Project, model: Model) -> Vec<Self> {
        let knob = |name: String, base| Self { name, base };
        match model {
            Model::Workflow(workflow) => {
                let rate = PerSecond(workflow.arrivals.every.stated_mean().0.recip());
                // A call's work is done by the pools of the variants that it may bind.
                let variants = project.workflows.iter().filter(|it| it.variant.is_some());
                let used: HashSet<&Id> =
                    variants.chain([workflow]).flat_map(|it| it.pools()).collect();
                let pools = project.pools.iter().filter(|pool| used.contains(&pool.id));
                let timed = workflow
                    .nodes
                    .iter()
                    .filter(|it| matches!(it.kind, Kind::Activity(_) | Kind::Delay(_)));
                let time =
                    |id: &Id, kind: &Kind| Setting::Time(id.clone(), kind.times()[0].stated_mean());
                (rate
                    .0
                    .is_finite()
                    .then(|| knob("Arrival rate".to_owned(), Setting::Arrivals(rate)))
                    .into_iter())
                .chain(
                    workflow.deadline.map(|it| knob("Deadline".to_owned(), Setting::Deadline(it))),
                )
                .chain(pools.map(|it| {
                    knob(
                        format!("Servers of {}", it.label()),
                        Setting::Servers(it.id.clone(), it.servers),
                    )
                }))
                .chain(
                    timed.map(|it| knob(format!("Time of {}", it.label()), time(&it.id, &it.kind))),
                )
                .collect()
            }
            Model::Pipeline(pipeline) => {
                let capacities = pipeline.resources.iter().map(|it| {
                    knob(
                        format!("Capacity of {}", it.label()),
                        Setting::Capacity(it.id.clone(), it.capacity),
                    )
                });
                let times = pipeline.jobs.iter().filter_map(|job| {
                    let time = Setting::Time(job.id.clone(), job.duration.as_ref()?.stated_mean());
                    Some(knob(format!("Time of {}", job.label()), time))
                });
                let window =
                    pipeline.window.map(|it| knob("Window".to_owned(), Setting::Deadline(it)));
                capacities.chain(window).chain(times).collect()
            }
            Model::Net(_) | Model::Deployment(_) => Vec::new(),
        }
    }

    /// The one with a name, in any letter case. `arrivals` and a pool's own name will do too.
    pub fn named<'a>(all: &'a [Self], name: &str) -> Result<&'a Self, String> {
        let plain = |name: &str| {
            name.to_lowercase()
                .split([' ', '-', '_', ':'])
                .filter(|it| !["", "of"].contains(it))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let wanted = plain(name);
        let is_short_for = |knob: &&Self| match &knob.base {
            Setting::Arrivals(_) => ["arrivals", "rate"].contains(&&*wanted),
            Setting::Deadline(_) => wanted == "deadline",
            Setting::Servers(id, _)
            | Setting::Capacity(id, _)
            | Setting::Time(id, _)
            | Setting::Hosts(id, _) => {
                let (kind, own) = knob.name.split_once(" of ").unwrap_or_default();
                wanted == plain(&format!("{kind} {id}"))
                    || kind != "Time" && [own, id.as_str()].iter().any(|it| plain(it) == wanted)
            }
        };
        all.iter()
            .find(|knob| plain(&knob.name) == wanted)
            .or_else(|| all.iter().find(is_short_for))
            .ok_or_else(|| {
                let names: Vec<&str> = all.iter().take(30).map(|knob| &*knob.name).collect();
                format!(
                    "there is no parameter \"{}\". Name one such as: {}",
                    name.trim(),
                    names.join(", ")
                )
            })
    }

    /// How its values are written.
    pub fn scale(&self) -> Scale {
        match self.base {
            Setting::Arrivals(_) => Scale::Rate,
            Setting::Deadline(_) | Setting::Time(..) => Scale::Time,
            Setting::Servers(..) | Setting::Capacity(..) | Setting::Hosts(..) => Scale::Whole,
        }
    }

    /// Reads a value with its unit, or a multiple of the model's: `2x`, `90%`.
    pub fn parse(&self, text: &str) -> Result<f64, String> {
        let text = text.trim();
        let factor =
            text.strip_suffix(['x', '×']).zip(Some(1.0)).or(text.strip_suffix('%').zip(Some(0.01)));
        let value = match (factor, self.scale()) {
            (Some((number, unit)), _) => {
                parse_number(number).map(|it| it * unit * self.base.value())
            }
            (None, Scale::Rate) => text.parse().map(|PerSecond(rate)| rate),
            (None, Scale::Time) => text.parse().map(|Seconds(time)| time),
            (None, _) => parse_number(text),
        };
        match (value.map_err(|error| error.to_string())?, self.scale()) {
            (value, Scale::Whole) if value < 0.5 || factor.is_none() && value.fract() != 0.0 => {
                Err(format!("{text:?} is not a whole number from 1 up"))
            }
            (value, Scale::Whole) => Ok(value.round()),
            (value, scale) if value < 0.0 || value == 0.0 && scale == Scale::Rate => {
                Err(format!("{text:?} is not above 0"))
            }
            (value, _) => Ok(value),
        }
    }

    /// The nearest value that is short to write.
    pub fn rounded(&self, value: f64) -> f64 {
        let spelled = self.scale().spell(value);
        let (number, unit) = spelled.split_at(spelled.find([' ', '/']).unwrap_or(spelled.len()));
        let digits = if self.scale() == Scale::Whole { 16 } else { 3 };
        number
            .parse()
            .ok()
            .and_then(|it| self.parse(&(significant(it, digits) + unit)).ok())
            .unwrap_or(value)
    }

    /// A change to it, in words.
    pub fn describe(&self, value: f64) -> String {
        let [from, to] = [self.base.value(), value].map(|it| self.scale().spell(it));
        format!("{} {from} → {to}", self.name)
    }
}
