//! Resolves the spans of one trace into the paper's replies, requests and waits.
//!
//! Invariant: times from two hosts are never subtracted from each other, only lengths are. The one
//! exception is a wait that no client span marks, which is clipped to its reply.

use std::ops::Range;

use super::{Nanos, SpanKind, TraceSpan};

/// The key that the spans of a trace are sorted by. Two spans with the same key are duplicates.
pub fn identity(span: &TraceSpan) -> (u64, SpanKind, u16, Nanos) {
    (span.id, span.kind, span.owner, span.start)
}

/// The earliest start in a trace, if any span has one.
pub fn start_of(trace: &[TraceSpan]) -> Option<Nanos> {
    trace.iter().filter(|it| !it.untimed || it.start > 0).map(|it| it.start).min()
}

/// One object's answer to one request. It refers to spans by their position in the trace.
#[derive(Clone, Debug)]
pub struct Reply {
    /// Its first entry, which gives it its name and owner.
    pub entry: usize,
    /// The span that asked for it.
    pub parent: Option<usize>,
    pub time: Range<Nanos>,
    pub untimed: bool,
    pub failed: bool,
    /// Its part of [`Resolved::waits`].
    waits: Range<usize>,
}

impl Reply {
    pub fn length(&self) -> Nanos {
        self.time.end - self.time.start
    }
}

/// A stretch of a reply that it spent on a client span, or on another reply.
#[derive(Clone, Debug)]
pub struct Wait {
    pub span: usize,
    pub time: Range<Nanos>,
}

/// Where a span stands in its trace.
#[derive(Clone, Copy, Debug, Default)]
pub struct SpanRelation {
    pub parent: Option<usize>,
    /// Whether a reply begins with it.
    pub entry: bool,
    /// Whether it is a client that leaves the call to another client span of the same object.
    pub delegates: bool,
    /// Whether one of its children is an entry.
    pub answered: bool,
    first_child: Option<usize>,
    next_sibling: Option<usize>,
}

/// The structure of the trace that was resolved last. Its buffers are reused for the next trace.
#[derive(Debug, Default)]
pub struct Resolved {
    /// One for each span.
    pub relations: Vec<SpanRelation>,
    pub replies: Vec<Reply>,
    waits: Vec<Wait>,
    entries: Vec<usize>,
    open: Vec<usize>,
}

impl Resolved {
    /// Takes one trace's spans, sorted by [`identity`] and free of duplicates.
    pub fn resolve(&mut self, spans: &[TraceSpan]) {
        debug_assert!(spans.is_sorted_by(|a, b| identity(a) < identity(b)));
        self.link(spans);
        self.replies.clear();
        self.waits.clear();
        let mut entries = std::mem::take(&mut self.entries);
        entries.clear();
        entries.extend((0..spans.len()).filter(|&it| self.relations[it].entry));
        entries.sort_unstable_by_key(|&it| {
            (self.relations[it].parent, spans[it].owner, spans[it].untimed, spans[it].start, it)
        });
        entries.iter().for_each(|&entry| self.enter(spans, entry));
        self.entries = entries;
        for Reply { time, waits, .. } in &self.replies {
            let (waits, clip) =
                (&mut self.waits[waits.clone()], |at: Nanos| at.clamp(time.start, time.end));
            waits.iter_mut().for_each(|it| it.time = clip(it.time.start)..clip(it.time.end));
            waits.sort_unstable_by_key(|it| (it.time.start, it.span));
        }
    }

    /// A reply's waits, earliest first and clipped to it.
    pub fn waits(&self, reply: &Reply) -> &[Wait] {
        &self.waits[reply.waits.clone()]
    }

    /// The stretches of a reply in which it waited for nobody. Their sum is its self time.
    pub fn work(&self, reply: &Reply) -> impl Iterator<Item = Range<Nanos>> {
        let waits = self.waits(reply).iter().map(|wait| wait.time.clone());
        let mut free_at = reply.time.start;
        waits.chain(std::iter::once(reply.time.end..reply.time.end)).filter_map(move |wait| {
            let gap = free_at..wait.start;
            free_at = free_at.max(wait.end);
            (!gap.is_empty()).then_some(gap)
        })
    }

    pub fn self_time(&self, reply: &Reply) -> Nanos {
        self.work(reply).map(|gap| gap.end - gap.start).sum()
    }

