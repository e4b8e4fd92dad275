//! Writes the parameters that go with a workflow's BPMN file, in the layout of Prosimos 2.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{
    formats::{Fault, bpmn::Ids},
    items::Id,
    project::Project,
    random::Distribution,
    units::Seconds,
    workflow::{Workflow, probabilities},
};

pub fn write(project: &Project, workflow: &Workflow) -> Result<Vec<u8>, Fault> {
    let ids = Ids::of(workflow);
    let week = json!([{ "from": "MONDAY", "to": "SUNDAY", "beginTime": "00:00:00.000", "endTime": "23:59:59.999" }]);
    let (mut tasks, mut gateways) = (Vec::new(), Vec::new());
    for ((node, id), flows) in workflow.nodes.iter().zip(&ids.nodes).zip(workflow.flows_by_source())
    {
        let refuse = |what: &str| Fault::new(format_args!("{} {what}", node.title()));
        if let Some(activity) = node.activity() {
            let mut resource = distribution(&activity.time).map_err(refuse)?;
            resource["resource_id"] = json!(
                activity
                    .pool
                    .as_ref()
                    .ok_or_else(|| refuse("has no pool, and Prosimos needs one. Give it one"))?
            );
            tasks.push(json!({ "task_id": id, "resources": [resource] }));
        } else if node.kind.chooses() {
            let paths = flows
                .iter()
                .filter_map(|flow| workflow.flows.position(&flow.id))
                .zip(probabilities(&flows));
            let paths =
                paths.map(|(flow, value)| json!({ "path_id": ids.flows[flow], "value": value }));
            gateways.push(json!({ "gateway_id": id, "probabilities": paths.collect::<Value>() }));
        }
    }
    let used: HashSet<&Id> = workflow.pools().collect();
    let profiles = project.pools.iter().filter(|pool| used.contains(&pool.id)).map(|pool| {
        let resource = json!({
            "id": pool.id,
            "name": pool.label(),
            "amount": pool.servers,
            "cost_per_hour": pool.cost_per_hour,
            "calendar": "always",
        });
        json!({ "id": format!("{}-profile", pool.id), "name": pool.label(), "resource_list": [resource] })
    });
    let arrivals = distribution(&workflow.arrivals.every);
    let document = json!({
        "arrival_time_distribution": arrivals.map_err(|what| Fault::new(format_args!("the workflow's arrival {what}")))?,
        "arrival_time_calendar": week,
        "gateway_branching_probabilities": gateways,
        "resource_calendars": [{ "id": "always", "name": "always", "time_periods": week }],
        "resource_profiles": profiles.collect::<Value>(),
        "task_resource_distribution": tasks,
    });
    Ok(format!("{document:#}\n").into_bytes())
}

fn distribution(distribution: &Distribution) -> Result<Value, &'static str> {
    let (min, max) = distribution.bounds();
    let max = max.min(Seconds::MAX.0);
    let (name, values) = match *distribution {
        Distribution::Fixed(time) => ("fix", vec![time.0]),
        Distribution::Exponential { mean, .. } => ("expon", vec![mean.0, min, max]),
        Distribution::Uniform { .. } => ("uniform", vec![min, max]),
        Distribution::Normal(bell) => ("norm", vec![bell.mean.0, bell.sd.0, min, max]),
        Distribution::LogNormal(bell) => {
            ("lognorm", vec![bell.mean.0, bell.sd.0.powi(2), min, max])
        }
        Distribution::Gamma(bell) => ("gamma", vec![bell.mean.0, bell.sd.0.powi(2), min, max]),
        Distribution::Triangular { .. } => {
            return Err(
                "has a triangular time, which Prosimos cannot read. Pick another distribution",
            );
        }
    };
    let values: Value = values.into_iter().map(|value| json!({ "value": value })).collect();
    Ok(json!({ "distribution_name": name, "distribution_params": values }))
}
