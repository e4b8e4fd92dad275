//! The tokens that are expected to be free from now on, as the admission controller books them.

use super::{Demand, Tokens};

/// Free tokens over time, as steps. The last step lasts for ever.
pub(super) struct Outlook {
    times: Vec<f64>,
    /// One row of `width` resources for each step.
    free: Vec<Tokens>,
    width: usize,
}

impl Outlook {
    /// Starts from what is free now. `returns` says when running jobs give tokens back, in order.
    pub fn new<'a>(
        now: f64,
        free: &[Tokens],
        returns: impl Iterator<Item = (f64, &'a [Demand])>,
    ) -> Self {
        let mut outlook = Self { times: vec![now], free: free.to_vec(), width: free.len() };
        for (time, demands) in returns {
            let row = outlook.cut(time) * outlook.width;
            demands.iter().for_each(|it| outlook.free[row + it.resource] += it.tokens);
        }
        outlook
    }

    /// The first time from `from` on at which all the demands are free for `length` seconds.
    pub fn earliest(&self, from: f64, length: f64, demands: &[Demand]) -> f64 {
        let mut start = from;
        for step in self.step_at(from)..self.times.len() - 1 {
            if self.times[step] >= start + length {
                break;
            }
            if !self.suffices(step, demands) {
                start = self.times[step + 1];
            }
        }
        start
    }

    /// Whether all the demands are free from now on for `length` seconds.
    pub fn has_room(&self, length: f64, demands: &[Demand]) -> bool {
        let end = self.times[0] + length;
        (0..self.times.len())
            .take_while(|&it| self.times[it] < end)
            .all(|it| self.suffices(it, demands))
    }

    /// Books tokens at a time that [`earliest`](Self::earliest) gave.
    pub fn book(&mut self, start: f64, length: f64, demands: &[Demand]) {
        for step in self.cut(start)..self.cut(start + length) {
            for demand in demands {
                let free = &mut self.free[step * self.width + demand.resource];
                *free = free.saturating_sub(demand.tokens);
            }
        }
    }

    fn suffices(&self, step: usize, demands: &[Demand]) -> bool {
        demands.iter().all(|it| it.tokens <= self.free[step * self.width + it.resource])
    }

    fn step_at(&self, time: f64) -> usize {
        self.times.partition_point(|&it| it <= time).saturating_sub(1)
    }

    /// The step that begins at `time`, which is made if there is none.
    fn cut(&mut self, time: f64) -> usize {
        let step = self.step_at(time);
        if self.times[step] >= time {
            return step;
        }
        self.times.insert(step + 1, time);
        let row = step * self.width;
        self.free.extend_from_within(row..row + self.width);
        self.free[row..].rotate_right(self.width);
        step + 1
    }
}
