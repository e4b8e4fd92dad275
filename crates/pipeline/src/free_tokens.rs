//! The tokens that are expected to be free from now on, as the admission controller books them.

use super::{ByResource, TokenDemand, Tokens};

/// Free tokens over time, as steps. The last step lasts for ever.
pub(super) struct FreeTokens {
    times: Vec<f64>,
    /// One row of `width` resources for each step.
    free: Vec<Tokens>,
    width: usize,
}

impl FreeTokens {
    /// Starts from what is free now. `returns` says when running jobs give tokens back, in order.
    pub fn new<'a>(
        now: f64,
        free: &ByResource<Tokens>,
        returns: impl Iterator<Item = (f64, &'a [TokenDemand])>,
    ) -> Self {
        let mut expected = Self { times: vec![now], free: free.raw.clone(), width: free.len() };
        for (time, demands) in returns {
            let row = expected.cut(time) * expected.width;
            demands.iter().for_each(|it| expected.free[row + it.resource.index()] += it.tokens);
        }
        expected
    }

    /// The first time from `from` on at which all the demands are free for `length` seconds.
    pub fn earliest(&self, from: f64, length: f64, demands: &[TokenDemand]) -> f64 {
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
    pub fn has_room(&self, length: f64, demands: &[TokenDemand]) -> bool {
        let end = self.times[0] + length;
        (0..self.times.len())
            .take_while(|&it| self.times[it] < end)
            .all(|it| self.suffices(it, demands))
    }

    /// Books tokens at a time that [`earliest`](Self::earliest) gave.
    pub fn book(&mut self, start: f64, length: f64, demands: &[TokenDemand]) {
        for step in self.cut(start)..self.cut(start + length) {
            for demand in demands {
                let free = &mut self.free[step * self.width + demand.resource.index()];
                *free = free.saturating_sub(demand.tokens);
            }
        }
    }

    fn suffices(&self, step: usize, demands: &[TokenDemand]) -> bool {
        demands.iter().all(|it| it.tokens <= self.free[step * self.width + it.resource.index()])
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
