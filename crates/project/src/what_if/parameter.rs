//! The parameters of a model that can be varied, by name.

use std::collections::HashSet;

use slackline_base::{
    calendar::DAY,
    items::{Id, folded},
    setting::Setting,
    units::{Seconds, parse_number, significant},
};
use slackline_pipeline::Pipeline;
use slackline_simulation::Pool;
use slackline_view::chart::Scale;
use slackline_workflow::{Activity, Kind, Workflow};

use crate::{Model, Project};

/// One parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Such as "Servers of Billing".
    pub name: String,
    /// The parameter, with the value that the model has.
    pub base: Setting,
    /// How long a day is in a rate: one open day, where arrivals keep a calendar.
    pub day: Seconds,
}

impl Parameter {
    /// Every parameter of a model.
    pub fn all(project: &Project, model: Model) -> Vec<Self> {
        let named = match model {
            Model::Workflow(workflow) => of_workflow(project, workflow),
            Model::Pipeline(pipeline) => of_pipeline(pipeline),
            Model::Net(_) | Model::Deployment(_) => Vec::new(),
        };
        let day = match model {
            Model::Workflow(Workflow { arrivals, .. }) => {
                arrivals.day(project.calendar_of(arrivals))
            }
            _ => Seconds(DAY),
        };
        named.into_iter().map(|(name, base)| Self { name, base, day }).collect()
    }

    /// The number of servers of each pool of a project.
    pub fn of_pools(project: &Project) -> Vec<Self> {
        let parameter = |(name, base)| Self { name, base, day: Seconds(DAY) };
        project.pools.iter().map(of_pool).map(parameter).collect()
    }

    /// The value that a setting gives this parameter, in the same unit as the model's own value.
    pub fn value_of(&self, setting: &Setting) -> f64 {
        match (&self.base, setting) {
            (Setting::Arrivals(own), Setting::Arrivals(rate)) => {
                rate.converted(own.per_day, self.day).rate.0
            }
            _ => setting.value(),
        }
    }

