//! Keeps the spans that arrive for a while, and a recording of them up to date.
//!
//! A trace lives in the segment of the second in which its first span came, by the receiver's own
//! clock. Spans that come later join it there, and only the segments that changed are tallied again.
//!
//! Invariant: memory is bounded. Past a number of spans, the oldest segments keep only their sums.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use foldhash::HashMap;
use rayon::prelude::*;
use slackline_base::units::Seconds;

use super::{Nanos, Recording, Spans, TraceSpan, recording::Segment, sums::TraceSums};

const SECOND: Nanos = 1_000_000_000;
/// Past this many sums and names, the oldest segments go before their time.
const MAX_SUMS: usize = 2_000_000;

struct Slot {
    second: u64,
    segment: Arc<Segment>,
    changed: bool,
}

/// The traces of the last stretch of time.
pub struct Retention {
    length: Duration,
    max_spans: usize,
    slots: VecDeque<Slot>,
    /// The second of each trace that still has its spans.
    homes: HashMap<u128, u64>,
    changed: bool,
}

impl Retention {
    /// How long traces are kept, unless the user says otherwise.
    pub const USUAL: Duration = Duration::from_mins(15);

    /// Checks that traces can be kept for this long.
    pub fn length(time: Seconds) -> Result<Duration, &'static str> {
        let length = (1.0..=3600.0).contains(&time.0).then(|| Duration::from_secs_f64(time.0));
        length.ok_or("traces can be kept from 1 s to 1 h")
    }

    /// Keeps traces for this long, and the newest 3,000,000 spans of them, which take 200 MB.
    pub fn new(length: Duration) -> Self {
        Self::with_room(length, 3_000_000)
    }

    /// Keeps traces for this long, and so many of their spans.
    pub fn with_room(length: Duration, max_spans: usize) -> Self {
        let (slots, homes) = Default::default();
        Self { length, max_spans, slots, homes, changed: false }
    }

    /// Takes spans that arrived at `now`, which counts from the start and must never go back.
    pub fn add(&mut self, spans: &Spans, now: Duration) {
        let second = now.as_secs();
        if self.slots.back().is_none_or(|slot| slot.second < second) {
            self.slots.push_back(Slot { second, segment: Arc::default(), changed: true });
        }
        let mut home = |span: &TraceSpan| *self.homes.entry(span.trace).or_insert(second);
        let mut homed: Vec<(u64, &TraceSpan)> =
            spans.list.iter().map(|it| (home(it), it)).collect();
        homed.sort_by_key(|(home, _)| *home);
        for group in homed.chunk_by(|a, b| a.0 == b.0) {
            self.spans_at(group[0].0).adopt(spans, group.iter().map(|(_, span)| *span));
        }
        if spans.rejected > 0 {
            self.spans_at(second).rejected += spans.rejected;
        }
    }

    fn spans_at(&mut self, second: u64) -> &mut Spans {
        let position =
            self.slots.partition_point(|slot| slot.second < second).min(self.slots.len() - 1);
        let slot = &mut self.slots[position];
        (slot.changed, self.changed) = (true, true);
        &mut Arc::make_mut(&mut slot.segment).spans
    }

    /// Tallies what has come and forgets what is old. Gives the recording if that changed anything.
    pub fn refresh(&mut self, now: Duration) -> Option<Recording> {
        self.slots.par_iter_mut().filter(|slot| slot.changed).for_each(|slot| {
            let segment = Arc::make_mut(&mut slot.segment);
            segment.sort();
            segment.tally(SECOND);
            segment.spans.list.shrink_to_fit();
            slot.changed = false;
        });
        self.forget(now);
        let segments = self.slots.iter().map(|slot| Arc::clone(&slot.segment));
        std::mem::take(&mut self.changed)
            .then(|| Recording { segments: segments.collect(), step: SECOND })
    }

    fn forget(&mut self, now: Duration) {
        let (mut spans, mut sums, mut expired, mut last_emptied) = (0, 0, 0, None);
        let newest = self.slots.len().saturating_sub(1);
        for (position, Slot { second, segment, .. }) in self.slots.iter_mut().enumerate().rev() {
            spans += segment.spans.len();
            sums += segment.spans.names.len() + 3 * segment.spans.owners.len();
            sums +=
                segment.bins.values().map(TraceSums::size).sum::<usize>() + 4 * segment.bins.len();
            let old = Duration::from_secs(*second + 1) + self.length <= now;
            if old || sums > MAX_SUMS && position < newest {
                expired = expired.max(position + 1);
            }
            // The segment of this second may still grow, and is then tallied from its spans again.
            let crowded = spans > self.max_spans && *second < now.as_secs();
            if (crowded || expired > 0) && !segment.spans.is_empty() {
                *segment = Arc::new(segment.summary());
                last_emptied = last_emptied.or(Some(*second));
            }
        }
        if let Some(last) = last_emptied {
            self.homes.retain(|_, second| *second > last);
        }
        self.changed |= expired > 0;
        self.slots.drain(..expired);
    }
}
