//! Pairs the single events of a log into activity instances, by the standard lifecycle of XES.

use std::collections::{HashMap, VecDeque};

use rayon::slice::ParallelSliceMut;

use crate::calibration::{ActivityIndex, ActivityInstance, Log};

/// The most open instances of one activity and case that are searched for an event's own.
const SEARCHED: usize = 1000;

/// What an event does to a piece of work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LifecycleTransition {
    Start,
    Suspend,
    Resume,
    Complete,
    Abort,
}

impl LifecycleTransition {
    /// None for those that leave the work as it is, such as `schedule` and `reassign`.
    pub fn named(name: &str) -> Option<Self> {
        let names = [
            ("start", Self::Start),
            ("suspend", Self::Suspend),
            ("resume", Self::Resume),
            ("complete", Self::Complete),
            ("ate_abort", Self::Abort),
            ("pi_abort", Self::Abort),
        ];
        names.into_iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1)
    }
}

/// Something that happened at one moment.
#[derive(Clone, Copy)]
pub struct LifecycleEvent {
    /// Its case, activity, resource and time.
    pub at: ActivityInstance,
    pub transition: LifecycleTransition,
    /// Stands for its `concept:instance`, which all events of one piece of work share.
    pub label: Option<u32>,
}

/// Work that has started and not ended.
struct OpenWork {
    start: LifecycleEvent,
    suspended_since: Option<f64>,
}

/// The open work that an event belongs to. That is the work with the same label, or else the oldest
/// of the same resource, or else the oldest of all, which has then changed hands.
fn find(open: &VecDeque<OpenWork>, event: &LifecycleEvent) -> Option<usize> {
    let rank = |start: &LifecycleEvent| match (start.label, event.label) {
        (Some(own), Some(other)) => (own == other).then_some(0),
        _ if start.at.resource == event.at.resource => Some(1),
        _ => Some(2),
    };
    let ranked = open.iter().take(SEARCHED).zip(0..);
    ranked.filter_map(|(it, index)| Some((rank(&it.start)?, index))).min().map(|it| it.1)
}

/// Adds the instances that some events make to a log, and counts the events that make none.
pub fn pair(mut events: Vec<LifecycleEvent>, log: &mut Log) {
    events.par_sort_by(|a, b| {
        let comes_later = |event: &LifecycleEvent| event.transition != LifecycleTransition::Start;
        a.at.times[0].total_cmp(&b.at.times[0]).then(comes_later(a).cmp(&comes_later(b)))
    });
    let mut all_open: HashMap<(u32, ActivityIndex), VecDeque<OpenWork>> = HashMap::new();
    for event in events {
        let (key, now) = ((event.at.case, event.at.activity), event.at.times[0]);
        let open = all_open.entry(key).or_default();
        if event.transition == LifecycleTransition::Start {
            open.push_back(OpenWork { start: event, suspended_since: None });
        } else if let Some(index) = find(open, &event) {
            let OpenWork { start: LifecycleEvent { at: work, .. }, suspended_since } =
                &mut open[index];
            if let Some(since) = suspended_since.take() {
                work.suspended += now - since;
            }
            work.times[1] = now;
            work.resource = work.resource.or(event.at.resource);
            match event.transition {
                LifecycleTransition::Suspend => *suspended_since = Some(now),
                LifecycleTransition::Complete => {
                    log.instances.extend(open.remove(index).map(|it| it.start.at))
                }
                LifecycleTransition::Abort => {
                    log.aborted.extend(open.remove(index).map(|it| it.start.at))
                }
                LifecycleTransition::Start | LifecycleTransition::Resume => {}
            }
        } else if event.transition == LifecycleTransition::Complete {
            log.instances.push(event.at);
            log.unpaired += 1;
        } else {
            log.passed_over += 1;
        }
        if open.is_empty() {
            all_open.remove(&key);
        }
    }
    log.unpaired += all_open.values().map(VecDeque::len).sum::<usize>();
}
