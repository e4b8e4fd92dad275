//! The BPSim parameters that a BPMN file may embed. Its first scenario gives the model its numbers.

mod elements;
mod resources;
mod scenarios;
mod values;
mod week;

use slackline_base::files::{Fault, xml::XmlElement};
use slackline_project::Project;

use self::values::Parameters;

/// Each scenario makes a copy of the whole model, so their number has a limit.
const MAX_SCENARIOS: usize = 100;

/// Applies the parameters if the file has any, and returns notes on what was left out.
pub fn read(root: &XmlElement, project: &mut Project) -> Result<Vec<String>, Fault> {
    let all: Vec<&XmlElement> = root
        .descendants()
        .filter(|it| it.name == "Scenario" && it.namespace.contains("bpsim"))
        .collect();
    if let Some(extra) = all.get(MAX_SCENARIOS) {
        return Err(extra.fault("the file is over the limit of 100 BPSim scenarios. Remove some"));
    }
    let (mut readings, mut notes) = (Vec::new(), Vec::new());
    for scenario in &all {
        let parameters = Parameters::of(scenario, &all);
        if parameters.elements.is_empty() {
            continue;
        }
        let mut reading = project.clone();
        for note in elements::apply(root, &parameters, &mut reading)? {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
        let name = scenario.attribute("name").or(scenario.attribute("id")).unwrap_or("Scenario");
        readings.push((name, reading));
    }
    if let Some((_, first)) = readings.first() {
        *project = first.clone();
    }
    if readings.len() > 1 {
        notes.extend(scenarios::add(project, &readings));
    }
    Ok(notes)
}
