//! The bookings of one pool.

use crate::simulator::agenda::{Agenda, replace_least};

/// So many servers are quicker to keep sorted than to keep in a tree.
const FEW: usize = 16;

/// When each server of a pool is next free.
pub enum Servers {
    /// In order. Those that the pool lacks never are.
    Few([f64; FEW]),
    /// Only those that have worked.
    Many { free: Agenda<f64>, unused: u32 },
}

impl Servers {
    pub fn new(count: u32) -> Self {
        match count as usize {
            count @ ..=FEW => {
                Self::Few(std::array::from_fn(|it| if it < count { 0.0 } else { f64::INFINITY }))
            }
            _ => Self::Many { free: Agenda::default(), unused: count },
        }
    }

    /// Takes the one that is free first. `serve` hears when that is, and says until when.
    #[inline(always)]
    pub fn book(&mut self, serve: impl FnOnce(f64) -> f64) -> f64 {
        let end = serve(match self {
            Self::Few(free) => free[0],
            Self::Many { free, unused: 0 } => free.first().unwrap_or(0.0),
            Self::Many { .. } => 0.0,
        });
        match self {
            Self::Few(free) => replace_least(free, end),
            Self::Many { free, unused: 0 } => free.replace_first(end),
            Self::Many { free, unused } => {
                *unused -= 1;
                free.push(end);
            }
        }
        end
    }
}
