//! The BPSim parameters that a BPMN file may embed: its first scenario, over those it inherits from.

use std::collections::{BTreeSet, HashMap};

use super::{
    Fault,
    parameters::{Setter, UNBOUNDED, bell, checked, iso_duration},
    xml::Element,
};
use crate::{
    calendar::{DAY, HOUR},
    items::Id,
    project::Project,
    random::{Distribution, Family},
    units::{Seconds, Share, TimeUnit},
    workflow::{Alternative, Arrivals, Kind, Pool},
};

const WORK: [&str; 4] = ["SetupTime", "ProcessingTime", "ValidationTime", "ReworkTime"];
const LAG: [&str; 3] = ["TransferTime", "QueueTime", "WaitTime"];

/// By the name of each parameter of one element, its value.
type Values<'a> = HashMap<&'a str, &'a Element>;

struct Reader<'a> {
    setter: Setter<'a>,
    /// The base unit of time, in seconds.
    unit: f64,
    /// The pools by their names and ids.
    pools: HashMap<String, Id>,
    notes: BTreeSet<String>,
}

fn unit(name: Option<&str>) -> Option<f64> {
    if name? == "year" {
        Some(365.0 * DAY)
    } else {
        TimeUnit::named(name?).map(|unit| unit.times(1.0).0)
    }
}

/// Applies them if there are any, and returns what was left out.
pub fn read(root: &Element, project: &mut Project) -> Result<Vec<String>, Fault> {
    let scenarios: Vec<&Element> = root
        .descendants()
        .filter(|it| it.name == "Scenario" && it.namespace.contains("bpsim"))
        .collect();
    let parent = |child: &&Element| {
        scenarios
            .iter()
            .copied()
            .find(|it| it.attribute("id") == child.attribute("inherits").or(Some("")))
    };
    let lineage: Vec<&Element> =
        std::iter::successors(scenarios.first().copied(), parent).take(scenarios.len()).collect();
    let mut elements: indexmap::IndexMap<&str, Values> = Default::default();
    for element in
        lineage.iter().rev().flat_map(|scenario| scenario.children_named("ElementParameters"))
    {
        let parameters = element.children.iter().flat_map(|group| &group.children);
        let values = parameters.filter_map(|it| {
            Some((&*it.name, it.children.iter().find(|value| value.name != "ResultRequest")?))
        });
        elements
            .entry(element.attribute("elementRef").unwrap_or_default())
            .or_default()
            .extend(values);
    }
    if elements.is_empty() {
        return Ok(Vec::new());
    }
    let base = lineage
        .iter()
        .flat_map(|it| it.children_named("ScenarioParameters"))
        .find_map(|it| unit(it.attribute("baseTimeUnit")));
    let mut reader = Reader {
        setter: Setter::new(project, None)?,
        unit: base.unwrap_or(60.0),
        pools: HashMap::new(),
        notes: BTreeSet::new(),
    };
    if scenarios.len() > lineage.len() {
        reader.notes.insert("Only the first BPSim scenario was read.".to_owned());
    }
    // Resources come first, because tasks select them.
    for resource in root.children_named("resource") {
        let id = resource.required("id")?;
        elements
            .get(id)
            .map(|values| reader.pool(id, resource.attribute("name").unwrap_or(id), values))
            .transpose()?;
    }
    for pool in reader.setter.project.pools.iter() {
        reader
            .pools
            .extend([pool.name.clone(), pool.id.to_string()].map(|it| (it, pool.id.clone())));
    }
    let scales = reader.probability_scales(&elements);
    elements.iter().try_for_each(|(id, values)| reader.element(id, values, &scales))?;
    reader.setter.finish();
    Ok(reader.notes.into_iter().collect())
}

