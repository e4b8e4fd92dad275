//! The values that a BPSim scenario gives each element, with those that it inherits.

use std::collections::HashMap;

use indexmap::IndexMap;
use slackline_base::{
    calendar::DAY,
    files::xml::XmlElement,
    random::Distribution,
    units::{Seconds, TimeUnit, iso_duration},
};

use crate::parameters::{UNBOUNDED, bell};

/// The parameters of one scenario.
pub struct Parameters<'a> {
    /// The parameters of each element, by its id.
    pub elements: IndexMap<&'a str, Values<'a>>,
    /// The text of each calendar, by its id.
    pub calendars: HashMap<&'a str, &'a str>,
    /// The base unit of time, in seconds.
    pub unit: f64,
}

/// The parameters of one element, by their names in lower case: products differ on `SetUpTime`.
/// A parameter has several values where some hold only within a calendar.
#[derive(Default)]
pub struct Values<'a>(IndexMap<String, Vec<&'a XmlElement>>);

impl<'a> Parameters<'a> {
    /// Reads the parameters of a scenario, which may inherit from any of `all`.
    pub fn of(scenario: &'a XmlElement, all: &[&'a XmlElement]) -> Self {
        let parent = |child: &&XmlElement| {
            let id = child.attribute("inherits")?;
            all.iter().copied().find(|it| it.attribute("id") == Some(id))
        };
        let lineage: Vec<&XmlElement> =
            std::iter::successors(Some(scenario), parent).take(all.len()).collect();
        let mut parameters =
            Self { elements: IndexMap::new(), calendars: HashMap::new(), unit: 60.0 };
        for part in lineage.into_iter().rev().flat_map(|scenario| &scenario.children) {
            match &*part.name {
                "ScenarioParameters" => {
                    parameters.unit =
                        unit(part.attribute("baseTimeUnit")).unwrap_or(parameters.unit)
                }
                "Calendar" => {
                    let id = part.attribute("id").unwrap_or_default();
                    parameters.calendars.insert(id, &part.text);
                }
                "ElementParameters" => {
                    let id = part.attribute("elementRef").unwrap_or_default();
                    parameters.elements.entry(id).or_default().add(part);
                }
                _ => {}
            }
        }
        parameters
    }

    /// A value as a time, unless it is of a kind that is not supported.
    pub fn time(&self, value: &XmlElement) -> Option<Distribution> {
        distribution(value, unit(value.attribute("timeUnit")).unwrap_or(self.unit))
    }
}

impl<'a> Values<'a> {
    /// Adds the parameters of an `XmlElementParameters`. They replace inherited ones of the same name.
    fn add(&mut self, element: &'a XmlElement) {
        let mut own: IndexMap<String, Vec<&XmlElement>> = IndexMap::new();
        for parameter in element.children.iter().flat_map(|group| &group.children) {
            for value in parameter.children.iter().filter(|it| it.name != "ResultRequest") {
                own.entry(parameter.name.to_lowercase()).or_default().push(value);
            }
        }
        self.0.extend(own);
    }

    pub fn all(&self, name: &str) -> &[&'a XmlElement] {
        self.0.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    /// The value that holds outside any calendar, or else the first.
    pub fn get(&self, name: &str) -> Option<&'a XmlElement> {
        let all = self.all(name);
        all.iter().find(|it| it.attribute("validFor").is_none()).or(all.first()).copied()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.get(name)?.number("value")
    }

    /// Whether some value of a parameter holds only within a calendar.
    pub fn varies(&self, name: &str) -> bool {
        self.all(name).iter().any(|it| it.attribute("validFor").is_some())
    }

    /// Whether a parameter has a value other than zero or false.
    pub fn is_set(&self, name: &str) -> bool {
        self.all(name).iter().any(|value| {
            let is_zero = distribution(value, 1.0).is_some_and(|it| {
                it.bounds().1 == 0.0 || it.stated_mean().0 == 0.0 && it.is_constant()
            });
            !is_zero && value.attribute("value") != Some("false")
        })
    }
}

fn unit(name: Option<&str>) -> Option<f64> {
    match name? {
        "year" => Some(365.0 * DAY),
        name => TimeUnit::named(name).map(|unit| unit.times(1.0).0),
    }
}

fn distribution(value: &XmlElement, unit: f64) -> Option<Distribution> {
    let time = |name: &str| value.number(name).map(|number| number * unit);
    let spread = |bounds| Some(bell(time("mean")?, time("standardDeviation")?, bounds));
    Some(match &*value.name {
        "NumericParameter" | "FloatingParameter" => Distribution::Fixed(Seconds(time("value")?)),
        "DurationParameter" => Distribution::Fixed(iso_duration(value.attribute("value")?)?),
        "NegativeExponentialDistribution" => Distribution::exponential(Seconds(time("mean")?)),
        "UniformDistribution" => {
            Distribution::Uniform { min: Seconds(time("min")?), max: Seconds(time("max")?) }
        }
        "TriangularDistribution" => Distribution::Triangular {
            min: Seconds(time("min")?),
            mode: Seconds(time("mode")?),
            max: Seconds(time("max")?),
        },
        "NormalDistribution" => Distribution::Normal(spread(UNBOUNDED)?),
        "TruncatedNormalDistribution" => {
            Distribution::Normal(spread([time("min")?, time("max")?])?)
        }
        "LogNormalDistribution" => Distribution::LogNormal(spread(UNBOUNDED)?),
        "GammaDistribution" => {
            let (shape, scale) = (value.number("shape")?, time("scale")?);
            Distribution::Gamma(bell(shape * scale, shape.sqrt() * scale, UNBOUNDED))
        }
        "ErlangDistribution" => {
            let (mean, stages) = (time("mean")?, value.number("k")?);
            Distribution::Gamma(bell(mean, mean / stages.sqrt(), UNBOUNDED))
        }
        _ => return None,
    })
}
