//! A value for each case under way, found without hashing.
//!
//! Cases are numbered as they arrive and leave in roughly that order, so the live ones lie within a
//! window. A case's slot is its number modulo the table's size, and the table doubles when two live
//! cases would share one.

use std::hint::{black_box, select_unpredictable};

use super::token::Token;

/// The most slots of a table. A run stops for lack of memory well before it needs so many.
const MAX_SLOTS: usize = 1 << 22;

/// A value that says whether its slot is in use. The default is not.
pub trait Occupant: Copy + Default {
    fn is_live(&self) -> bool;
}

#[derive(Clone, Debug)]
pub struct CaseTable<T> {
    slots: Vec<(u32, T)>,
    /// Whether two cases had to share a slot, which spoils the run.
    overflowed: bool,
}

impl<T: Occupant> Default for CaseTable<T> {
    fn default() -> Self {
        Self { slots: vec![Default::default(); 16], overflowed: false }
    }
}

impl<T: Occupant> CaseTable<T> {
    /// The case's value, or one that is not live if it has none.
    #[inline]
    pub fn entry(&mut self, case: u32) -> &mut T {
        if clashes(self.slots[self.slot(case)], case) {
            self.make_room(case);
        }
        let slot = self.slot(case);
        let (owner, value) = &mut self.slots[slot];
        *owner = case;
        value
    }

    /// Visits the [`entry`](Self::entry) of each token's case.
    #[inline(always)]
    pub fn for_each(
        &mut self,
        tokens: impl Iterator<Item = Token>,
        mut visit: impl FnMut(Token, &mut T),
    ) {
        // Only a clash moves the slots, so between clashes their place stays in registers.
        let mut slots = &mut self.slots[..];
        for token in tokens {
            if clashes(slots[token.case as usize & (slots.len() - 1)], token.case) {
                self.make_room(token.case);
                slots = &mut self.slots[..];
            }
            let (owner, value) = &mut slots[token.case as usize & (slots.len() - 1)];
            *owner = token.case;
            visit(token, value);
        }
    }

    /// The memory it holds, in bytes, or more than any run may hold if it has overflowed.
    pub fn footprint(&self) -> usize {
        if self.overflowed { u32::MAX as usize } else { size_of_val(&self.slots[..]) }
    }

    #[inline]
    fn slot(&self, case: u32) -> usize {
        case as usize & (self.slots.len() - 1)
    }

    #[cold]
    fn make_room(&mut self, case: u32) {
        let rival = self.slots[self.slot(case)].0;
        let size = 2usize.saturating_pow((rival ^ case).trailing_zeros() + 1);
        if size > MAX_SLOTS {
            self.overflowed = true;
            return;
        }
        let old = std::mem::replace(&mut self.slots, vec![Default::default(); size]);
        for (owner, value) in old.into_iter().filter(|(_, value)| value.is_live()) {
            let slot = self.slot(owner);
            self.slots[slot] = (owner, value);
        }
    }
}

/// Whether a slot is live cannot be predicted, but a clash is rare. So this is one test, which
/// `black_box` keeps the compiler from making two.
#[inline(always)]
fn clashes((owner, value): (u32, impl Occupant), case: u32) -> bool {
    black_box(select_unpredictable(value.is_live(), owner, case)) != case
}
