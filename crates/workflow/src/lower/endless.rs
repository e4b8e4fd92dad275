//! Checks a loop that is declared endless, and sizes its run.

use slackline_base::problem::{Element, Problem};
use slackline_simulation::network::{Action, Junction, Network, Rounds, SourceIndex};

use crate::model::{Endless, Workflow};

/// The most steps that one run to the horizon may take.
const MAX_STEPS: f64 = 1e8;
const MAX_CASES: u32 = 1_000_000;

/// The endless loop of a workflow that has been added to a network, with its visits solved.
pub(crate) fn rounds(
    network: &Network,
    source: SourceIndex,
    workflow: &Workflow,
) -> Result<Option<Rounds>, Problem> {
    let mut loops = (network.steps.iter_enumerated())
        .filter(|(_, step)| step.source == source && step.junction == Some(Junction::Round))
        .filter_map(|(index, step)| {
            let flow = workflow.flows.get(network.links[step.inputs[0]].flow.as_ref()?)?;
            Some((index, step, flow, flow.endless?))
        });
    let Some((index, step, flow, Endless { cases, horizon })) = loops.next() else {
        return Ok(None);
    };
    let ahead = network.onward_from(step.outputs.iter().map(|&link| network.links[link].to));
    let (mut steps, mut time) = (0.0, 0.0);
    for (step, _) in network.steps.iter().zip(&ahead).filter(|(_, ahead)| **ahead) {
        steps += step.visits;
        if let Action::Work(task) = step.action {
            time += step.visits * network.tasks[task].time.moments().mean;
        }
    }
    let steps = steps * f64::from(cases) * (1.0 + horizon.0 / time);
    let fault = if loops.next().is_some() {
        "is one of several that are endless. Keep one"
    } else if !ahead[index] {
        "is endless, but closes no loop. Make it an ordinary flow"
    } else if !(1..=MAX_CASES).contains(&cases) {
        "is endless for 1 to 1,000,000 cases only"
    } else if time == 0.0 {
        "closes an endless loop that takes no time. Add work or a delay"
    } else if steps > MAX_STEPS {
        "closes a loop that takes over 100,000,000 steps to its horizon. Bring that nearer"
    } else {
        return Ok(Some(Rounds { cases, horizon, steps }));
    };
    let message = format!("The flow out of {} {fault}.", step.title);
    Err(Problem::error(Element::Flow(flow.id.clone()), message))
}
