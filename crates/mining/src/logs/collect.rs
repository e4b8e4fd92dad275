//! Gathers the records of any kind of log into instances.

use std::collections::HashMap;

use indexmap::IndexMap;
use rayon::slice::ParallelSliceMut;
use slackline_base::{
    files::Fault,
    items::{folded, spaced},
    units::parse_number,
};

use super::{
    lifecycle::{self, LifecycleEvent, LifecycleTransition},
    stamp::{DateOrder, Dates, Timestamp},
};
use crate::calibration::{ActivityInstance, Log};

const MAX_RECORDS: usize = 20_000_000;

/// One row or event, as text. A field that it lacks is empty.
#[derive(Clone, Copy, Default)]
pub struct LogRecord<'a> {
    pub case: &'a str,
    pub activity: &'a str,
    pub resource: &'a str,
    pub start: &'a str,
    pub end: &'a str,
    /// Such as `start` or `complete`, where a record is one event and `end` is its time.
    pub transition: &'a str,
    /// What the events of one piece of work share.
    pub label: &'a str,
}

/// Gives each name a number, ignoring letter case and white space. It keeps the first spelling.
#[derive(Default)]
struct Names {
    spellings: HashMap<String, usize, foldhash::fast::RandomState>,
    folded: IndexMap<String, String>,
}

impl Names {
    fn number(&mut self, name: &str) -> usize {
        self.spellings.get(name).copied().unwrap_or_else(|| {
            let entry = self.folded.entry(folded(name));
            let number = entry.index();
            entry.or_insert_with(|| spaced(name));
            self.spellings.insert(name.to_owned(), number);
            number
        })
    }
}

#[derive(Default)]
pub struct Collector {
    pub dates: Dates,
    /// The headings of the log, if it is a table.
    pub headings: Vec<String>,
    cases: HashMap<Box<str>, u32, foldhash::fast::RandomState>,
    activities: Names,
    resources: Names,
    labels: HashMap<Box<str>, u32, foldhash::fast::RandomState>,
    instances: Vec<ActivityInstance>,
    /// Those that were aborted, where each row has a start and an end.
    aborted: Vec<ActivityInstance>,
    events: Vec<LifecycleEvent>,
    passed_over: usize,
}

impl Collector {
    pub fn new(order: DateOrder) -> Self {
        Self { dates: Dates::new(order), ..Self::default() }
    }

    /// An error says what is wrong, and the caller says where.
    pub fn add(
        &mut self,
        LogRecord { case, activity, resource, start, end, transition, label }: LogRecord,
    ) -> Result<(), String> {
        let named = LifecycleTransition::named(transition);
        if named.is_none() && !transition.is_empty() {
            self.passed_over += 1;
            return Ok(());
        } else if case.is_empty() || activity.is_empty() {
            return Err(
                "the case or the activity is empty. Fill it in, or delete the row".to_owned()
            );
        } else if self.instances.len() + self.aborted.len() + self.events.len() >= MAX_RECORDS {
            return Err(
                "the log is over the limit of 20,000,000 rows. Export a shorter period".to_owned()
            );
        }
        let mut stamp = |text: &str| {
            let unread = || {
                format!("\"{text:.60}\" is not a date and time. Write it like 2024-01-31 09:30:00")
            };
            (!text.is_empty()).then(|| self.dates.read(text).ok_or_else(unread)).transpose()
        };
        let (began, ended) = (stamp(start)?, stamp(end)?);
        let (Some(Timestamp(from, offset)), Some(Timestamp(until, _))) =
            (began.or(ended), ended.or(began))
        else {
            return Err("there is no time. Fill it in, or delete the row".to_owned());
        };
        if until < from {
            // Under the other order of day and month it may be right.
            self.dates.contradicted |= self.dates.doubt().is_some();
            return Err(format!(
                "the end {end:?} is before the start {start:?}. Correct one of them"
            ));
        }
        let instance = ActivityInstance {
            case: self.case(case)?,
            activity: self.activities.number(activity).into(),
            resource: (!resource.is_empty()).then(|| self.resources.number(resource).into()),
            offset,
            times: [from, until],
            suspended: 0.0,
        };
        match (began.and(ended), named) {
            (Some(_), Some(LifecycleTransition::Abort)) => self.aborted.push(instance),
            (Some(_), Some(LifecycleTransition::Suspend | LifecycleTransition::Resume)) => {
                self.passed_over += 1
            }
            (Some(_), _) => self.instances.push(instance),
            (None, _) => {
                let transition = match named {
                    None | Some(LifecycleTransition::Complete) if ended.is_none() => {
                        LifecycleTransition::Start
                    }
                    named => named.unwrap_or(LifecycleTransition::Complete),
                };
                let next = self.labels.len() as u32;
                let label =
                    (!label.is_empty()).then(|| *self.labels.entry(label.into()).or_insert(next));
                self.events.push(LifecycleEvent { at: instance, transition, label });
            }
        }
        Ok(())
    }

    fn case(&mut self, id: &str) -> Result<u32, String> {
        if let Some(&number) = self.cases.get(id) {
            return Ok(number);
        } else if id.contains("E+") && parse_number(id).is_ok() {
            return Err(format!(
                "a spreadsheet has rounded the case to {id}, so different cases look the same. Export the column as text"
            ));
        }
        let number = self.cases.len() as u32;
        self.cases.insert(id.into(), number);
        Ok(number)
    }

    pub fn finish(self) -> Result<Log, Fault> {
        if self.dates.seem_year_first() {
            let fault =
                "has dates that seem to begin with a year of two digits. Write years in four";
            return Err(Fault::new(fault));
        }
        let has_starts = !self.instances.is_empty()
            || self.events.iter().any(|event| event.transition == LifecycleTransition::Start);
        let mut log = Log {
            instances: self.instances,
            aborted: self.aborted,
            activities: self.activities.folded.into_values().collect(),
            resources: self.resources.folded.into_values().collect(),
            passed_over: self.passed_over,
            unpaired: 0,
        };
        lifecycle::pair(self.events, &mut log);
        if log.instances.is_empty() || !has_starts {
            return Err(Fault::new(
                "holds no activity with both a start and an end. Export the log with both times",
            ));
        }
        log.aborted.sort_by_key(|it| it.case);
        log.instances.par_sort_by(|a, b| {
            let by_time = |edge: usize| a.times[edge].total_cmp(&b.times[edge]);
            a.case.cmp(&b.case).then(by_time(0)).then(by_time(1))
        });
        Ok(log)
    }
}