    /// The one with a name, in any letter case. `arrivals`, a pool's own name, and an id in place of
    /// an element's name will do too.
    pub fn named<'a>(all: &'a [Self], name: &str) -> Result<&'a Self, String> {
        let (name, wanted) = (name.trim(), plain(name));
        let with = |spell: fn(&Self) -> Vec<String>| -> Vec<&Self> {
            all.iter().filter(|it| spell(it).iter().any(|name| plain(name) == wanted)).collect()
        };
        let mut found = with(|it| vec![it.name.clone()]);
        if found.is_empty() {
            found = with(Self::short_names);
        }
        let has_id = |it: &&&Self| it.name_by_id().is_some_and(|it| plain(&it) == wanted);
        match (&found[..], &found.iter().filter(has_id).collect::<Vec<_>>()[..]) {
            ([parameter], _) | (_, &[parameter]) => Ok(parameter),
            ([], _) => {
                let names = listed(all.iter().map(|parameter| parameter.name.clone()));
                Err(format!("there is no parameter \"{name}\". Name one such as: {names}"))
            }
            _ => {
                let names = listed(found.iter().filter_map(|parameter| parameter.name_by_id()));
                Err(format!("\"{name}\" could be several parameters. Name one by its id: {names}"))
            }
        }
    }

    /// Its name, with its element's id in place of that one's name.
    fn name_by_id(&self) -> Option<String> {
        Some(format!("{} of {}", self.name.split_once(" of ")?.0, self.base.id()?))
    }

    /// What else it may be called.
    fn short_names(&self) -> Vec<String> {
        let own = self.name.split_once(" of ").unwrap_or_default().1;
        let names = match &self.base {
            Setting::Arrivals(_) => vec!["arrivals", "rate"],
            Setting::Deadline(_) => vec!["deadline"],
            Setting::Time(..) | Setting::Target(_) => Vec::new(),
            Setting::Servers(id, _) | Setting::Capacity(id, _) | Setting::Hosts(id, _) => {
                vec![own, id.as_str()]
            }
        };
        names.into_iter().map(str::to_owned).chain(self.name_by_id()).collect()
    }

    /// How its values are written.
    pub fn scale(&self) -> Scale {
        match self.base {
            Setting::Arrivals(rate) if rate.per_day => Scale::RatePerDay,
            Setting::Arrivals(_) if self.day.0 != DAY => Scale::RateWithinDay,
            Setting::Arrivals(_) => Scale::Rate,
            Setting::Deadline(_) | Setting::Time(..) => Scale::Time,
            Setting::Target(_) => Scale::Share,
            Setting::Servers(..) | Setting::Capacity(..) | Setting::Hosts(..) => Scale::Whole,
        }
    }

    /// The least that it may be, if it is a count. A pool may be empty where others can do its work.
    pub fn fewest(&self) -> f64 {
        if matches!(self.base, Setting::Servers(..)) { 0.0 } else { 1.0 }
    }

    /// Reads a value with its unit, or a multiple of the model's: `2x`, `90%`.
    pub fn parse(&self, text: &str) -> Result<f64, String> {
        let text = text.trim();
        let factor =
            text.strip_suffix(['x', '×']).zip(Some(1.0)).or(text.strip_suffix('%').zip(Some(0.01)));
        let is_rate = matches!(self.base, Setting::Arrivals(_));
        let value = match (factor, self.scale()) {
            (Some((number, unit)), _) => {
                parse_number(number).map(|it| it * unit * self.base.value())
            }
            (None, _) if is_rate => {
                text.parse().map(|rate| self.value_of(&Setting::Arrivals(rate)))
            }
            (None, Scale::Time) => text.parse().map(|Seconds(time)| time),
            (None, _) => parse_number(text),
        };
        match (value.map_err(|error| error.to_string())?, self.scale()) {
            (value, Scale::Whole)
                if value.round() < self.fewest() || factor.is_none() && value.fract() != 0.0 =>
            {
                Err(format!("{text:?} is not a whole number from {} up", self.fewest()))
            }
            (value, Scale::Whole) => Ok(value.round()),
            (value, _) if value < 0.0 || value == 0.0 && is_rate => {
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
        let Ok(number) = number.parse() else { return value };
        self.parse(&(significant(number, digits) + unit)).unwrap_or(value)
    }

    /// A change to it, in words.
    pub fn describe(&self, value: f64) -> String {
        let [from, to] = [self.base.value(), value].map(|it| self.scale().spell(it));
        format!("{} {from} → {to}", self.name)
    }
}

fn of_workflow(project: &Project, workflow: &Workflow) -> Vec<(String, Setting)> {
    let rate = workflow.arrivals.rate();
    let rate =
        rate.rate.0.is_finite().then(|| ("Arrival rate".to_owned(), Setting::Arrivals(rate)));
    let deadline = workflow.deadline.map(|it| ("Deadline".to_owned(), Setting::Deadline(it)));
    // A call's work is done by the pools of the variants that it may bind.
    let variants = project.workflows.iter().filter(|it| it.variant.is_some());
    let used: HashSet<&Id> = variants.chain([workflow]).flat_map(|it| it.pools()).collect();
    let servers = project.pools.iter().filter(|pool| used.contains(&pool.id)).map(of_pool);
    let times = workflow.nodes.iter().filter_map(|node| {
        let (Kind::Activity(Activity { time, .. }) | Kind::Delay(time)) = &node.kind else {
            return None;
        };
        let time = Setting::Time(node.id.clone(), time.stated_mean());
        Some((format!("Time of {}", node.label()), time))
    });
    rate.into_iter().chain(deadline).chain(servers).chain(times).collect()
}

fn of_pool(pool: &Pool) -> (String, Setting) {
    (format!("Servers of {}", pool.label()), Setting::Servers(pool.id.clone(), pool.servers))
}

fn of_pipeline(pipeline: &Pipeline) -> Vec<(String, Setting)> {
    let capacities = pipeline.resources.iter().map(|it| {
        (format!("Capacity of {}", it.label()), Setting::Capacity(it.id.clone(), it.capacity))
    });
    let window = pipeline.window.map(|it| ("Window".to_owned(), Setting::Deadline(it)));
    let times = pipeline.jobs.iter().filter_map(|job| {
        let time = Setting::Time(job.id.clone(), job.duration.as_ref()?.stated_mean());
        Some((format!("Time of {}", job.label()), time))
    });
    capacities.chain(window).chain(times).collect()
}

/// A name without letter case, punctuation and the word "of", which people type in many ways.
fn plain(name: &str) -> String {
    let name = folded(name);
    let words = name.split([' ', '-', '_', ':']).filter(|it| !["", "of"].contains(it));
    words.collect::<Vec<_>>().join(" ")
}

fn listed(names: impl Iterator<Item = String>) -> String {
    names.take(30).collect::<Vec<_>>().join(", ")
}
