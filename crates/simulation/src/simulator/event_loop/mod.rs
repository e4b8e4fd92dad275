//! A stage in which tokens come back or compete: a loop, or the steps tied by a shared pool.
//!
//! First come, first served means that a job's start is known the moment it arrives. So a token
//! books its server at once, and the only event is the end of its work.

mod compile;
mod servers;

use std::hint::select_unpredictable;

use self::servers::Servers;
use super::{
    agenda::{Agenda, Timed},
    cases::{Cases, Exit},
    stage::{Stage, Streams},
    steps::{Chooser, Coin, Join, TaskWork},
    token::Token,
};
use crate::network::{Junction, LinkIndex, SUBJECT, SourceIndex, StepIndex};

/// A step, with its links resolved to the instructions they lead to. Merges need none.
// A tag of its own is quicker to dispatch on than one hidden in a field.
#[repr(u8)]
enum Instruction {
    /// Work and the switch that follows it. If none follows, both sides of `then` lead the same way.
    Work {
        work: TaskWork,
        /// The position of its pool among those of the stage.
        pool: Option<usize>,
        then: CoinSwitch,
    },
    Switch(CoinSwitch),
    Choose {
        chooser: Chooser,
        in_loop: bool,
        next: Vec<usize>,
    },
    Turn {
        junction: Junction,
        source: SourceIndex,
        in_loop: bool,
        next: Vec<usize>,
    },
    /// Each branch has its link and its instruction.
    Fork {
        source: SourceIndex,
        overlaps: bool,
        branches: Vec<(LinkIndex, usize)>,
    },
    Join {
        source: SourceIndex,
        join: usize,
        first: bool,
        next: usize,
    },
    End {
        source: SourceIndex,
        exit: Exit,
    },
    Leave {
        output: usize,
    },
}

/// A choice between two instructions, made without a branch.
#[derive(Clone, Copy)]
struct CoinSwitch {
    coin: Coin,
    in_loop: bool,
    next: [usize; 2],
}

impl CoinSwitch {
    fn to(next: usize) -> Self {
        Self { coin: Coin::default(), in_loop: false, next: [next; 2] }
    }

    #[inline(always)]
    fn pass(&self, token: &mut Token) -> usize {
        let side = self.coin.toss(*token);
        token.visit = token.visit.wrapping_add(u32::from(self.in_loop));
        select_unpredictable(side, self.next[1], self.next[0])
    }
}

/// A token on its way to an instruction.
#[derive(Clone, Copy, Default)]
struct RoutedToken {
    token: Token,
    next: usize,
}

impl Timed for RoutedToken {
    #[inline]
    fn time(&self) -> f64 {
        self.token.time
    }
}

pub struct EventLoop {
    /// The links into the stage, with their instructions.
    inputs: Vec<(LinkIndex, usize)>,
    output_links: Vec<LinkIndex>,
    arriving: Vec<RoutedToken>,
    agenda: Agenda<RoutedToken>,
    router: TokenRouter,
}

/// Moves tokens through instructions, up to their next piece of work.
#[derive(Default)]
struct TokenRouter {
    instructions: Vec<Instruction>,
    pools: Vec<Servers>,
    /// Each with its step, if that is part of the workflow in question.
    joins: Vec<(Join, Option<StepIndex>)>,
    outputs: Vec<Vec<Token>>,
    /// Tokens that a fork made and that have not moved yet.
    forked: Vec<RoutedToken>,
}

