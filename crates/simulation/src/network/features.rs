//! Which features a network uses. They decide which engine runs it, and whether formulas hold.
//!
//! Each part of a network is destructured here in full, so that a new field does not compile until
//! someone has decided what it means for the engines.

use slackline_base::random::Distribution;

use super::{
    Action, Boundary, CaseOutcome, End, Link, LinkRole, Network, SUBJECT, Source, Step, Task,
};

/// What a network has beyond plain queues with fixed times.
#[derive(Default)]
struct Features {
    endless_loop: bool,
    arrivals_by_the_clock: bool,
    pools_with_hours: bool,
    /// The way of a token can depend on other tokens, or on time.
    intricate_flow: bool,
    priorities_or_choice_of_pools: bool,
    ends_other_than_done: bool,
    failing_cases: bool,
    chance: bool,
}

impl Features {
    fn of(network: &Network) -> Self {
        #[rustfmt::skip]
        let Network {
            sources, steps, links, tasks, calendars, ends, pools: _, pool_calendars: _, deadline: _,
            target: _, doubts: _, accepts_unsettled_runs: _, steering: _, origin: _,
        } = network;
        let is_random = |time: &Distribution| time.bounds().0 != time.bounds().1;
        let mut has = Self { pools_with_hours: !calendars.is_empty(), ..Self::default() };
        for Source { every, opening, pace, rounds, rate: _, step: _, blocks: _ } in sources {
            has.endless_loop |= rounds.is_some();
            has.arrivals_by_the_clock |= opening.is_some() || pace.is_some();
            has.chance |= is_random(every);
        }
        for step in steps {
            #[rustfmt::skip]
            let Step {
                action, source, follows_cut, node: _, title: _, key: _, inputs: _, outputs: _,
                visits: _, junction: _, end: _, default_link: _, catchers: _, begins_process: _,
            } = step;
            has.intricate_flow |= !action.is_local();
            has.failing_cases |= *source == SUBJECT && *follows_cut;
        }
        for Link { from, role, to: _, probability: _, flow: _ } in links {
            has.intricate_flow |= *role != LinkRole::Onward;
            has.chance |= match role {
                LinkRole::Boundary(boundary) => {
                    let Boundary { probability, after, on: _, interrupts: _ } = &**boundary;
                    probability.0 != 1.0 || after.iter().any(is_random)
                }
                LinkRole::Onward | LinkRole::Inward => {
                    matches!(steps[*from].action, Action::Choose | Action::Pick)
                }
            };
        }
        for Task { time, others, priority, name: _, step: _, pool: _, is_delay: _ } in tasks {
            has.priorities_or_choice_of_pools |= *priority != 0 || !others.is_empty();
            has.chance |= is_random(time) || others.iter().any(|(_, time)| is_random(time));
        }
        for End { given, name: _, step: _, is_outermost: _ } in ends {
            has.ends_other_than_done |= given.is_some_and(|it| it != CaseOutcome::Done);
            has.failing_cases |= *given == Some(CaseOutcome::Failed);
        }
        has
    }
}

impl Action {
    /// Whether it needs to see no other token of a case than those that come to it.
    fn is_local(self) -> bool {
        use Action::*;
        match self {
            Arrive | Work(_) | Choose | Fork | Merge | Join | End => true,
            Pick | Gather | Race | Enter | Terminate | Raise { .. } => false,
        }
    }
}

impl Network {
    /// Whether the time of day matters.
    pub(crate) fn follows_clock(&self) -> bool {
        let has = Features::of(self);
        has.pools_with_hours || has.arrivals_by_the_clock
    }

    /// Whether the way of a token can depend on other tokens, or on time.
    pub fn has_intricate_flow(&self) -> bool {
        Features::of(self).intricate_flow
    }

    /// Whether each job's start is known when it arrives, and its way depends on it alone.
    pub(crate) fn is_first_come_first_served(&self) -> bool {
        let has = Features::of(self);
        !(has.pools_with_hours || has.priorities_or_choice_of_pools || has.intricate_flow)
    }

    /// Whether any case of the workflow in question can end as failed.
    pub fn can_fail(&self) -> bool {
        Features::of(self).failing_cases
    }

    /// Whether nothing in it is left to chance, so that every run is the same.
    pub(crate) fn is_deterministic(&self) -> bool {
        !Features::of(self).chance
    }

    /// What makes queueing formulas misleading here, if anything.
    pub fn beyond_formulas(&self) -> Option<&'static str> {
        let has = Features::of(self);
        let causes = [
            (has.endless_loop, "an endless loop"),
            (has.pools_with_hours || has.arrivals_by_the_clock, "working hours"),
            (has.intricate_flow, "events or scopes"),
            (has.ends_other_than_done, "cases that fail or are ignored"),
            (has.priorities_or_choice_of_pools, "priorities or a choice of pools"),
        ];
        causes.into_iter().find(|(applies, _)| *applies).map(|(_, cause)| cause)
    }
}
