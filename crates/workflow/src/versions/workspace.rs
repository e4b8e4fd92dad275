//! Lowers workflows that call definitions.
//!
//! Calls bind the drafts, so an edit changes the answer at once. Where variants compete, a short run
//! without queues measures how often each is chosen, and formulas use those odds. Simulation does
//! not: it asks the conditions at every call.

use std::{collections::VecDeque, sync::Arc};

use indexmap::IndexMap;
use slackline_base::{
    calendar::Calendar,
    items::{Id, Items, is_default},
    problem::{Element, Problem},
    progress::Progress,
    units::Share,
};
use slackline_simulation::{
    Arrivals, Pool,
    simulator::{Extent, Guided, Halt},
};

use super::{
    binder::{Binder, Binding, Observer},
    calls::Calls,
    catalog::Catalog,
    conditions,
    inline::{FlatWorkflow, HookAction},
    protocol::Policy,
    rules::BindingRules,
};
use crate::{
    lower::{self, Lowered},
    model::Workflow,
};

/// The steps of the run that measures the odds of variants, and the fewest cases in it.
const PILOT_STEPS: f64 = 5e5;
const PILOT_CASES: f64 = 20.0;

/// The parts of a project that an answer about a workflow rests on.
#[derive(Clone, Copy, Debug)]
pub struct Workspace<'a> {
    /// The workflows, with the drafts of variants among them.
    pub workflows: &'a Items<Workflow>,
    /// Who does the work.
    pub pools: &'a Items<Pool>,
    /// When the pools are on duty and cases arrive.
    pub calendars: &'a Items<Calendar>,
}

/// A flattened workflow with its rules, and what is wrong among its conditions.
pub(super) struct BoundWorkflow {
    pub flat: FlatWorkflow,
    pub rules: Arc<BindingRules>,
    pub problems: Vec<Problem>,
}

/// For each hook, how often each of its ways was taken.
struct Odds(Vec<Vec<f64>>);

impl Observer for Odds {
    type Notes = ();

    fn bound(&mut self, _: &BindingRules, (): &mut (), binding: &Binding) {
        self.0[binding.hook][binding.offer.way] += 1.0;
    }
}

impl BoundWorkflow {
    pub fn new(
        root: &Workflow,
        catalog: Catalog,
        focus: &Id,
        protected: Share,
    ) -> Result<Self, Problem> {
        let flat = FlatWorkflow::of(root, &catalog, focus)?;
        let problems = conditions::problems(&flat, &catalog);
        Ok(Self { rules: BindingRules::new(&flat, catalog, protected), flat, problems })
    }
}

/// Fails at a call that is dangling or recursive, on its node if that is in the workflow `focus`.
pub(super) fn check_calls<'a>(
    calls: &Calls<'a>,
    root: &'a Workflow,
    focus: &Id,
) -> Result<(), Problem> {
    calls.check(vec![root]).map_err(|error| {
        let node = (error.workflow == *focus).then(|| Element::Node(error.node.clone()));
        Problem::error(node.unwrap_or(Element::Workflow), error.to_string())
    })
}