impl TokenRouter {
    /// Returns the event at which the token moves on, unless it ended, left or waits at a join.
    #[inline(always)]
    fn walk(
        &mut self,
        RoutedToken { mut token, next: mut at }: RoutedToken,
        cases: &mut Cases,
    ) -> Option<RoutedToken> {
        loop {
            // Tested first and alone: most tokens go from work to work.
            if let Instruction::Work { work, pool, then } = &self.instructions[at] {
                let (counted, tally) =
                    (&cases.counted[work.source], &mut cases.tally.assignments[work.assignment]);
                let length = work.length(token);
                let mut serve = |free| tally.serve(token, length, free, counted);
                let end = match pool {
                    Some(pool) => self.pools[*pool].book(serve),
                    None => serve(0.0),
                };
                let mut next = then.pass(&mut token);
                while let Instruction::Switch(switch) = &self.instructions[next] {
                    next = switch.pass(&mut token);
                }
                return Some(RoutedToken { token: Token { time: end, ..token }, next });
            }
            at = match &self.instructions[at] {
                Instruction::Work { .. } => at,
                Instruction::Switch(switch) => switch.pass(&mut token),
                Instruction::Choose { chooser, in_loop, next } => {
                    let branch = chooser.pick(token);
                    token.visit = token.visit.wrapping_add(u32::from(*in_loop));
                    next[branch]
                }
                Instruction::Turn { junction, source, in_loop, next } => {
                    let branch = cases.turn(*junction, *source, token);
                    token.visit = token.visit.wrapping_add(u32::from(*in_loop));
                    next[branch]
                }
                Instruction::Fork { source, overlaps, branches } => {
                    if cases.follows_paths(*source) {
                        cases.fork(token.case, branches.len());
                    }
                    let on =
                        |link: LinkIndex| if *overlaps { token.on_branch(link) } else { token };
                    let (&(link, first), others) = branches.split_first()?;
                    let copy = |&(link, next): &_| RoutedToken { token: on(link), next };
                    self.forked.extend(others.iter().rev().map(copy));
                    token = on(link);
                    first
                }
                Instruction::Join { source, join, first, next } => {
                    let paired = self.joins[*join].0.arrive(&mut token, *first);
                    if cases.follows_paths(*source) {
                        cases.join(token.case, paired);
                    }
                    paired.then_some(*next)?
                }
                Instruction::End { source, exit } => {
                    if *source == SUBJECT {
                        cases.reach(token, *exit);
                    }
                    return None;
                }
                Instruction::Leave { output } => {
                    self.outputs[*output].push(token);
                    return None;
                }
            };
        }
    }
}

impl Stage for EventLoop {
    fn advance(&mut self, horizon: f64, streams: &mut Streams, cases: &mut Cases) {
        let Self { arriving, agenda, router, .. } = self;
        arriving.clear();
        for &(link, next) in &self.inputs {
            let batch = streams.take(link);
            arriving.extend(batch.iter().map(|&token| RoutedToken { token, next }));
            streams.recycle(batch);
        }
        if self.inputs.len() > 1 {
            arriving.sort_by_key(|event| event.token.time.to_bits());
        }
        router.outputs.resize_with(self.output_links.len(), || streams.fresh());

        for arrival in arriving.iter().map(Some).chain([None]) {
            let until = arrival.map_or(horizon, Timed::time);
            while let Some(due) = agenda.first().filter(|event| event.time() < until) {
                match router.walk(due, cases) {
                    Some(event) => agenda.replace_first(event),
                    None => agenda.remove_first(),
                }
                if let Some(sibling) = router.forked.pop() {
                    launch(sibling, router, agenda, cases);
                }
            }
            if let Some(&arrival) = arrival {
                launch(arrival, router, agenda, cases);
            }
        }
        for (&link, batch) in self.output_links.iter().zip(router.outputs.drain(..)) {
            streams.put(link, batch);
        }
    }

    fn footprint(&self) -> usize {
        self.agenda.footprint() + self.router.joins.iter().map(|it| it.0.footprint()).sum::<usize>()
    }

    fn holding(&mut self, case: u32) -> Option<StepIndex> {
        self.router.joins.iter_mut().find_map(|(join, step)| step.filter(|_| join.holds(case)))
    }
}

/// Sets off a token that is not on the agenda, and all that forks have made.
#[inline]
fn launch(
    first: RoutedToken,
    router: &mut TokenRouter,
    agenda: &mut Agenda<RoutedToken>,
    cases: &mut Cases,
) {
    let mut moving = Some(first);
    while let Some(event) = moving {
        if let Some(event) = router.walk(event, cases) {
            agenda.push(event);
        }
        moving = router.forked.pop();
    }
}
