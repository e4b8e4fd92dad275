//! The sequences that a version allows, as a term: from its blocks if its parallel paths nest, and
//! else from the markings of its Petri net.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use slackline_base::index::{IndexSlice, IndexVec};
use slackline_simulation::network::{
    Action, BlockGraph, FlowBlock, Network, SUBJECT, StepIndex, TaskIndex,
};

use super::{
    automaton::{Automaton, Letter},
    concepts::Concepts,
    terms::{Operator, Term, Terms},
};
use crate::{
    model::{Kind, Workflow},
    soundness::{MarkedPlaces, WorkflowNet},
    versions::outline::VariantOutline,
};

const MAX_CONCEPTS: usize = 4000;
/// Terms are walked by recursion, which this keeps to a small part of any stack.
const MAX_DEPTH: usize = 250;
/// The parts or tokens that either way may copy. For a net that is some 100,000 firings.
const MAX_EFFORT: usize = 2_500_000;

/// What lies along each edge, keyed by the steps at its two ends.
type EdgeTerms = BTreeMap<[StepIndex; 2], Term>;

/// Fails with the reason why the sequences are not known.
pub fn term(
    outline: &VariantOutline,
    concepts: &Concepts,
    terms: &mut Terms,
) -> Result<Term, String> {
    let fault = || outline.error().map(ToString::to_string).unwrap_or_default();
    let network = outline.network().ok_or_else(fault)?;
    if concepts.len() > MAX_CONCEPTS {
        return Err("They are over the limit of 4,000 concepts.".to_owned());
    } else if outline.workflow.nodes.iter().any(|node| matches!(node.kind, Kind::Call(_))) {
        return Err("One calls a process of its own. Make that a definition.".to_owned());
    }
    let letters: IndexVec<TaskIndex, Option<Letter>> = (network.tasks.iter())
        .map(|task| concepts.letter(&task.name).filter(|_| !task.is_delay))
        .collect();
    let folded = BlockGraph::of(network).and_then(|graph| {
        let ends = [network.sources[SUBJECT].step, network.steps.next_idx()];
        untangle(fold(&graph, &letters, terms), ends, terms)
    });
    (folded.filter(|&term| terms.facts(term).depth <= MAX_DEPTH))
        .or_else(|| Some(terms.automaton(explore(&outline.workflow, network, &letters)?)))
        .ok_or_else(|| "One does not nest into blocks, and has too many states to list.".to_owned())
}

/// Lists the markings of its net. A marking is done if only the end has tokens.
fn explore(
    workflow: &Workflow,
    network: &Network,
    letters: &IndexSlice<TaskIndex, [Option<Letter>]>,
) -> Option<Automaton> {
    let net = WorkflowNet::of(workflow, network);
    let letter = |step: StepIndex| match network.steps[step].action {
        Action::Work(task) => letters[task],
        _ => None,
    };
    let mut markings: IndexSet<MarkedPlaces, RandomState> = [net.start()].into_iter().collect();
    let (mut edges, mut effort) = (Vec::new(), 0);
    while let Some(marking) = markings.get_index(edges.len()) {
        let next = net.successors(marking);
        effort += next.len() * (marking.len() + 16);
        if effort > MAX_EFFORT {
            return None;
        }
        let edge = |(step, marking): (Option<StepIndex>, _)| {
            (step.and_then(letter), markings.insert_full(marking).0)
        };
        edges.push(next.into_iter().map(edge).collect());
    }
    Some(Automaton::new(edges, (0..markings.len()).filter(|&it| net.is_done(&markings[it]))))
}

/// The term of each edge.
fn fold(
    BlockGraph { blocks, edges }: &BlockGraph,
    letters: &IndexSlice<TaskIndex, [Option<Letter>]>,
    terms: &mut Terms,
) -> EdgeTerms {
    // A run of blocks of one kind is gathered first, so that it becomes one term and not one for each.
    let mut runs: Vec<(Operator, Vec<Term>)> = Vec::with_capacity(blocks.len());
    for &block in blocks {
        let mut parts = |operator: Operator, block: usize| match &mut runs[block] {
            (own, parts) if *own == operator => std::mem::take(parts),
            (own, parts) => vec![terms.group(*own, parts)],
        };
        let mut join = |operator, first, second| {
            let mut all = parts(operator, first);
            all.extend(parts(operator, second));
            (operator, all)
        };
        let run = match block {
            FlowBlock::Link(_) => (Operator::Then, Vec::new()),
            FlowBlock::Task(task) => {
                (Operator::Then, Vec::from_iter(letters[task].map(|it| terms.concept(it))))
            }
            FlowBlock::Sequence(first, second) => join(Operator::Then, first, second),
            FlowBlock::Parallel(first, second) => join(Operator::Beside, first, second),
            FlowBlock::Choice { first, second, .. } => join(Operator::Either, first, second),
            FlowBlock::Loop { body, back, .. } => {
                let [body, back] = [body, back].map(|block| parts(Operator::Then, block));
                let round = terms.group(Operator::Then, &[&back[..], &body].concat());
                (Operator::Then, [body, vec![terms.group(Operator::Repeat, &[round])]].concat())
            }
        };
        runs.push(run);
    }
    edges.iter().map(|&(ends, block)| (ends, terms.group(runs[block].0, &runs[block].1))).collect()
}

/// Takes the steps between two ends away one by one, leaving an edge for each way through them.
fn untangle(mut edges: EdgeTerms, ends: [StepIndex; 2], terms: &mut Terms) -> Option<Term> {
    let steps: BTreeSet<StepIndex> =
        edges.keys().flatten().copied().filter(|it| !ends.contains(it)).collect();
    let most = terms.effort + MAX_EFFORT;
    for step in steps {
        let round = edges.remove(&[step, step]).unwrap_or(Terms::EMPTY);
        let again = terms.group(Operator::Repeat, &[round]);
        let [ins, outs] =
            [1, 0].map(|side| edges.extract_if(.., |it, _| it[side] == step).collect::<Vec<_>>());
        terms.effort += edges.len();
        for (&([from, _], before), &([_, to], after)) in
            ins.iter().flat_map(|a| outs.iter().map(move |b| (a, b)))
        {
            let way = terms.group(Operator::Then, &[before, again, after]);
            let known = edges.entry([from, to]).or_insert(Terms::NOTHING);
            *known = terms.group(Operator::Either, &[*known, way]);
            if terms.effort > most {
                return None;
            }
        }
    }
    edges.remove(&ends)
}
