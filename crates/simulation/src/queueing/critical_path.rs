//! The heaviest way through a workflow, innermost control structure first (ICSF).

use slackline_base::{
    index::{IndexSlice, IndexVec, index_vec},
    units::Seconds,
};

use crate::network::{
    Action, Blocks, FlowBlock, LinkIndex, LinkRole, Network, SUBJECT, StepIndex, TaskIndex,
};

/// The tasks that weigh most on a case's time.
///
/// Its length is not the mean case time: it ignores how rarely a branch is taken, and that the
/// slowest of several parallel branches averages more than any one of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CriticalPath {
    /// Its tasks, in order.
    pub tasks: Vec<TaskIndex>,
    /// The links along it.
    pub links: Vec<LinkIndex>,
    /// The sum of its tasks' mean times, each as often as its loops repeat it.
    pub length: Seconds,
}

impl CriticalPath {
    /// Finds it from the mean time of one visit to each task.
    pub fn find(network: &Network, times: &IndexSlice<TaskIndex, [f64]>) -> Self {
        match &network.sources[SUBJECT].blocks {
            Some(blocks) => Self::through_blocks(blocks, times),
            None => Self::through_graph(network, times),
        }
    }

    fn through_blocks(Blocks { list, .. }: &Blocks, times: &IndexSlice<TaskIndex, [f64]>) -> Self {
        let mut weights: Vec<f64> = Vec::with_capacity(list.len());
        for block in list {
            weights.push(match *block {
                FlowBlock::Link(_) => 0.0,
                FlowBlock::Task(task) => times[task],
                FlowBlock::Sequence(first, second) => weights[first] + weights[second],
                FlowBlock::Parallel(first, second) | FlowBlock::Choice { first, second, .. } => {
                    weights[first].max(weights[second])
                }
                FlowBlock::Loop { body, back, repeat } => {
                    (weights[body] + repeat * weights[back]) / (1.0 - repeat)
                }
            });
        }
        let mut path = Self { length: Seconds(*weights.last().unwrap_or(&0.0)), ..Self::default() };
        let mut open = Vec::from_iter(list.len().checked_sub(1));
        while let Some(block) = open.pop() {
            match list[block] {
                FlowBlock::Link(link) => path.links.push(link),
                FlowBlock::Task(task) => path.tasks.push(task),
                FlowBlock::Sequence(first, second)
                | FlowBlock::Loop { body: first, back: second, .. } => {
                    open.extend([second, first]);
                }
                FlowBlock::Parallel(first, second) | FlowBlock::Choice { first, second, .. } => {
                    open.push(if weights[second] > weights[first] { second } else { first });
                }
            }
        }
        path
    }

    /// The heaviest path that takes no loop back, with each task weighed by its repeats.
    fn through_graph(network: &Network, times: &IndexSlice<TaskIndex, [f64]>) -> Self {
        let repeats = repeats(network);
        let (_, order) = network.depth_first();
        // For each step that is done, the weight from there on and the link that the path takes.
        let mut onward: IndexVec<StepIndex, Option<(f64, Option<LinkIndex>)>> =
            index_vec![None; network.steps.len()];
        for &index in order.iter().rev().filter(|&&step| network.steps[step].source == SUBJECT) {
            let step = &network.steps[index];
            let best = |role: LinkRole| {
                let links =
                    step.outputs.iter().rev().filter(|&&link| network.links[link].role == role);
                let ways = links.filter_map(|&link| {
                    onward[network.links[link].to].map(|(weight, _)| (weight, Some(link)))
                });
                ways.max_by(|a, b| a.0.total_cmp(&b.0))
            };
            let own = match step.action {
                Action::Work(task) => times[task] * repeats[index],
                _ => best(LinkRole::Inward).map_or(0.0, |(weight, _)| weight),
            };
            let rest =
                if step.outputs.is_empty() { Some((0.0, None)) } else { best(LinkRole::Onward) };
            onward[index] = rest.map(|(rest, link)| (own + rest, link));
        }
        let mut open = vec![network.sources[SUBJECT].step];
        let mut path =
            Self { length: Seconds(onward[open[0]].map_or(0.0, |it| it.0)), ..Self::default() };
        while let Some(step) = open.pop() {
            // The entry is taken out, so that a process which is called twice is listed only once.
            let Some((_, Some(link))) = onward[step].take() else { continue };
            if let Action::Work(task) = network.steps[step].action {
                path.tasks.push(task);
            }
            path.links.push(link);
            let inward = network.steps[step]
                .outputs
                .iter()
                .filter(|&&link| network.links[link].role == LinkRole::Inward);
            open.extend([&link].into_iter().chain(inward).map(|&link| network.links[link].to));
        }
        path
    }
}

/// How often each step is passed by a case that enters its loop, and at least once.
fn repeats(network: &Network) -> IndexVec<StepIndex, f64> {
    let groups = network.components(std::iter::empty());
    let mut group_of: IndexVec<StepIndex, usize> = index_vec![0; network.steps.len()];
    for (index, group) in groups.iter().enumerate() {
        group.iter().for_each(|&step| group_of[step] = index);
    }
    let mut entries = vec![0.0; groups.len()];
    for (index, link) in network.links.iter_enumerated() {
        if group_of[link.from] != group_of[link.to] {
            entries[group_of[link.to]] += network.link_visits(index);
        }
    }
    let steps = network.steps.iter().zip(group_of);
    steps.map(|(step, group)| (step.visits / entries[group]).max(1.0)).collect()
}
