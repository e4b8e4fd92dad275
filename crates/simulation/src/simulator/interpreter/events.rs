//! What is going to happen, in order.
//!
//! Invariant: events leave by time, then by the order of [`Happening`]'s kinds, then as they came.

use std::{cmp::Ordering, collections::BinaryHeap};

use super::frames::FrameId;
use crate::network::CalendarIndex;

/// Events of one instant happen in this order, so work that ends just as its timer does is done.
#[derive(Clone, Copy, Debug)]
pub enum Happening {
    Done(FrameId),
    /// A boundary event, by its link.
    Timer(FrameId, u32),
    /// A shift of this calendar begins.
    Opening(CalendarIndex),
}

/// The bits of its time, its kind and its number, as one number that compares without a branch.
struct DueEvent(u128, Happening);

impl Ord for DueEvent {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.cmp(&self.0)
    }
}

impl PartialOrd for DueEvent {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    #[inline]
    fn le(&self, other: &Self) -> bool {
        other.0 <= self.0
    }
}

impl PartialEq for DueEvent {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for DueEvent {}

#[derive(Default)]
pub struct EventQueue {
    heap: BinaryHeap<DueEvent>,
    /// Whether the heap's first event has happened. It is left there, since most events schedule
    /// another that can take its place.
    is_spent: bool,
    made: u64,
}

impl EventQueue {
    #[inline]
    pub fn push(&mut self, time: f64, happening: Happening) {
        let kind: u64 = match happening {
            Happening::Done(_) => 0,
            Happening::Timer(..) => 1,
            Happening::Opening(_) => 2,
        };
        self.made += 1;
        let event = DueEvent(
            u128::from(time.to_bits()) << 64 | u128::from(kind << 62 | self.made),
            happening,
        );
        if !std::mem::take(&mut self.is_spent) {
            self.heap.push(event);
        } else if let Some(mut first) = self.heap.peek_mut() {
            *first = event;
        }
    }

    /// Takes the next event and its time, if the bits of that time are below `until`.
    #[inline]
    pub fn pop_before(&mut self, until: u64) -> Option<(f64, Happening)> {
        if self.is_spent {
            self.heap.pop();
        }
        let next = self.heap.peek().map(|event| ((event.0 >> 64) as u64, event.1));
        let due = next.filter(|&(time, _)| time < until);
        self.is_spent = due.is_some();
        due.map(|(time, happening)| (f64::from_bits(time), happening))
    }

    pub fn footprint(&self) -> usize {
        size_of_val(self.heap.as_slice())
    }
}
