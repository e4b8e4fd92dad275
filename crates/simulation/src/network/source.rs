//! When the cases of a workflow arrive.

use slackline_base::{
    calendar::{Calendar, Timetable, WEEK},
    random::{Distribution, Key, Sampler},
    units::{Seconds, significant},
};

use super::{Blocks, StepIndex};
use crate::Arrivals;

/// How many arrivals are drawn to measure their rate, when gaps are on the clock and a calendar applies.
const TRIALS: u64 = 100_000;

/// The relative error in the rate that [`stretch_to_rate`] accepts.
const RATE_TOLERANCE: f64 = 0.005;

/// An endless loop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rounds {
    /// How many cases go round it.
    pub cases: u32,
    /// The time after which none begins another round.
    pub horizon: Seconds,
    /// About how many steps they take until then, if none has to wait.
    pub steps: f64,
}

/// Where the cases of one workflow come from.
#[derive(Clone, Debug)]
pub struct Source {
    /// The time between arrivals, as `pace` counts it.
    pub every: Distribution,
    /// When cases can arrive.
    pub opening: Option<Timetable>,
    /// How fast the time between arrivals passes, hour by hour. Closed hours may not count at all.
    pub pace: Option<Timetable>,
    /// Cases a second on the clock, in the long run.
    pub rate: f64,
    /// Its [`Arrive`](super::Action::Arrive) step.
    pub step: StepIndex,
    /// The workflow's nested blocks, if it has such a structure.
    pub blocks: Option<Blocks>,
    /// Its endless loop, if it has one.
    pub rounds: Option<Rounds>,
}

impl Source {
    /// The source for some arrivals, whose calendar this is.
    pub fn new(arrivals: &Arrivals, calendar: Option<&Calendar>, step: StepIndex) -> Self {
        let opening = calendar.filter(|it| !it.is_always_open()).and_then(Timetable::of);
        let pace = match &opening {
            Some(opening) if !arrivals.on_the_clock => opening.at_paces(&arrivals.by_hour),
            _ => Timetable::paced(&arrivals.by_hour),
        };
        let every = arrivals.gaps(calendar);
        let rate = pace.as_ref().map_or(1.0, Timetable::openness) / every.moments().mean;
        let mut source = Self { every, opening, pace, rate, step, blocks: None, rounds: None };
        if arrivals.on_the_clock
            && let Some(opening) = &source.opening
        {
            // If the trials span few weeks, each shift has so many cases that the share of open time is exact enough.
            let (gaps, by_share) = (Sampler::new(&source.every), rate * opening.openness());
            let last = (0..TRIALS).fold(0.0, |time, case| {
                source.next_arrival(time, gaps.sample(Key::new(0).draws(case)))
            });
            source.rate = if last > 50.0 * WEEK { TRIALS as f64 / last } else { by_share };
        }
        source
    }

    /// How many cases arrive in an average week.
    pub fn cases_a_week(&self) -> f64 {
        self.rate * WEEK
    }

    /// Whether the clock matters to it.
    pub(crate) fn follows_clock(&self) -> bool {
        self.opening.is_some() || self.pace.is_some()
    }

    /// The arrival after the one at `time`. One that falls outside the calendar moves to its next opening.
    #[inline]
    pub(crate) fn next_arrival(&self, time: f64, gap: f64) -> f64 {
        let time = self.pace.as_ref().map_or(time + gap, |pace| pace.finish(time, gap));
        self.opening.as_ref().map_or(time, |opening| opening.opening(time))
    }
}

/// Stretches the gaps of some arrivals, whose calendar this is, until they bring `rate` cases a
/// second in the long run. None if no gap does, as may be so for fixed gaps on the clock.
pub fn stretch_to_rate(
    arrivals: &Arrivals,
    calendar: Option<&Calendar>,
    rate: f64,
) -> Option<Arrivals> {
    let mut arrivals = arrivals.clone();
    let (mut too_short, mut too_long) = (None, None);
    for _ in 0..20 {
        let gap = arrivals.every.stated_mean().0;
        if gap <= 0.0 || arrivals.every.fault().is_some() {
            return None;
        }
        let excess = Source::new(&arrivals, calendar, StepIndex::default()).rate / rate;
        if (excess - 1.0).abs() <= RATE_TOLERANCE {
            return Some(arrivals);
        } else if excess > 1.0 {
            too_short = Some(gap);
        } else {
            too_long = Some(gap);
        }
        let next = match (too_short, too_long) {
            (Some(short), Some(long)) => f64::midpoint(short, long),
            _ => gap * excess,
        };
        arrivals.every = arrivals.every.with_mean(Seconds(significant(next, 6).parse().ok()?));
    }
    None
}
