//! Distributions as Prosimos writes them. Its two earlier layouts use SciPy's parameters.

use serde_json::{Value, json};
use slackline_base::{
    files::{Fault, json::Json},
    random::{Bell, Distribution},
    units::Seconds,
};

use crate::parameters::{UNBOUNDED, bell, cap, checked};

/// The equally likely times that stand for a histogram.
const QUANTILES: usize = 1000;

pub fn read(source: &Json) -> Result<Distribution, Fault> {
    let name = source.get("distribution_name")?.text()?.to_lowercase();
    let numbers = |list: Json| {
        list.list()?
            .into_iter()
            .map(|it| it.optional("value").unwrap_or(it).number())
            .collect::<Result<Vec<f64>, Fault>>()
    };
    if let Some(histogram) =
        source.optional("histogram_data").filter(|_| name == "histogram_sampling")
    {
        let (cumulative, middles) =
            (numbers(histogram.get("cdf")?)?, numbers(histogram.get("bin_midpoints")?)?);
        let at = |step: usize| {
            middles
                .get(cumulative.partition_point(|&it| it < (step as f64 + 0.5) / QUANTILES as f64))
                .or(middles.last())
        };
        return checked(Distribution::Empirical(
            (0..QUANTILES).filter_map(at).map(|&it| Seconds(it)).collect(),
        ))
        .map_err(|fault| source.fault(fault));
    }
    let list = source.get("distribution_params")?;
    let keyed = list.value.get(0).is_some_and(|first| !first.is_object());
    let values = numbers(list)?;
    let distribution =
        if keyed { scipy(&name, &values, UNBOUNDED) } else { current(&name, &values) };
    let legacy =
        || values.split_last_chunk().and_then(|(values, bounds)| scipy(&name, values, *bounds));
    let distribution = distribution.or_else(legacy).ok_or_else(|| {
        source.fault(format_args!(
            "\"{name}\" with {} numbers is not supported. Use fix (value), uniform (min, max), expon (mean, min, max), \
             norm (mean, sd, min, max), or lognorm or gamma (mean, variance, min, max)",
            values.len()
        ))
    })?;
    checked(distribution).map_err(|fault| source.fault(fault))
}

fn current(name: &str, values: &[f64]) -> Option<Distribution> {
    Some(match (name, values) {
        ("fix", &[value, ..]) => Distribution::Fixed(Seconds(value)),
        ("uniform", &[min, max]) => {
            Distribution::Uniform { min: Seconds(min.max(0.0)), max: Seconds(max) }
        }
        ("expon", &[mean, min, max]) => Distribution::Exponential {
            mean: Seconds(mean),
            min: Seconds(min),
            max: cap(max, mean),
        },
        ("norm", &[mean, sd, min, max, ..]) => Distribution::Normal(bell(mean, sd, [min, max])),
        ("lognorm", &[mean, variance, min, max]) => {
            Distribution::LogNormal(bell(mean, variance.sqrt(), [min, max]))
        }
        ("gamma", &[mean, variance, min, max]) => {
            Distribution::Gamma(bell(mean, variance.sqrt(), [min, max]))
        }
        _ => return None,
    })
}

/// Reads SciPy's parameters, which are the shapes, then the location and the scale.
fn scipy(name: &str, values: &[f64], bounds @ [min, max]: [f64; 2]) -> Option<Distribution> {
    let shifted = |shift: f64, mean: f64, sd: f64| Bell { shift, ..bell(shift + mean, sd, bounds) };
    Some(match (name, values) {
        ("fix", &[value, ..]) => Distribution::Fixed(Seconds(value)),
        ("uniform", &[at, width]) => Distribution::Uniform {
            min: Seconds(at.max(min).max(0.0)),
            max: Seconds((at + width).min(max)),
        },
        ("norm", &[mean, sd]) => Distribution::Normal(bell(mean, sd, bounds)),
        ("expon", &[at, scale]) => {
            // An exponential time that is cut from below just starts later.
            let start = at.max(min).max(0.0);
            Distribution::Exponential {
                mean: Seconds(start + scale),
                min: Seconds(start),
                max: cap(max, start + scale),
            }
        }
        ("lognorm", &[sigma, at, scale]) => {
            let mean = scale * (sigma * sigma / 2.0).exp();
            Distribution::LogNormal(shifted(at, mean, mean * (sigma * sigma).exp_m1().sqrt()))
        }
        ("gamma", &[shape, at, scale]) => {
            Distribution::Gamma(shifted(at, shape * scale, shape.sqrt() * scale))
        }
        ("triang", &[peak, at, width]) => Distribution::Triangular {
            min: Seconds(at),
            mode: Seconds(at + peak * width),
            max: Seconds(at + width),
        },
        _ => return None,
    })
}

/// Returns the JSON, and whether a gamma distribution of the same mean and variance had to stand in.
pub fn write(distribution: &Distribution) -> (Value, bool) {
    let (min, max) = distribution.bounds();
    let max = max.min(Seconds::MAX.0);
    let (name, values, replaced) = match *distribution {
        _ if distribution.is_constant() => ("fix", vec![distribution.moments().mean], false),
        Distribution::Exponential { mean, .. } => ("expon", vec![mean.0, min, max], false),
        Distribution::Uniform { .. } => ("uniform", vec![min, max], false),
        Distribution::Normal(Bell { mean, sd, .. }) => {
            ("norm", vec![mean.0, sd.0, min, max], false)
        }
        Distribution::LogNormal(Bell { mean, sd, shift: 0.0, .. }) => {
            ("lognorm", vec![mean.0, sd.0 * sd.0, min, max], false)
        }
        Distribution::Gamma(Bell { mean, sd, shift: 0.0, .. }) => {
            ("gamma", vec![mean.0, sd.0 * sd.0, min, max], false)
        }
        _ => {
            let moments = distribution.moments();
            ("gamma", vec![moments.mean, moments.sd().powi(2), 0.0, Seconds::MAX.0], true)
        }
    };
    let values: Value = values.into_iter().map(|value| json!({ "value": value })).collect();
    (json!({ "distribution_name": name, "distribution_params": values }), replaced)
}