impl Reader<'_> {
    /// By gateway, 100 if its probabilities are percentages, as many products write them.
    fn probability_scales(&self, elements: &indexmap::IndexMap<&str, Values>) -> HashMap<Id, f64> {
        let flows = elements.iter().filter_map(|(id, values)| {
            Some((self.setter.workflow.flows.get(&id.into())?, number(values, "Probability")?))
        });
        flows.filter(|(_, odds)| *odds > 1.0).map(|(flow, _)| (flow.from.clone(), 100.0)).collect()
    }

    fn pool(&mut self, id: &str, name: &str, values: &Values) -> Result<Option<Id>, Fault> {
        let Some(quantity) = values.get("Quantity") else { return Ok(None) };
        let pool = Pool {
            id: id.into(),
            cost_per_hour: number(values, "UnitCost").unwrap_or(0.0) * HOUR / self.unit,
            ..Pool::new(name, 1)
        };
        self.setter
            .pool(pool, quantity.number("value").unwrap_or(1.0))
            .map_err(|fault| quantity.fault(fault))?;
        Ok(Some(id.into()))
    }

    fn element(
        &mut self,
        id: &str,
        values: &Values,
        scales: &HashMap<Id, f64>,
    ) -> Result<(), Fault> {
        if let (Some(flow), Some(odds)) =
            (self.setter.workflow.flows.get(&id.into()), number(values, "Probability"))
        {
            let odds = odds / scales.get(&flow.from).unwrap_or(&1.0);
            self.setter
                .probability(id, odds)
                .map_err(|fault| values["Probability"].fault(fault))?;
        }
        let Some(node) = self.setter.workflow.nodes.get(&id.into()).cloned() else { return Ok(()) };
        let time = match node.kind {
            Kind::Start => {
                let every = self
                    .time(values, &["InterTriggerTimer"])?
                    .filter(|every| every.stated_mean().0 > 0.0);
                every
                    .into_iter()
                    .for_each(|every| self.setter.workflow.arrivals = Arrivals::new(every));
                None
            }
            Kind::Activity(_) => self.time(values, &WORK)?,
            Kind::Delay(_) | Kind::Boundary(_) => {
                self.time(values, &[&WORK[..], &LAG, &["InterTriggerTimer"]].concat())?
            }
            _ => None,
        };
        // jBPM makes each user task a pool of its own. The standard selects a resource by name.
        let selection =
            values.get("Selection").and_then(|it| it.attribute("value")?.split(['\'', '"']).nth(1));
        let selected = selection.and_then(|name| self.pools.get(name)).cloned();
        let pool =
            selected.map_or_else(|| self.pool(id, &node.label(), values), |it| Ok(Some(it)))?;
        let timed = time.is_some();
        if let Some(time) = time {
            let pools = Vec::from_iter(pool.map(|pool| Alternative { pool, time: time.clone() }));
            self.setter.time(id, time, Some(pools)).map_err(Fault::new)?;
        }
        if let (Some(node), Some(odds)) =
            (self.setter.workflow.nodes.get_mut(&id.into()), number(values, "Probability"))
            && let Kind::Boundary(boundary) = &mut node.kind
        {
            (boundary.probability, node.placeholder) =
                (Share((if odds > 1.0 { odds / 100.0 } else { odds }).clamp(0.0, 1.0)), false);
        }
        let unused = values.keys().filter(|name| match **name {
            "Availability" | "FixedCost" | "Priority" | "Interruptible" => true,
            name => {
                WORK.contains(&name) && !timed
                    || LAG.contains(&name) && (!timed || node.activity().is_some())
            }
        });
        let kind = node.kind.noun().to_lowercase();
        self.notes.extend(unused.map(|name| {
            format!("BPSim's {name} on any {kind} was left out, so times or costs may be too low.")
        }));
        Ok(())
    }

    /// The sum of some times. A sum of several is a gamma time of the same mean and variance.
    fn time(&mut self, values: &Values, names: &[&str]) -> Result<Option<Distribution>, Fault> {
        let mut parts = Vec::new();
        for value in names.iter().filter_map(|name| values.get(name)) {
            match distribution(value, unit(value.attribute("timeUnit")).unwrap_or(self.unit)) {
                Some(part) => parts.push(checked(part).map_err(|fault| value.fault(fault))?),
                None => drop(self.notes.insert(format!(
                    "BPSim's {} was left out, and a placeholder may stand in for it.",
                    value.name
                ))),
            }
        }
        if parts.len() > 1 {
            self.notes.insert("Several BPSim times on one element became one gamma time of the same mean and variance.".to_owned());
            let (mean, variance) = parts
                .iter()
                .map(Distribution::moments)
                .fold((0.0, 0.0), |sum, it| (sum.0 + it.mean, sum.1 + it.sd().powi(2)));
            parts = vec![Family::Gamma.with(Seconds(mean), Seconds(variance.sqrt()))];
        }
        Ok(parts.pop())
    }
}

fn number(values: &Values, name: &str) -> Option<f64> {
    values.get(name)?.number("value")
}

fn distribution(value: &Element, unit: f64) -> Option<Distribution> {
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
        "GammaDistribution" => Distribution::Gamma(bell(
            value.number("shape")? * time("scale")?,
            value.number("shape")?.sqrt() * time("scale")?,
            UNBOUNDED,
        )),
        "ErlangDistribution" => Distribution::Gamma(bell(
            time("mean")?,
            time("mean")? / value.number("k")?.sqrt(),
            UNBOUNDED,
        )),
        _ => return None,
    })
}
