//! What `run_results.json` says of one invocation of dbt.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::Value;
use slackline_base::{
    files::{Fault, json::Json},
    units::Seconds,
};

use crate::import::{duration, listed};

/// The commands whose results hold run times.
const RUNNING: [&str; 6] = ["run", "build", "test", "seed", "snapshot", "retry"];
/// The arguments that pick a part of the project.
const SELECTORS: [&str; 7] = [
    "select",
    "models",
    "exclude",
    "selector",
    "selector_name",
    "resource_types",
    "exclude_resource_types",
];

pub struct DbtRun {
    pub command: String,
    pub invocation: Value,
    pub threads: Option<u64>,
    /// The result of each node that it took up, by the node's id.
    pub results: HashMap<String, NodeResult>,
    /// From the first start to the last end, hooks included, if the results are dated.
    pub length: Option<Seconds>,
    arguments: Value,
}

pub struct NodeResult {
    /// How long the node took, if it really ran, and to its end.
    pub time: Option<Seconds>,
    pub thread: Option<String>,
}

impl DbtRun {
    pub fn read(root: &Json) -> Result<Self, Fault> {
        let arguments = root.value["args"].clone();
        let mut run = Self {
            command: arguments["which"].as_str().unwrap_or("an unknown command").to_owned(),
            invocation: root.value["metadata"]["invocation_id"].clone(),
            threads: arguments["threads"].as_u64(),
            results: HashMap::new(),
            length: None,
            arguments,
        };
        let mut moments: Vec<Timestamp> = Vec::new();
        for (id, result) in root.get("results")?.entries("unique_id")? {
            // A test that fails has run its whole query, unlike one that ends in an error.
            let status = result.value["status"].as_str();
            let is_timed =
                run.is_real() && matches!(status, Some("success" | "pass" | "warn" | "fail"));
            let time =
                if is_timed { Some(duration(&result.get("execution_time")?)?) } else { None };
            let thread = result.value["thread_id"].as_str().map(str::to_owned);
            run.results.insert(id, NodeResult { time, thread });
            for step in listed(&result, "timing")? {
                let moment = |key: &str| step.value[key].as_str()?.parse::<Timestamp>().ok();
                moments.extend(["started_at", "completed_at"].into_iter().filter_map(moment));
            }
        }
        if let (Some(&first), Some(&last)) = (moments.iter().min(), moments.iter().max()) {
            run.length = Some(Seconds(last.duration_since(first).as_secs_f64()));
        }
        Ok(run)
    }

    /// Whether the command was given this argument, with a value that has an effect.
    pub fn has_argument(&self, name: &str) -> bool {
        match &self.arguments[name] {
            Value::Null | Value::Bool(false) => false,
            Value::Array(list) => !list.is_empty(),
            Value::String(text) => !text.is_empty(),
            _ => true,
        }
    }

    /// Whether the nodes really ran, and were not just compiled or built without rows.
    pub fn is_real(&self) -> bool {
        RUNNING.contains(&self.command.as_str()) && !self.has_argument("empty")
    }

    /// Whether it took up only what an earlier run had left. `command` is then that run's.
    pub fn is_retry(&self) -> bool {
        let line = self.arguments["invocation_command"].as_str().unwrap_or_default();
        self.command == "retry" || line.split_whitespace().any(|word| word == "retry")
    }

    /// Whether it was asked for a part of the project.
    pub fn is_selection(&self) -> bool {
        SELECTORS.iter().any(|name| self.has_argument(name))
    }

    /// Whether a whole run needs the nodes of this type. Every run needs the models.
    pub fn needs(&self, resource_type: &str) -> bool {
        match resource_type {
            "model" => true,
            "seed" | "snapshot" | "function" | "test" => self.command == "build",
            _ => false,
        }
    }

    /// How long a node took, if it ran to its end.
    pub fn time(&self, node: &str) -> Option<Seconds> {
        self.results.get(node)?.time
    }
}
