//! Which calendars are open now, and when those that are awaited open next.
//!
//! Invariant: the time that it is asked about never goes back.

use crate::network::CalendarIndex;
use slackline_base::{
    calendar::{Shift, Timetable},
    index::{IndexSlice, IndexVec, index_vec},
};

/// A calendar is an index into the timetables, or none for always open.
pub struct Shifts<'a> {
    timetables: &'a IndexSlice<CalendarIndex, [Timetable]>,
    /// By calendar: the shift that was current or next when last looked at, and the opening asked for.
    shifts: IndexVec<CalendarIndex, Shift>,
    awaited: IndexVec<CalendarIndex, f64>,
    /// Openings that must become events: when, and of which calendar.
    pub wanted: Vec<(f64, CalendarIndex)>,
}

impl<'a> Shifts<'a> {
    pub fn new(timetables: &'a IndexSlice<CalendarIndex, [Timetable]>) -> Self {
        Self {
            timetables,
            shifts: index_vec![Shift::default(); timetables.len()],
            awaited: index_vec![0.0; timetables.len()],
            wanted: Vec::new(),
        }
    }

    #[inline]
    fn current(&mut self, calendar: CalendarIndex, now: f64) -> &Shift {
        let shift = &mut self.shifts[calendar];
        if now >= shift.closes {
            *shift = self.timetables[calendar].shift_at(now, shift);
        }
        shift
    }

    /// When a calendar opened or, if it is closed, when it will.
    #[inline]
    pub fn opening(&mut self, calendar: Option<CalendarIndex>, now: f64) -> f64 {
        calendar.map_or(0.0, |calendar| self.current(calendar, now).opens)
    }

    /// Asks for the next opening of a calendar, if it is closed.
    #[inline]
    pub fn await_opening(&mut self, calendar: Option<CalendarIndex>, now: f64) {
        let Some(calendar) = calendar else { return };
        let opens = self.current(calendar, now).opens;
        if now < opens && std::mem::replace(&mut self.awaited[calendar], opens) != opens {
            self.wanted.push((opens, calendar));
        }
    }

    /// When work that starts now, while its calendar is open, is done.
    #[inline]
    pub fn finish(&self, calendar: Option<CalendarIndex>, now: f64, work: f64) -> f64 {
        match calendar.map(|calendar| (&self.timetables[calendar], &self.shifts[calendar])) {
            Some((timetable, shift)) if now + work > shift.closes => {
                timetable.reaching(shift.before + (now - shift.opens) + work).max(now)
            }
            _ => now + work,
        }
    }

    /// The time on duty from some time until now.
    #[inline]
    pub fn duty_since(&mut self, calendar: Option<CalendarIndex>, from: f64, now: f64) -> f64 {
        let Some(calendar) = calendar.filter(|_| from < now) else { return now - from };
        let Shift { opens, before, .. } = *self.current(calendar, now);
        if from >= opens {
            return now - from;
        }
        before + (now - opens).max(0.0) - self.timetables[calendar].duty(from)
    }
}
