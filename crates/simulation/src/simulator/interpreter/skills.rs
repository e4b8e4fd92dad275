//! Who can do what, laid out so that the longest idle server and the most urgent job are quick to find.

use std::{collections::VecDeque, marker::PhantomData};

use slackline_base::index::{Idx, IndexSlice, IndexVec, index_vec};

use crate::network::{Assignment, AssignmentIndex, CalendarIndex, Network, PoolIndex, TaskIndex};

/// The turn of a pool with no idle server, and the urgency of a task with no waiting job.
pub const NEVER: u64 = u64::MAX;
/// The low bits of a turn or an urgency, which are left free to say whose it is.
pub const INDEX_BITS: u32 = 20;
/// Up to this many pools are quicker to look through than to keep in line.
const FEW: usize = 12;

/// The pools that can do one task, or the tasks that one pool can do, each with its assignment.
#[derive(Clone, Default)]
pub struct Partners<I> {
    indices: Vec<u32>,
    assignments: Vec<u32>,
    kind: PhantomData<I>,
}

impl<I: Idx> Partners<I> {
    fn push(&mut self, index: I, assignment: AssignmentIndex) {
        self.indices.push(index.index() as u32);
        self.assignments.push(assignment.index() as u32);
    }

    /// The key at a place, with that place in its low bits.
    #[inline]
    fn key(&self, keys: &IndexSlice<I, [u64]>, place: usize) -> u64 {
        keys[self.indices[place] as usize] | place as u64
    }

    #[inline(always)]
    pub fn least(&self, keys: &IndexSlice<I, [u64]>) -> u64 {
        // A `fold` here is not inlined.
        let mut least = NEVER;
        for place in 0..self.indices.len() {
            least = least.min(self.key(keys, place));
        }
        least
    }

    /// The index and assignment that a [`key`](Self::key) stands for.
    #[inline]
    pub fn of(&self, key: u64) -> Option<(I, AssignmentIndex)> {
        let place = (key != NEVER).then_some(place(key))?;
        Some((
            I::from_usize(self.indices[place] as usize),
            (self.assignments[place] as usize).into(),
        ))
    }
}

fn place(key: u64) -> usize {
    key as usize % (1 << INDEX_BITS)
}

/// The pools of one task that keep the same hours.
pub struct Candidates {
    pub calendar: Option<CalendarIndex>,
    pub pools: Partners<PoolIndex>,
    /// The index of their line, if they are too many to look through.
    pub line: Option<usize>,
}

/// The idle servers of some candidates, longest first, as keys. Those that have since taken
/// other work are dropped when they come to the front, or when room runs out.
pub struct IdleLine(VecDeque<u64>);

impl IdleLine {
    /// The line of some pools whose servers have not worked yet.
    pub fn of(pools: &Partners<PoolIndex>) -> Self {
        Self((0..pools.indices.len() as u64).collect())
    }

    #[inline]
    pub fn first(
        &mut self,
        pools: &Partners<PoolIndex>,
        turns: &IndexSlice<PoolIndex, [u64]>,
    ) -> u64 {
        while self.0.pop_front_if(|&mut key| key < pools.key(turns, place(key))).is_some() {}
        self.0.front().copied().unwrap_or(NEVER)
    }

    #[inline]
    pub fn join(
        &mut self,
        key: u64,
        pools: &Partners<PoolIndex>,
        turns: &IndexSlice<PoolIndex, [u64]>,
    ) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|&key| key >= pools.key(turns, place(key)));
            self.0.reserve(self.0.len());
        }
        self.0.push_back(key);
    }
}

/// Who can do what. All replications share it.
#[derive(Default)]
pub struct SkillTable {
    pub candidates: IndexVec<TaskIndex, Vec<Candidates>>,
    /// By task, the high bits of its jobs' urgency: the lower, the higher its priority.
    pub ranks: IndexVec<TaskIndex, u64>,
    pub tasks: IndexVec<PoolIndex, Partners<TaskIndex>>,
    /// By calendar, the tasks that its pools can do.
    pub on_shift: IndexVec<CalendarIndex, Partners<TaskIndex>>,
    /// The pools of each line.
    pub lines: Vec<Partners<PoolIndex>>,
    /// The lines that each pool is in, each with the pool's place there.
    pub lines_of: IndexVec<PoolIndex, Vec<(usize, u64)>>,
}

impl SkillTable {
    pub fn new(network: &Network) -> Self {
        let mut priorities: Vec<i32> = network.tasks.iter().map(|task| task.priority).collect();
        priorities.sort_unstable_by_key(|&priority| std::cmp::Reverse(priority));
        priorities.dedup();
        let shift = (priorities.len() as u64).leading_zeros();
        let rank = |priority| (priorities.partition_point(|&it| it > priority) as u64) << shift;
        let mut skills = Self {
            candidates: network.tasks.iter().map(|_| Vec::new()).collect(),
            ranks: network.tasks.iter().map(|task| rank(task.priority)).collect(),
            tasks: index_vec![Partners::default(); network.pools.len()],
            on_shift: index_vec![Partners::default(); network.calendars.len()],
            lines: Vec::new(),
            lines_of: index_vec![Vec::new(); network.pools.len()],
        };
        for (index, Assignment { task, pool, .. }) in network.assignments().enumerate() {
            let (assignment, Some(pool)) = (AssignmentIndex::new(index), pool) else { continue };
            let (calendar, groups) = (network.pool_calendars[pool], &mut skills.candidates[task]);
            let group = groups.iter().position(|it| it.calendar == calendar).unwrap_or_else(|| {
                if let Some(calendar) = calendar {
                    skills.on_shift[calendar].push(task, assignment);
                }
                groups.push(Candidates { calendar, pools: Partners::default(), line: None });
                groups.len() - 1
            });
            groups[group].pools.push(pool, assignment);
            skills.tasks[pool].push(task, assignment);
        }
        let groups = skills.candidates.iter_mut().flatten();
        for group in groups.filter(|it| it.pools.indices.len() > FEW) {
            let line = *group.line.insert(skills.lines.len());
            skills.lines.push(group.pools.clone());
            for (&pool, place) in group.pools.indices.iter().zip(0..) {
                skills.lines_of[pool as usize].push((line, place));
            }
        }
        skills
    }
}