impl<'a> Workspace<'a> {
    /// A shortest chain of workflows whose calls lead to a variant, from one that is no variant.
    pub fn callers_of(self, workflow: &Workflow) -> Vec<&'a Workflow> {
        // By definition, the workflow that calls it first.
        let mut callers: IndexMap<&Id, &Workflow> = IndexMap::new();
        let calls = Calls::among(self.workflows.iter());
        let mut open: VecDeque<_> =
            self.workflows.iter().filter(|it| it.variant.is_none()).collect();
        while let Some(caller) = open.pop_front() {
            for (_, definition) in caller.calls() {
                callers.entry(definition).or_insert_with(|| {
                    open.extend(calls.variants(definition));
                    caller
                });
            }
        }
        let caller = |of: &Workflow| callers.get(of.definition()?).copied();
        let mut chain: Vec<_> = std::iter::successors(caller(workflow), |it| caller(it)).collect();
        chain.reverse();
        chain
    }

    /// The workflow whose cases come to this one: itself, unless it has no arrivals and is called.
    pub fn root_of(self, workflow: &'a Workflow) -> &'a Workflow {
        let root = self.callers_of(workflow).first().copied();
        root.filter(|_| is_default(&workflow.arrivals)).unwrap_or(workflow)
    }

    /// Checks a workflow and makes it ready for the engines. The answer about a variant is that of
    /// its root, with steps and problems placed on the variant's own drawing.
    pub fn lower(self, subject: &Workflow) -> Lowered {
        let is_plain = |it: &Workflow| it.variant.is_none() && it.calls().next().is_none();
        if is_plain(subject) && self.workflows.iter().all(is_plain) {
            return lower::lower(subject, self.workflows, self.pools, self.calendars);
        }
        let mut workflows = self.workflows.clone();
        workflows.put(subject.clone());
        let workspace = Workspace { workflows: &workflows, ..self };
        let mut root = workspace.root_of(subject).clone();
        root.deadline = subject.deadline.or(root.deadline);
        if root.variant.is_some() && is_default(&root.arrivals) {
            root.arrivals = Arrivals { placeholder: true, ..Workflow::new("").arrivals };
        }
        match workspace.bind_drafts(&root, &subject.id) {
            Ok(bound) => {
                let mut lowered =
                    workspace.lower_bound(&bound, !bound.rules.catalog.leaves_no_choice());
                // Only now do they name the elements of the subject, as its checked ones do.
                lowered.set_doubts(lowered.doubts.clone(), subject);
                lowered
            }
            Err(problem) => Lowered { network: None, problems: vec![problem], doubts: Vec::new() },
        }
    }

    /// Lowers a flattened workflow among the others, whose variants go by their odds.
    pub(super) fn lower_bound(self, bound: &BoundWorkflow, is_guided: bool) -> Lowered {
        let BoundWorkflow { flat, rules, problems } = bound;
        let others =
            self.workflows.iter().filter(|it| it.variant.is_none() && it.id != flat.workflow.id);
        let others = others.map(|other| match self.bind_drafts(other, &other.id) {
            Ok(bound) => bound.flat.workflow,
            Err(_) => other.clone(),
        });
        let mut lowered =
            lower::lower(&flat.workflow, &others.collect(), self.pools, self.calendars);
        if let Some(network) = lowered.network.as_mut().filter(|_| is_guided) {
            flat.mark(network);
            network.steering = Some(Arc::clone(rules) as _);
        }
        flat.relocate(&mut lowered);
        lowered.problems.extend(problems.iter().cloned());
        lowered.problems.sort_by_key(|problem| problem.severity);
        lowered.network.take_if(|_| problems.iter().any(Problem::is_error));
        lowered
    }

    fn bind_drafts(self, root: &Workflow, focus: &Id) -> Result<BoundWorkflow, Problem> {
        let calls = Calls::among(self.workflows.iter());
        check_calls(&calls, root, focus)?;
        let drafts: IndexMap<&Id, &Workflow> =
            self.workflows.iter().map(|it| (&it.id, it)).collect();
        let catalog = Catalog::new(calls.reached_from(root), drafts, &[], |_| None);
        let mut bound = BoundWorkflow::new(root, catalog, focus, Share(0.0))?;
        let is_sound = !bound.problems.iter().any(Problem::is_error);
        if is_sound && !bound.rules.catalog.leaves_no_choice() {
            self.measure_odds(&mut bound);
        }
        Ok(bound)
    }

    fn measure_odds(self, BoundWorkflow { flat, rules, problems }: &mut BoundWorkflow) {
        let alone = lower::lower(&flat.workflow, &Items::default(), self.pools, self.calendars);
        let Some(mut network) = alone.network else { return };
        flat.mark(&mut network);
        for task in &mut network.tasks {
            (task.pool, task.others, task.priority) = (None, Vec::new(), 0);
        }
        // A way that the pilot misses is still one that a case may take.
        let ways = |action: &HookAction| match *action {
            HookAction::Bind(definition) => vec![1e-3; rules.catalog.bodies_of(definition).count()],
            HookAction::Set(_) => Vec::new(),
        };
        let odds = Odds(flat.hooks.iter().map(|hook| ways(&hook.action)).collect());
        let cases = Extent::Cases((PILOT_STEPS / network.steps_per_case()).max(PILOT_CASES) as u32);
        let binder = |run| Binder::new(Arc::clone(rules), Policy::Semantic, run, odds);
        match Guided::new(&network).run(cases, [0, 0], binder, &Progress::default()) {
            Ok((Binder { observer: Odds(odds), .. }, _)) => {
                odds.iter().enumerate().for_each(|(hook, weights)| flat.weigh(hook, weights));
            }
            Err(Halt::Impossible(problem))
                if flat.hooks.iter().any(|it| it.element == problem.element) =>
            {
                problems.push(problem);
            }
            // Any other cause is reported when the workflow is simulated.
            Err(_) => {}
        }
    }
}
