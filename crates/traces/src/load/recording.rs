//! Traces, resolved and tallied by the time at which they began.
//!
//! Invariant: all the spans of a trace are in one segment, and a trace is counted whole in one bin.

use std::{collections::BTreeMap, convert::identity as same, ops::Range, sync::Arc};

use foldhash::HashSet;
use rayon::prelude::*;

use super::{
    Nanos, Owner, SpanCensus, Spans, TraceSpan,
    sums::{TraceExtent, TraceSums},
    trace::{Resolved, identity, start_of},
};

/// Traces from files are tallied in about this many bins at most.
const BINS: Nanos = 600;

/// Traces, ready to be measured over any stretch of time. A clone is a cheap snapshot.
#[derive(Clone, Default)]
pub struct Recording {
    pub(super) segments: Vec<Arc<Segment>>,
    /// The width of a bin.
    pub(super) step: Nanos,
}

/// Whole traces with their sums.
#[derive(Clone, Default)]
pub(super) struct Segment {
    pub spans: Spans,
    /// The sums, by the moment at which their bin begins. Traces without any time are under `None`.
    pub bins: Bins,
    duplicates: u64,
}

type Bins = BTreeMap<Option<Nanos>, TraceSums>;

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Recording").field(&self.census()).finish()
    }
}

/// Up to this many spans, one thread is done sooner than others could be woken.
const FEW: usize = 8192;

fn same_trace(a: &TraceSpan, b: &TraceSpan) -> bool {
    a.trace == b.trace
}

impl Segment {
    /// Each trace's spans, once they are sorted.
    pub fn traces(&self) -> impl Iterator<Item = &[TraceSpan]> {
        self.spans.list.chunk_by(same_trace)
    }

    /// Brings each trace's spans together, and keeps the first of any duplicates.
    pub fn sort(&mut self) {
        let list = &mut self.spans.list;
        let sort_trace = |trace: &mut [TraceSpan]| {
            trace.sort_unstable_by_key(|span| (identity(span), span.order));
            // Spans that come later are numbered from the length of the list, and must lose to these.
            trace.iter_mut().for_each(|span| span.order = 0);
        };
        if list.len() <= FEW {
            list.sort_unstable_by_key(|span| span.trace);
            list.chunk_by_mut(same_trace).for_each(sort_trace);
        } else {
            list.par_sort_unstable_by_key(|span| span.trace);
            list.par_chunk_by_mut(same_trace).for_each(sort_trace);
        }
        let before = list.len();
        list.dedup_by_key(|span| (span.trace, identity(span)));
        self.duplicates += (before - list.len()) as u64;
    }

    /// Counts the sorted spans afresh, in bins of this width.
    pub fn tally(&mut self, step: Nanos) {
        let count = |(mut bins, mut resolved): (Bins, Resolved), trace: &[TraceSpan]| {
            let start = start_of(trace);
            resolved.resolve(trace);
            bins.entry(start.map(|it| it - it % step)).or_default().count(trace, &resolved, start);
            (bins, resolved)
        };
        let merge = |mut all: Bins, part: Bins| {
            part.iter().for_each(|(&at, it)| all.entry(at).or_default().add(it, same, same));
            all
        };
        let bins_of =
            |part: &[TraceSpan]| part.chunk_by(same_trace).fold(Default::default(), count).0;
        self.bins = if self.spans.list.len() <= FEW {
            bins_of(&self.spans.list)
        } else {
            self.parts().into_par_iter().map(bins_of).reduce_with(merge).unwrap_or_default()
        };
    }

    /// Splits the spans between traces, into one part for each thread. More parts would need more bins.
    fn parts(&self) -> Vec<&[TraceSpan]> {
        let mut rest = &self.spans.list[..];
        let size = rest.len().div_ceil(rayon::current_num_threads()).max(FEW);
        let next = || {
            let last = rest[..size.min(rest.len())].last()?.trace;
            rest.split_off(..rest.partition_point(|span| span.trace <= last))
        };
        std::iter::from_fn(next).collect()
    }

    /// The same sums without the spans behind them.
    pub fn summary(&self) -> Self {
        let Spans { owners, names, rejected, .. } = &self.spans;
        let (owners, names) = (owners.clone(), names.clone());
        let spans = Spans { list: Vec::new(), owners, names, rejected: *rejected };
        Self { spans, bins: self.bins.clone(), duplicates: self.duplicates }
    }

    /// The spans that are in no bin.
    fn left_out(&self) -> SpanCensus {
        let (duplicates, rejected) = (self.duplicates, self.spans.rejected);
        SpanCensus { spans: duplicates + rejected, duplicates, rejected, ..SpanCensus::default() }
    }
}

impl Recording {
    /// Resolves and tallies some spans, on all threads.
    pub fn new(spans: Spans) -> Self {
        let mut segment = Segment { spans, ..Segment::default() };
        segment.sort();
        let starts = segment.traces().filter_map(start_of);
        let (first, last) = starts.fold((Nanos::MAX, 0), |(a, b), it| (a.min(it), b.max(it)));
        let mut round = (6..18).flat_map(|power| [1, 2, 5].map(|it| it * 10u64.pow(power)));
        let step = round.find(|&it| it >= last.saturating_sub(first) / BINS).unwrap_or(Nanos::MAX);
        segment.tally(step);
        Self { segments: vec![Arc::new(segment)], step }
    }

    /// What all of it holds. Unknown hosts are counted when it is measured.
    pub fn census(&self) -> SpanCensus {
        let mut census = SpanCensus::default();
        for segment in &self.segments {
            census += segment.left_out();
            segment.bins.values().for_each(|tally| census += tally.census);
        }
        census
    }

    /// How many named services recorded the spans that it still has.
    pub(crate) fn services(&self) -> usize {
        let mut names = HashSet::default();
        for Segment { spans, .. } in self.segments.iter().map(|it| &**it) {
            let owners: HashSet<_> = spans.list.iter().map(|span| span.owner).collect();
            names.extend(owners.into_iter().map(|owner| &spans.owner_of(owner).service));
        }
        names.iter().filter(|name| !name.is_empty()).count()
    }

    pub(super) fn extent(&self) -> Option<TraceExtent> {
        let bins = self.segments.iter().flat_map(|segment| segment.bins.values());
        bins.map(|tally| tally.extent).fold(None, TraceExtent::union)
    }

    /// The sums of the bins that begin in a range, or of everything.
    pub(super) fn sum(&self, range: Option<&Range<Nanos>>) -> TraceSums<&Owner, &str> {
        let mut all = TraceSums::default();
        for segment in &self.segments {
            // Symbols are cheaper to add by than names, so a segment's bins are summed first.
            let mut own: TraceSums = TraceSums::default();
            let is_inside =
                |at: Option<Nanos>| range.is_none_or(|it| at.is_some_and(|at| it.contains(&at)));
            let inside = segment.bins.iter().filter(|(at, _)| is_inside(**at));
            inside.for_each(|(_, tally)| own.add(tally, same, same));
            if range.is_none() {
                own.census += segment.left_out();
            }
            all.add(&own, |owner| segment.spans.owner_of(owner), |name| segment.spans.text(name));
        }
        all
    }
}
