//! A simulated run as an event log, in XES or CSV.

use std::path::Path;

use jiff::SignedDuration;
use slackline_base::{
    calendar::EPOCH,
    files::{Fault, has_ending, table::guarded, xml::escape},
};
use slackline_simulation::{
    network::Network,
    simulator::{Execution, Trace},
};

const XES_START: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1.0" xmlns="http://www.xes-standard.org/">
<extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
<extension name="Lifecycle" prefix="lifecycle" uri="http://www.xes-standard.org/lifecycle.xesext"/>
<extension name="Organizational" prefix="org" uri="http://www.xes-standard.org/org.xesext"/>
<extension name="Time" prefix="time" uri="http://www.xes-standard.org/time.xesext"/>
"#;

/// A log of the activities of the workflow in question, as XES if the name ends in `.xes`.
pub fn render(path: &Path, network: &Network, trace: &Trace) -> Result<Vec<u8>, Fault> {
    let is_activity = |it: &&Execution| {
        it.begun && network.own_tasks().get(it.task).is_some_and(|task| !task.is_delay)
    };
    let mut executions: Vec<&Execution> = trace.executions.iter().filter(is_activity).collect();
    executions.sort_by(|a, b| a.case.cmp(&b.case).then(a.start.total_cmp(&b.start)));
    if has_ending(path, &["xes"]) { xes(network, &executions) } else { csv(network, &executions) }
}

fn stamp(time: f64) -> Result<String, Fault> {
    let moment =
        EPOCH.at(0, 0, 0, 0).checked_add(SignedDuration::from_micros((time * 1e6).round() as i64));
    moment
        .map(|it| format!("{it:.6}+00:00"))
        .map_err(|_| Fault::new("the run goes past the year 9999. Log fewer cases"))
}

fn resource(network: &Network, execution: &Execution) -> String {
    let Some((pool, number)) = execution.server else { return String::new() };
    format!("{} #{}", network.pools[pool].label(), number + 1)
}

fn csv(network: &Network, executions: &[&Execution]) -> Result<Vec<u8>, Fault> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table
        .write_record(["case_id", "activity", "resource", "enable_time", "start_time", "end_time"])
        .map_err(Fault::new)?;
    for it in executions {
        let (activity, resource) =
            (guarded(&network.tasks[it.task].name), guarded(&resource(network, it)));
        let case = (it.case + 1).to_string();
        let row = [case, activity, resource, stamp(it.ready)?, stamp(it.start)?, stamp(it.end)?];
        table.write_record(row).map_err(Fault::new)?;
    }
    table.into_inner().map_err(Fault::new)
}

fn xes(network: &Network, executions: &[&Execution]) -> Result<Vec<u8>, Fault> {
    let string =
        |key: &str, value: &str| format!(r#"<string key="{key}" value="{}"/>"#, escape(value));
    let mut xml = XES_START.to_owned();
    for case in executions.chunk_by(|a, b| a.case == b.case) {
        let events =
            case.iter().flat_map(|&it| [(it.start, "start", it), (it.end, "complete", it)]);
        let mut events: Vec<_> = events.collect();
        events.sort_by(|a, b| a.0.total_cmp(&b.0));
        xml += &format!("<trace>{}\n", string("concept:name", &(case[0].case + 1).to_string()));
        for (time, transition, it) in events {
            let values = [
                ("concept:name", &*network.tasks[it.task].name),
                ("org:resource", &resource(network, it)),
                ("lifecycle:transition", transition),
            ];
            let values = values.map(|(key, value)| string(key, value)).concat();
            let time = stamp(time)?;
            xml += &format!(
                "<event>{values}<date key=\"time:timestamp\" value=\"{time}\"/></event>\n"
            );
        }
        xml += "</trace>\n";
    }
    Ok((xml + "</log>\n").into_bytes())
}
