//! The M/M/c queue: random arrivals, exponential service and identical servers.

use slackline_base::units::{PerSecond, Seconds, Share};

use crate::Pool;

/// A load within rounding of full counts as full: 0.1 s of work ten times a second fills a server.
pub(super) const FULL: f64 = 1.0 - 1e-12;

/// The fewest servers that keep up with `work` servers' worth of it.
pub(super) fn servers_to_keep_up(work: f64) -> u64 {
    ((work / FULL) as u64).saturating_add(1)
}

/// An M/M/c queue that keeps up with its arrivals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Queue {
    arrivals: f64,
    service: f64,
    servers: u32,
    /// Erlang B: the chance that all servers would be busy if nobody queued.
    blocking: f64,
}

/// The smallest queue that meets a goal.
pub type Sizing = Result<Queue, SizingError>;

/// Why no queue meets a goal.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum SizingError {
    /// Even with no waiting, too few cases are done in time.
    #[error(
        "The service itself is too slow: with no waiting at all, {best} finish in time. \
         Speed up the work, allow more time, or aim for a smaller share."
    )]
    ServiceTooSlow {
        /// The share done in time with unlimited servers.
        best: Share,
    },
    /// It would take more than [`Pool::MAX_SERVERS`].
    #[error("That takes more than the limit of 1,000,000 servers.")]
    TooManyServers,
}

impl Queue {
    /// The queue with this many servers. If they cannot keep up, fails with how many can.
    pub fn new(arrivals: PerSecond, service: PerSecond, servers: u32) -> Result<Self, u64> {
        let needed = servers_to_keep_up(arrivals.0 / service.0);
        if u64::from(servers) < needed {
            return Err(needed);
        }
        let mut queue =
            Self { arrivals: arrivals.0, service: service.0, servers: 0, blocking: 1.0 };
        // Once the chance is this small it stays so, and going on would only be slow.
        while queue.servers < servers && queue.blocking > 1e-300 {
            queue = queue.with_one_more();
        }
        Ok(Self { servers, ..queue })
    }

    /// The queue with the fewest servers that finishes `share` of its cases `within` a time.
    pub fn smallest(
        arrivals: PerSecond,
        service: PerSecond,
        within: Seconds,
        share: Share,
    ) -> Sizing {
        let best = Share(-(-service.0 * within.0).exp_m1());
        if share >= best {
            return Err(SizingError::ServiceTooSlow { best });
        }
        let needed = servers_to_keep_up(arrivals.0 / service.0).min(Pool::MAX_SERVERS.into());
        let first = Self::new(arrivals, service, needed as u32).ok();
        std::iter::successors(first, |queue| Some(queue.with_one_more()))
            .take_while(|queue| queue.servers <= Pool::MAX_SERVERS)
            .find(|queue| queue.share_within(within) >= share)
            .ok_or(SizingError::TooManyServers)
    }

    /// The same with one more server: one step of the Erlang B recursion, which unlike factorials never overflows.
    pub(crate) fn with_one_more(self) -> Self {
        let (servers, lost) = (self.servers + 1, self.arrivals / self.service * self.blocking);
        Self { servers, blocking: lost / (f64::from(servers) + lost), ..self }
    }

    /// How many servers it has.
    pub fn servers(self) -> u32 {
        self.servers
    }

    /// The share of their time that the servers work.
    pub fn utilization(self) -> f64 {
        self.arrivals / (f64::from(self.servers) * self.service)
    }

    /// Its main figures in words, each with its name.
    pub fn summary(self) -> [(&'static str, String); 3] {
        [
            ("Mean time", self.mean_time().to_string()),
            ("Chance of waiting", Share(self.wait_probability()).to_string()),
            ("Utilization", Share(self.utilization()).to_string()),
        ]
    }

    /// Erlang C: the chance that a case has to wait.
    pub fn wait_probability(self) -> f64 {
        self.blocking / (1.0 - self.utilization() * (1.0 - self.blocking))
    }

    /// The rate at which the wait of a waiting case ends.
    fn spare(self) -> f64 {
        f64::from(self.servers) * self.service - self.arrivals
    }

    /// The mean time in the queue.
    pub fn mean_wait(self) -> Seconds {
        Seconds(self.wait_probability() / self.spare())
    }

    /// The mean time in the queue and in service.
    pub fn mean_time(self) -> Seconds {
        Seconds(self.mean_wait().0 + 1.0 / self.service)
    }

    /// W(t): the share of cases that have queued and been served within a time.
    pub fn share_within(self, Seconds(time): Seconds) -> Share {
        // Factoring out the slower of the two decays keeps every term finite.
        let gap = (self.spare() - self.service).abs();
        let spread = if gap == 0.0 { time } else { -(-gap * time).exp_m1() / gap };
        let delayed = (-self.service.min(self.spare()) * time).exp() * spread * self.service;
        Share((-(-self.service * time).exp_m1() - self.wait_probability() * delayed).max(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fewest_servers_match_the_corrected_table() {
        for (service, arrivals, within, share, servers, achieved, with_one_more) in [
            (5.0, 20.0, 0.7, 0.9, 5, 0.91123799, 0.96146325),
            (5.0, 30.0, 0.7, 0.9, 7, 0.90492639, 0.95934825),
            (5.0, 30.0, 1.3, 0.8, 7, 0.99249800, 0.99796067),
            (6.0, 30.0, 0.6, 0.9, 6, 0.91488499, 0.96406130),
        ] {
            let within = Seconds(within);
            let queue =
                Queue::smallest(PerSecond(arrivals), PerSecond(service), within, Share(share))
                    .unwrap();
            assert_eq!(queue.servers(), servers);
            assert!((queue.share_within(within).0 - achieved).abs() < 1e-8);
            assert!((queue.with_one_more().share_within(within).0 - with_one_more).abs() < 1e-8);
        }
    }

    #[test]
    fn one_server_has_an_exponential_time_even_far_out() {
        let queue = Queue::new(PerSecond(0.999), PerSecond(1.0), 1).unwrap();
        for time in [0.0, 1.0, 2000.0] {
            assert!(
                (queue.share_within(Seconds(time)).0 - (1.0 - (-0.001 * time).exp())).abs() < 1e-9
            );
        }
    }

    #[test]
    fn a_hundred_thousand_servers_match_the_poisson_form() {
        use statrs::distribution::{Discrete, DiscreteCDF, Poisson};
        let (work, servers) = (99_700.0, 100_000);
        let poisson = Poisson::new(work).unwrap();
        let full = poisson.pmf(servers) / (1.0 - work / servers as f64);
        let expected = full / (full + poisson.cdf(servers - 1));
        let queue = Queue::new(PerSecond(work), PerSecond(1.0), servers as u32).unwrap();
        assert!((queue.wait_probability() / expected - 1.0).abs() < 1e-7);
    }

    #[test]
    fn impossible_goals_say_why() {
        let slow = Queue::smallest(PerSecond(1.0), PerSecond(1.0), Seconds(1.0), Share(0.9));
        assert!(matches!(slow, Err(SizingError::ServiceTooSlow { .. })));
        let huge = Queue::smallest(PerSecond(1e9), PerSecond(1.0), Seconds(9.0), Share(0.9));
        assert_eq!(huge, Err(SizingError::TooManyServers));
        assert_eq!(Queue::new(PerSecond(0.3), PerSecond(0.1), 3), Err(4));
    }
}
