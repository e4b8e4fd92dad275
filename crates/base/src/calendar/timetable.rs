//! Converts between the clock and time on duty.

use jiff::ToSpan;

use super::{Calendar, EPOCH, HOUR, WEEK};

/// Work that overruns a shift by less than this, in seconds, is rounding and ends with the shift.
const ROUNDING: f64 = 1e-5;
/// After this many weeks, which are 28 years, holidays fall on the same weekdays again.
const HOLIDAY_CYCLE: usize = 1461;

/// A stretch of the cycle during which the timetable is open.
#[derive(Clone, Copy, Debug)]
struct OpenSpan {
    begin: f64,
    end: f64,
    /// The time on duty from the start of the cycle until it begins.
    before: f64,
    /// Duty per second on the clock.
    pace: f64,
}

impl OpenSpan {
    #[inline]
    fn after(&self) -> f64 {
        self.before + (self.end - self.begin) * self.pace
    }
}

/// One open span of a timetable, on the clock. The default is an empty one at time zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shift {
    /// When it begins.
    pub opens: f64,
    /// When it ends.
    pub closes: f64,
    /// The duty from time zero until it begins.
    pub before: f64,
    cycles: f64,
    span: usize,
}

/// A cycle of open spans that repeats for ever. Times are seconds from [`EPOCH`].
#[derive(Clone, Debug)]
pub struct Timetable {
    /// There is at least one. They are in order and do not overlap.
    spans: Vec<OpenSpan>,
    cycle: f64,
    duty_per_cycle: f64,
}

impl Timetable {
    /// The timetable of a calendar, or none if the calendar is never open.
    pub fn of(calendar: &Calendar) -> Option<Self> {
        let weeks = if calendar.holidays.is_empty() { 1 } else { HOLIDAY_CYCLE };
        let cycle = weeks as f64 * WEEK;
        let days = EPOCH.series(1.day()).take(7 * weeks);
        let closed: Vec<bool> =
            days.map(|day| calendar.holidays.iter().any(|it| it.falls_on(day))).collect();
        let mut shifts = Vec::new();
        for (day, times) in calendar.hours.iter().flat_map(|period| period.shifts()) {
            for week in (0..weeks).filter(|week| !closed[7 * week + day]) {
                let [begin, end] = times.map(|time| time + week as f64 * WEEK);
                // What runs past the end of the cycle comes round at its start.
                shifts.extend([(begin, end.min(cycle), 1.0), (0.0, end - cycle, 1.0)]);
            }
        }
        shifts.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self::from_spans(shifts, cycle)
    }

    /// A timetable in which duty passes at a given pace in each hour of a day or a week. None if
    /// every pace is zero.
    pub fn paced(by_hour: &[f64]) -> Option<Self> {
        let span =
            |(hour, &pace): (usize, &f64)| (hour as f64 * HOUR, (hour + 1) as f64 * HOUR, pace);
        Self::from_spans(
            by_hour.iter().enumerate().map(span).collect(),
            by_hour.len() as f64 * HOUR,
        )
    }

    /// The same open spans, in which duty passes at a pace for each hour of a day or a week. None if
    /// that is zero whenever it is open.
    pub fn at_paces(&self, by_hour: &[f64]) -> Option<Self> {
        if by_hour.is_empty() {
            return Some(self.clone());
        }
        let by_the_hour = self.spans.iter().flat_map(|span| {
            ((span.begin / HOUR) as usize..(span.end / HOUR).ceil() as usize).map(|hour| {
                let [begin, end] = [hour, hour + 1].map(|it| it as f64 * HOUR);
                (begin.max(span.begin), end.min(span.end), by_hour[hour % by_hour.len()])
            })
        });
        Self::from_spans(by_the_hour.collect(), self.cycle)
    }

    fn from_spans(sorted: Vec<(f64, f64, f64)>, cycle: f64) -> Option<Self> {
        debug_assert!(sorted.is_sorted_by_key(|span| span.0));
        let mut spans: Vec<OpenSpan> = Vec::new();
        for (begin, end, pace) in
            sorted.into_iter().filter(|&(begin, end, pace)| end > begin && pace > 0.0)
        {
            match spans.last_mut() {
                Some(last) if begin <= last.end && pace == last.pace => {
                    last.end = last.end.max(end)
                }
                last => {
                    let before = last.map_or(0.0, |last| last.after());
                    spans.push(OpenSpan { begin, end, before, pace });
                }
            }
        }
        Some(Self { duty_per_cycle: spans.last()?.after(), spans, cycle })
    }

    /// The time after which it repeats.
    pub fn cycle(&self) -> f64 {
        self.cycle
    }

