//! Lists the reachable markings breadth first, so the first deadlock has a shortest witness.

mod cover;
mod liveness;
mod packing;
mod store;

use slackline_base::index::{IndexVec, index_vec};

use self::store::MarkingStore;
use super::{
    Behaviour, Count, FiringRules, PlaceIndex, Pump, StateSpaceSize, TokenBound, TransitionIndex,
    budget::{SearchBudget, Stopped},
};

/// How many ancestors may be compared with new markings at first. Each marking adds one more.
const FIRST_COMPARISONS: isize = 1_000_000;
/// How many markings of an unbounded net are searched for a deadlock.
const AFTER_PUMP: usize = 100_000;
/// How many markings are taken between reports.
const STRIDE: usize = 4096;

struct BreadthFirstSearch<'a> {
    rules: &'a FiringRules,
    budget: SearchBudget<'a>,
    store: MarkingStore,
    /// How many markings have had their successors added.
    taken: usize,
    edges: u64,
    deadlocks: u64,
    bounds: IndexVec<PlaceIndex, u32>,
    has_fired: IndexVec<TransitionIndex, bool>,
    /// How many more comparisons of markings with their ancestors are allowed.
    comparisons: isize,
    /// The bytes in use at the last report.
    reported: usize,
    /// Buffers for the current marking: the transitions that it enables, and one successor.
    enabled: Vec<TransitionIndex>,
    next: Vec<u64>,
}

pub(super) fn search(
    rules: &FiringRules,
    liveness: bool,
    budget: SearchBudget,
    found: &mut Behaviour,
) -> Result<(), Stopped> {
    let mut listing = BreadthFirstSearch::new(rules, budget);
    let mut outcome = Ok(());
    while outcome.is_ok() && listing.taken < listing.store.len() && found.pump.is_none() {
        outcome = listing.take(found);
    }
    found.listed = listing.store.len();
    outcome?;
    if found.pump.is_some() {
        listing.finish_unbounded(found);
        return Ok(());
    }
    let BreadthFirstSearch { store, edges, deadlocks, bounds, has_fired, .. } = listing;
    let [states, edges, deadlocks] = [store.len() as u64, edges, deadlocks].map(Count::Exact);
    found.size = Some(StateSpaceSize { states, edges, deadlocks });
    found.deadlock.get_or_insert(false);
    found.bounds = Some(bounds.into_iter().map(TokenBound::Finite).collect());
    found.can_fire = Some(has_fired);
    if liveness && found.is_live.is_none() {
        found.is_live = Some(liveness::live_transitions(&store, rules, budget)?);
    }
    Ok(())
}

impl<'a> BreadthFirstSearch<'a> {
    fn new(rules: &'a FiringRules, budget: SearchBudget<'a>) -> Self {
        budget.progress.begin(budget.bytes as u64);
        Self {
            rules,
            budget,
            store: MarkingStore::new(rules),
            taken: 0,
            edges: 0,
            deadlocks: 0,
            bounds: rules.start().to_vec(),
            has_fired: index_vec![false; rules.transitions().len()],
            comparisons: FIRST_COMPARISONS,
            reported: 0,
            enabled: Vec::new(),
            next: Vec::new(),
        }
    }

    /// Adds the successors of the next marking.
    fn take(&mut self, found: &mut Behaviour) -> Result<(), Stopped> {
        let from = self.taken;
        self.enabled.clear();
        self.enabled.extend(self.store.packing.enabled(self.store.marking(from)));
        self.budget.check(self.store.footprint(self.enabled.len()))?;
        if self.enabled.is_empty() {
            self.deadlocks += 1;
            if found.witness.is_none() {
                found.witness = Some(self.store.run_to(from));
                found.note_deadlock(self.rules);
            }
        }
        for index in 0..self.enabled.len() {
            let transition = self.enabled[index];
            self.fire(from, transition)?;
            if self.store.insert(&self.next, from) {
                self.note_bounds(transition);
                if found.pump.is_none() {
                    found.pump = self.pump();
                }
            }
        }
        self.edges += self.enabled.len() as u64;
        self.taken += 1;
        if self.taken.is_multiple_of(STRIDE) {
            let bytes = self.store.footprint(0).max(self.reported);
            self.budget.progress.advance((bytes - self.reported) as u64);
            self.reported = bytes;
        }
        Ok(())
    }

    fn fire(&mut self, from: usize, transition: TransitionIndex) -> Result<(), Stopped> {
        self.has_fired[transition] = true;
        loop {
            let (packing, marking) = (&self.store.packing, self.store.marking(from));
            marking.clone_into(&mut self.next);
            if packing.fire(transition, &mut self.next) {
                return Ok(());
            }
            let wider = packing.widened(self.rules, transition, marking).ok_or(Stopped)?;
            self.store.repack(wider, self.budget)?;
        }
    }

    fn note_bounds(&mut self, transition: TransitionIndex) {
        for effect in self.rules.effects(transition).iter().filter(|effect| effect.change > 0) {
            let bound = &mut self.bounds[effect.place];
            *bound = self.store.packing.tokens(&self.next, effect.place).max(*bound);
        }
    }

    /// The proof of unboundedness that ends in the newest marking, if there is one. The test walks
    /// all its ancestors, so a large net tests only some markings and finds the growth a little later.
    fn pump(&mut self) -> Option<Pump> {
        self.comparisons += 1;
        if self.comparisons < 0 {
            return None;
        }
        let (store, newest) = (&self.store, self.store.len() - 1);
        let mut run = None;
        for (back, older) in store.ancestry(newest).enumerate().skip(1) {
            self.comparisons -= 2;
            if store.packing.covers(store.marking(newest), store.marking(older)) {
                let run: &Vec<TransitionIndex> = run.get_or_insert_with(|| store.run_to(newest));
                self.comparisons -= run.len() as isize;
                let (lead, round) = run.split_at(run.len() - back);
                let tokens = |number, place| store.packing.tokens(store.marking(number), place);
                let grows = |&place: &PlaceIndex| tokens(newest, place) > tokens(older, place);
                let mut effects = round.iter().flat_map(|&it| self.rules.effects(it));
                // More tokens must not stop the round, by an inhibitor arc or a capacity.
                if !effects.any(|effect| effect.most.is_some() && grows(&effect.place)) {
                    let growing = self.bounds.indices().filter(grows).collect();
                    return Some(Pump { lead: lead.to_vec(), round: round.to_vec(), growing });
                }
            }
        }
        None
    }

    /// Spends a little more effort on an unbounded net, to find its bounds and any deadlock.
    fn finish_unbounded(mut self, found: &mut Behaviour) {
        cover::search(self.rules, self.budget.less(self.store.footprint(0)), found);
        let last = self.store.len() + AFTER_PUMP;
        while found.deadlock.is_none() && self.store.len() < last && self.take(found).is_ok() {}
        if !self.has_fired.contains(&false) {
            found.can_fire = Some(self.has_fired);
        }
    }
}