    fn link(&mut self, spans: &[TraceSpan]) {
        self.relations.clear();
        self.relations.resize(spans.len(), SpanRelation::default());
        for (index, span) in spans.iter().enumerate() {
            let parent = parent_of(spans, index);
            let entry = !span.kind.sends()
                && parent.map(|it| &spans[it]).is_none_or(|parent| {
                    parent.owner != span.owner
                        || parent.kind.sends() && span.kind != SpanKind::Internal
                });
            (self.relations[index].parent, self.relations[index].entry) = (parent, entry);
            let Some(parent) = parent else { continue };
            let relation = &mut self.relations[parent];
            relation.answered |= entry;
            relation.delegates |= [span.kind, spans[parent].kind] == [SpanKind::Client; 2]
                && span.owner == spans[parent].owner;
            self.relations[index].next_sibling = relation.first_child.replace(index);
        }
    }

    /// Begins a reply, or adds to the last one where two server spans record the same call.
    fn enter(&mut self, spans: &[TraceSpan], entry: usize) {
        let (span, parent, waits_before) =
            (&spans[entry], self.relations[entry].parent, self.waits.len());
        self.find_waits(spans, entry);
        let handlers = children(&self.relations, entry).filter(|&it| {
            span.kind == SpanKind::Consumer
                && spans[it].kind == SpanKind::Internal
                && !self.relations[it].entry
        });
        let end =
            handlers.filter(|_| !span.untimed).map(|it| spans[it].end).fold(span.end, Nanos::max);
        let same_call = |last: &&mut Reply| {
            parent.is_some_and(|it| spans[it].kind == SpanKind::Client)
                && (last.parent, spans[last.entry].owner) == (parent, span.owner)
                && !span.untimed
                && span.start < last.time.end
        };
        match self.replies.last_mut().filter(same_call) {
            Some(last) => {
                last.time.end = last.time.end.max(end);
                last.failed |= span.failed;
                last.waits.end = self.waits.len();
            }
            None => self.replies.push(Reply {
                entry,
                parent,
                time: span.start..end,
                untimed: span.untimed,
                failed: span.failed,
                waits: waits_before..self.waits.len(),
            }),
        }
    }

    /// Walks down from an entry. It stops at every other entry, so parents in a circle cannot trap it.
    fn find_waits(&mut self, spans: &[TraceSpan], entry: usize) {
        self.open.push(entry);
        while let Some(parent) = self.open.pop() {
            for child in children(&self.relations, parent) {
                let (span, entry) = (&spans[child], self.relations[child].entry);
                if span.follows
                    || span.kind == SpanKind::Producer
                    || entry && span.kind == SpanKind::Consumer
                {
                    continue;
                } else if !entry && span.kind != SpanKind::Client {
                    self.open.push(child);
                } else if !span.untimed {
                    self.waits.push(Wait { span: child, time: span.start..span.end });
                }
            }
        }
    }
}

fn children(relations: &[SpanRelation], parent: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(relations[parent].first_child, |&it| relations[it].next_sibling)
}

/// In Zipkin both sides of a call may share one id. The server half is then the child of the client
/// half, and the parent of all that names the id.
fn parent_of(spans: &[TraceSpan], index: usize) -> Option<usize> {
    let span = &spans[index];
    let first = |id: u64, kind: SpanKind| {
        let found = spans.partition_point(|it| (it.id, it.kind) < (id, kind));
        spans.get(found).filter(|it| it.id == id).map(|it| (found, it.kind))
    };
    if span.kind == SpanKind::Server
        && spans.get(index + 1).is_some_and(|next| next.id == span.id)
        && let Some((client, SpanKind::Client)) = first(span.id, SpanKind::Client)
    {
        return Some(client);
    }
    let (found, kind) = first(span.parent, SpanKind::Server).filter(|_| span.parent != span.id)?;
    if spans.get(found + 1).is_none_or(|next| next.id != span.parent) {
        return Some(found);
    }
    // Several spans have the parent's id. Take the last of the child's own object to begin before it.
    let after =
        spans.partition_point(|it| identity(it) <= (span.parent, kind, span.owner, span.start));
    let is_own = |&it: &usize| {
        spans
            .get(it)
            .is_some_and(|it| (it.id, it.kind, it.owner) == (span.parent, kind, span.owner))
    };
    Some([after.saturating_sub(1), after].into_iter().find(is_own).unwrap_or(found))
}