    /// Duty per second on the clock, on average.
    pub fn openness(&self) -> f64 {
        self.duty_per_cycle / self.cycle
    }

    /// The open spans of its first week, from begin to end.
    pub fn first_week(&self) -> impl Iterator<Item = [f64; 2]> {
        let spans = self.spans.iter().take_while(|span| span.begin < WEEK);
        spans.map(|span| [span.begin, span.end.min(WEEK)])
    }

    /// The number of a cycle, and the index of its first span that ends after a time.
    #[inline]
    fn locate(&self, time: f64) -> (f64, usize) {
        let cycles = floor(time / self.cycle);
        let index = self.spans.partition_point(|span| cycles * self.cycle + span.end <= time);
        if index == self.spans.len() { (cycles + 1.0, 0) } else { (cycles, index) }
    }

    /// The first moment, from a time on, at which it is open.
    #[inline]
    pub fn opening(&self, time: f64) -> f64 {
        let (cycles, span) = self.locate(time);
        (cycles * self.cycle + self.spans[span].begin).max(time)
    }

    /// The open span that a time is in, or else the next. It is found fastest just after `last`.
    #[inline]
    pub fn shift_at(&self, time: f64, last: &Shift) -> Shift {
        let start = last.cycles * self.cycle;
        let near =
            self.spans[last.span..].iter().take(4).filter(|span| start + span.end <= time).count();
        let (cycles, index) = match last.span + near {
            index if near < 4 && index < self.spans.len() => (last.cycles, index),
            _ => self.locate(time),
        };
        let (span, start) = (&self.spans[index], cycles * self.cycle);
        let before = cycles * self.duty_per_cycle + span.before;
        Shift { opens: start + span.begin, closes: start + span.end, before, cycles, span: index }
    }

    /// The duty from time zero to a time.
    #[inline]
    pub fn duty(&self, time: f64) -> f64 {
        let (cycles, span) = self.locate(time);
        let span = &self.spans[span];
        cycles * self.duty_per_cycle
            + span.before
            + (time - cycles * self.cycle - span.begin).max(0.0) * span.pace
    }

    /// When `work` that begins at `start` is done, pausing while it is closed.
    #[inline]
    pub fn finish(&self, start: f64, work: f64) -> f64 {
        self.reaching(self.duty(start) + work).max(start)
    }

    /// When the duty from time zero comes to `goal`.
    #[inline]
    pub fn reaching(&self, goal: f64) -> f64 {
        let cycles = floor((goal - ROUNDING) / self.duty_per_cycle);
        let left = goal - cycles * self.duty_per_cycle;
        let index = self.spans.partition_point(|span| span.after() < left - ROUNDING);
        let span = &self.spans[index.min(self.spans.len() - 1)];
        cycles * self.cycle + (span.begin + (left - span.before) / span.pace).min(span.end)
    }
}

/// Rounds down. `f64::floor` is a slow library call unless the build targets a recent processor.
#[inline]
fn floor(number: f64) -> f64 {
    let cut = number as i64 as f64;
    cut - f64::from(cut > number)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::{calendar::Period, random::Key};

    #[test]
    fn duty_and_its_inverse_match_counting_hour_by_hour() {
        let mut draws = Key::new(1).draws(0);
        for _ in 0..200 {
            let mut period = || Period {
                days: [(); 2].map(|()| draws.random_range(0..7)),
                times: [(); 2].map(|()| f64::from(draws.random_range(0..24)) * HOUR),
            };
            let hours = vec![period(), period()];
            assert_eq!(hours[0].to_string().parse(), Ok(hours[0]));
            let shifts: Vec<[f64; 2]> =
                hours.iter().flat_map(|period| period.shifts()).map(|(_, times)| times).collect();
            let open = |hour: &usize| {
                [0.0, WEEK].iter().any(|week| {
                    shifts
                        .iter()
                        .any(|it| (it[0]..it[1]).contains(&((hour % 168) as f64 * HOUR + week)))
                })
            };
            let timetable = Timetable::of(&Calendar { hours, ..Calendar::default() }).unwrap();
            let (start, work) = (draws.random_range(0..400), draws.random_range(1..90));
            assert_eq!(
                timetable.duty(start as f64 * HOUR),
                (0..start).filter(open).count() as f64 * HOUR
            );
            let last_hour = (start..).filter(open).nth(work - 1).unwrap();
            assert_eq!(
                timetable.finish(start as f64 * HOUR, work as f64 * HOUR),
                (last_hour + 1) as f64 * HOUR
            );
        }
    }
}
