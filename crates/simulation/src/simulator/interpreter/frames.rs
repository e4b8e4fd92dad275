//! The cases, sub-processes and jobs under way, as trees.

use std::ops::{Index, IndexMut};

use crate::{
    network::{AssignmentIndex, CaseOutcome, LinkIndex, PoolIndex, StepIndex},
    simulator::token::Token,
};

/// Names a frame. It stops being live when the frame closes, though its slot is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FrameId {
    slot: u32,
    generation: u32,
}

#[derive(Default)]
pub struct CaseFrame {
    generation: u32,
    pub parent: Option<FrameId>,
    /// The step that it is at: an arrival, an entry to a scope, or work.
    pub step: StepIndex,
    /// The token as it got there.
    pub token: Token,
    pub children: Vec<FrameId>,
    /// Tokens that wait at joins within it: the link that each came by, and its visit.
    pub parked: Vec<(LinkIndex, u32)>,
    pub started: Option<Started>,
    /// Whether the token that will leave it has done no work since a timer or an error cut some off.
    pub was_cut_off: bool,
    /// The joins within it at which such a token waits.
    pub cut_off_at: Vec<StepIndex>,
    /// For a whole case, what the ends that it has reached so far make of it.
    pub outcome: Option<CaseOutcome>,
}

/// One server of a pool. The pool's index is kept small, because every frame has room for one.
#[derive(Clone, Copy, Debug)]
pub struct PoolServer {
    pub pool: u32,
    pub number: u32,
}

impl PoolServer {
    #[inline]
    pub fn pool(self) -> PoolIndex {
        PoolIndex::new(self.pool as usize)
    }
}

/// A job that has begun.
#[derive(Clone, Copy)]
pub struct Started {
    pub time: f64,
    pub assignment: AssignmentIndex,
    pub server: Option<PoolServer>,
    pub work: f64,
    /// The part of its wait that was in working hours.
    pub queued: f64,
}

#[derive(Default)]
pub struct Frames {
    slots: Vec<CaseFrame>,
    vacant: Vec<u32>,
    /// Servers whose jobs have closed, and that have not been offered other work yet.
    pub freed_servers: Vec<PoolServer>,
}

impl Frames {
    #[inline]
    pub fn open(&mut self, parent: Option<FrameId>, step: StepIndex, token: Token) -> FrameId {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(CaseFrame::default());
            self.slots.len() as u32 - 1
        });
        let frame = &mut self.slots[slot as usize];
        (frame.parent, frame.step, frame.token, frame.started) = (parent, step, token, None);
        (frame.was_cut_off, frame.outcome) = (false, None);
        let id = FrameId { slot, generation: frame.generation };
        if let Some(parent) = parent {
            self[parent].children.push(id);
        }
        id
    }

    /// Takes a frame without children out of its parent.
    #[inline]
    pub fn close(&mut self, id: FrameId) {
        debug_assert!(self[id].children.is_empty());
        if let Some(parent) = self[id].parent {
            let siblings = &mut self[parent].children;
            if siblings.pop_if(|last| *last == id).is_none() {
                siblings.retain(|&child| child != id);
            }
        }
        self[id].generation = id.generation.wrapping_add(1);
        self[id].parked.clear();
        self[id].cut_off_at.clear();
        self.vacant.push(id.slot);
    }

    #[inline]
    pub fn is_live(&self, id: FrameId) -> bool {
        self[id].generation == id.generation
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.slots[..])
    }
}

impl Index<FrameId> for Frames {
    type Output = CaseFrame;

    #[inline]
    fn index(&self, id: FrameId) -> &CaseFrame {
        &self.slots[id.slot as usize]
    }
}

impl IndexMut<FrameId> for Frames {
    #[inline]
    fn index_mut(&mut self, id: FrameId) -> &mut CaseFrame {
        &mut self.slots[id.slot as usize]
    }
}
