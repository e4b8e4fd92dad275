//! The shortest schedule that never exceeds a capacity, and how far from the best it can be.
//!
//! A schedule is a list of jobs, placed one by one as early as each fits (`placer`). Lists are bred
//! from one another (`evolve`) until the best meets the lower bound (`bound`) or the effort is
//! spent. A small pipeline is also searched in full (`exact`), which proves its optimum.
//!
//! Within this module a job is a plain number, which keeps the innermost loops compact.

mod bound;
mod budget;
mod evolve;
mod exact;
mod instance;
mod placer;

use std::{cell::LazyCell, time::Duration};

use slackline_base::{
    progress::Progress,
    random::Key,
    units::{Seconds, Share},
};

use self::{
    bound::Bounds,
    budget::ScheduleBudget,
    instance::{TickInstance, Ticks, TimeOrder},
    placer::Solution,
};
use super::{JobIndex, JobSpan, JobTimetable, PipelinePlan, first_come_first_served};

/// How hard to search. The search uses the threads of the current rayon pool.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScheduleEffort {
    /// How long to search at most.
    pub time_limit: Duration,
    /// How many jobs to place at most, over all trials. A search that this ends, and not the time,
    /// finds the same finish on any machine.
    pub placements: Option<u64>,
    /// Fixes the random choices.
    pub seed: u64,
}

impl ScheduleEffort {
    /// As much as this time allows.
    pub fn lasting(time_limit: Duration) -> Self {
        Self { time_limit, placements: None, seed: 1 }
    }

    /// This many placements, of which a core does about 20 million a second.
    pub fn placing(placements: u64) -> Self {
        Self { placements: Some(placements), ..Self::lasting(Duration::MAX) }
    }

    /// About a second's worth at most, with a result that repeats. For reports and comparisons.
    pub fn steady(plan: &PipelinePlan) -> Self {
        Self::placing((100_000 * plan.len() as u64).min(12_000_000))
    }
}

impl Default for ScheduleEffort {
    fn default() -> Self {
        Self::lasting(Duration::from_secs(1))
    }
}

/// The best schedule found, for mean durations.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schedule {
    /// When each job runs.
    pub timetable: JobTimetable,
    /// No schedule ends before this.
    pub lower_bound: Seconds,
}

impl Schedule {
    /// When the last job ends.
    pub fn finish(&self) -> Seconds {
        self.timetable.finish()
    }

    /// Whether it is proved that no schedule is shorter.
    pub fn is_optimal(&self) -> bool {
        self.finish() <= self.lower_bound
    }

    /// The largest part of its length that a better schedule could save.
    pub fn gap(&self) -> Share {
        Share(if self.is_optimal() { 0.0 } else { 1.0 - self.lower_bound.0 / self.finish().0 })
    }
}

/// Searches until the effort is spent, the schedule is proved the shortest, or `progress` is
/// cancelled, and returns the best so far. `improved` hears of better ones along the way.
/// The result is never longer than [`first_come_first_served`].
pub fn schedule(
    plan: &PipelinePlan,
    effort: &ScheduleEffort,
    progress: &Progress,
    improved: impl FnMut(Schedule),
) -> Schedule {
    let unplanned = || first_come_first_served(plan).order(plan);
    search(plan, ScheduleBudget::new(effort, progress).reporting(), unplanned, None, improved)
}

/// The same as [`schedule`], together with the [`first_come_first_served`] that it has to beat.
pub(crate) fn schedule_and_compare(
    plan: &PipelinePlan,
    effort: &ScheduleEffort,
    progress: &Progress,
    improved: impl FnMut(Schedule),
) -> (Schedule, JobTimetable) {
    let unplanned = LazyCell::new(|| first_come_first_served(plan));
    let budget = ScheduleBudget::new(effort, progress).reporting();
    (search(plan, budget, || unplanned.order(plan), None, improved), unplanned.clone())
}

/// Schedules a changed plan, starting from an order that suited the old one. With a `goal`, it
/// stops once it knows whether that can be met. It leaves the count of `progress` alone.
pub(super) fn reschedule(
    plan: &PipelinePlan,
    order: Vec<JobIndex>,
    goal: Option<Seconds>,
    effort: &ScheduleEffort,
    progress: &Progress,
) -> Schedule {
    search(plan, ScheduleBudget::new(effort, progress), || order, goal, drop)
}

/// The best so far, and what is known about the best possible.
struct ScheduleSearch<'a> {
    instance: &'a TickInstance,
    best: Solution,
    bound: Ticks,
    goal: Option<Ticks>,
    improved: &'a mut dyn FnMut(Schedule),
}

impl ScheduleSearch<'_> {
    fn is_settled(&self) -> bool {
        let length = self.best.length;
        length <= self.bound || self.goal.is_some_and(|goal| length <= goal || self.bound > goal)
    }

    /// Keeps a solution that was placed forwards, if it is better.
    fn offer(&mut self, solution: &Solution) {
        if solution.length < self.best.length {
            self.best.clone_from(solution);
            self.report();
        }
    }

    fn report(&mut self) {
        let schedule = self.schedule();
        (self.improved)(schedule);
    }

    fn schedule(&self) -> Schedule {
        let seconds = |ticks| self.instance.seconds(ticks);
        let spans = (self.best.ends.iter().zip(&self.instance.durations))
            .map(|(&end, &duration)| JobSpan { start: seconds(end - duration), end: seconds(end) });
        let lower_bound = Seconds(seconds(self.bound.min(self.best.length)));
        Schedule { timetable: JobTimetable { spans: spans.collect() }, lower_bound }
    }
}

fn search(
    plan: &PipelinePlan,
    budget: ScheduleBudget,
    hint: impl FnOnce() -> Vec<JobIndex>,
    goal: Option<Seconds>,
    mut improved: impl FnMut(Schedule),
) -> Schedule {
    let instance = &TickInstance::new(plan);
    let bounds = Bounds::new(instance);
    let mut placer = placer::new(instance);
    let mut search = ScheduleSearch {
        instance,
        best: placer.place(TimeOrder::Forward, &bounds.most_urgent_first(instance)),
        bound: bounds.length,
        goal: goal.map(|goal| instance.ticks_within(goal.0)),
        improved: &mut improved,
    };
    search.report();
    if !search.is_settled() {
        let list: Vec<u32> = hint().into_iter().map(|job| job.index() as u32).collect();
        search.offer(&placer.place(TimeOrder::Forward, &list));
    }

    // A short round comes first, so that a good schedule shows at once and the full search has
    // one to beat. Each further round starts afresh, and takes longer to narrow.
    let key = Key::new(budget.seed());
    for round in 0.. {
        if search.is_settled() || budget.is_spent() {
            break;
        }
        evolve::run(&mut search, &bounds, &budget.round(round), key.part(round.into()));
        if !search.is_settled()
            && let Some(share) = exact::share_of_effort(instance)
        {
            let (lists, proved) =
                exact::run(instance, &bounds, search.best.length, &budget.after(round, share));
            for list in lists {
                search.offer(&placer.place(TimeOrder::Forward, &list));
            }
            if proved {
                search.bound = search.best.length;
            }
        }
    }
    search.schedule()
}
