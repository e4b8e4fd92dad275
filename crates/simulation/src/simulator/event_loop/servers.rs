//! The bookings of one pool.

use crate::simulator::agenda::{Agenda, replace_least};

/// Up to this many servers are quicker to keep sorted than to keep in a tree.
const FEW: usize = 16;

/// When each server of a pool is next free.
pub enum Servers {
    /// The times in ascending order, filled up with infinity.
    Few([f64; FEW]),
    /// The times of the servers that have worked, and how many others there are.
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

    /// Books the server that is free first. `serve` is given that time, and returns when the work ends.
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
