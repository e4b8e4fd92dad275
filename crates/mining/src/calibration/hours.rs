//! Working hours from the moments at which something was seen to happen.

use slackline_base::calendar::{Calendar, DAY, HOUR, Period, Timetable};

/// A day or an hour with less than this part of the average is taken for overtime, and is closed.
const RARE: f64 = 0.05;

/// A calendar with the same whole hours on each working day. Every day counts as open if the moments
/// span less than a week, and every hour if they span less than a day.
pub fn observed(name: &str, moments: impl Iterator<Item = f64>) -> Calendar {
    let (mut days, mut hours, mut first, mut last) =
        ([0.0; 7], [0.0; 24], f64::INFINITY, f64::NEG_INFINITY);
    for moment in moments {
        days[(moment / DAY).floor().rem_euclid(7.0) as usize % 7] += 1.0;
        hours[(moment / HOUR).floor().rem_euclid(24.0) as usize % 24] += 1.0;
        (first, last) = (first.min(moment), last.max(moment));
    }
    let (days, hours) =
        (open_runs(&days, last - first >= 7.0 * DAY), open_runs(&hours, last - first >= DAY));
    let period = |&[first, end]: &[usize; 2], hours: &[usize; 2]| Period {
        days: [first, end - 1],
        times: hours.map(|it| it as f64 * HOUR),
    };
    let hours =
        days.iter().flat_map(|days| hours.iter().map(move |hours| period(days, hours))).collect();
    Calendar { name: name.to_owned(), hours, ..Calendar::default() }
}

/// The share of some moments at which a timetable is open.
pub fn share_within(timetable: &Timetable, moments: &[f64]) -> f64 {
    let open = moments.iter().filter(|&&moment| timetable.opening(moment) <= moment);
    open.count() as f64 / moments.len().max(1) as f64
}

/// Whether a log agrees with the calendar that a model states. Work must seldom be `seen` outside the
/// calendar, and few of its hours may lie outside the `observed` hours, if there are any.
pub fn agree(stated: &Calendar, seen: &[f64], observed: Option<&Calendar>) -> bool {
    let Some(weekly) = Timetable::of(&Calendar { holidays: Vec::new(), ..stated.clone() }) else {
        return false;
    };
    let quarters = (0..7 * 24 * 4).map(|quarter| (f64::from(quarter) + 0.5) * HOUR / 4.0);
    let open: Vec<f64> = quarters.filter(|&moment| weekly.opening(moment) <= moment).collect();
    let is_used = |observed: Timetable| share_within(&observed, &open) >= 1.0 - RARE;
    share_within(&weekly, seen) >= 1.0 - RARE
        && observed.and_then(Timetable::of).is_none_or(is_used)
}

/// The runs of slots that are in use, each from its first to just past its last.
fn open_runs(counts: &[f64], spanned: bool) -> Vec<[usize; 2]> {
    let average = counts.iter().sum::<f64>() / counts.len() as f64;
    // With under five moments to a slot, one may well be empty by chance.
    let open = |slot: &usize| !spanned || average < 5.0 || counts[*slot] >= RARE * average;
    let slots: Vec<usize> = (0..counts.len()).filter(open).collect();
    slots.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0], run[run.len() - 1] + 1]).collect()
}
