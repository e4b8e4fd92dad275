//! Gathers the records of any kind of log into instances.

use std::collections::{HashMap, VecDeque};

use indexmap::IndexMap;
use rayon::slice::ParallelSliceMut;

use super::stamp::{DateOrder, Dates, Stamp};
use crate::{
    calibration::{Instance, Log},
    formats::Fault,
    items::{folded, spaced},
    units::parse_number,
};

const MAX_RECORDS: usize = 20_000_000;

/// One row or event, as text. A field that it lacks is empty.
#[derive(Clone, Copy, Default)]
pub struct Record<'a> {
    pub case: &'a str,
    pub activity: &'a str,
    pub resource: &'a str,
    pub start: &'a str,
    pub end: &'a str,
    /// `start` or `complete`, where a record is one event and `end` is its time.
    pub transition: &'a str,
}

/// Numbers names, which are the same in any letter case and with any white space. It keeps the first spelling.
#[derive(Default)]
struct Names {
    spellings: HashMap<String, u32, foldhash::fast::RandomState>,
    folded: IndexMap<String, String>,
}

impl Names {
    fn number(&mut self, name: &str) -> u32 {
        self.spellings.get(name).copied().unwrap_or_else(|| {
            let entry = self.folded.entry(folded(name));
            let number = entry.index() as u32;
            entry.or_insert_with(|| spaced(name));
            self.spellings.insert(name.to_owned(), number);
            number
        })
    }
}

pub struct Collector {
    pub dates: Dates,
    /// Those of the table, if it is one.
    pub headings: Vec<String>,
    cases: HashMap<Box<str>, u32, foldhash::fast::RandomState>,
    activities: Names,
    resources: Names,
    instances: Vec<Instance>,
    /// Single events, each with whether it is a start.
    events: Vec<(Instance, bool)>,
    passed_over: usize,
}

impl Collector {
    pub fn new(order: DateOrder) -> Self {
        let (cases, activities, resources, instances, events) = Default::default();
        Self {
            dates: Dates::new(order),
            headings: Vec::new(),
            cases,
            activities,
            resources,
            instances,
            events,
            passed_over: 0,
        }
    }

    /// An error says what is wrong, and the caller says where.
    pub fn add(
        &mut self,
        Record { case, activity, resource, start, end, transition }: Record,
    ) -> Result<(), String> {
        let is = |name: &str| transition.eq_ignore_ascii_case(name);
        if !(transition.is_empty() || is("start") || is("complete")) {
            self.passed_over += 1;
            return Ok(());
        } else if case.is_empty() || activity.is_empty() {
            return Err(
                "the case or the activity is empty. Fill it in, or delete the row".to_owned()
            );
        } else if self.instances.len() + self.events.len() >= MAX_RECORDS {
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
        let (Some(Stamp(from, offset)), Some(Stamp(until, _))) = (began.or(ended), ended.or(began))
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
        let instance = Instance {
            case: self.case(case)?,
            activity: self.activities.number(activity),
            resource: (!resource.is_empty()).then(|| self.resources.number(resource)),
            offset,
            times: [from, until],
        };
        match (began, ended) {
            (Some(_), Some(_)) => self.instances.push(instance),
            _ => self.events.push((instance, is("start") || ended.is_none())),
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

    /// Pairs each end with the oldest open start of the same case, activity and resource.
    pub fn finish(mut self) -> Result<Log, Fault> {
        if self.dates.seem_year_first() {
            let fault =
                "has dates that seem to begin with a year of two digits. Write years in four";
            return Err(Fault::new(fault));
        }
        self.events.par_sort_by(|(a, a_starts), (b, b_starts)| {
            a.times[0].total_cmp(&b.times[0]).then(b_starts.cmp(a_starts))
        });
        let (mut open, mut unpaired): (HashMap<_, VecDeque<Instance>>, usize) = Default::default();
        let has_starts =
            !self.instances.is_empty() || self.events.iter().any(|(_, starts)| *starts);
        for (event, starts) in self.events {
            let key = (event.case, event.activity, event.resource);
            let waiting = open.entry(key).or_default();
            if starts {
                waiting.push_back(event);
                continue;
            }
            let start = waiting.pop_front();
            if waiting.is_empty() {
                open.remove(&key);
            }
            unpaired += usize::from(start.is_none());
            self.instances.push(start.map_or(event, |start| Instance {
                times: [start.times[0], event.times[0]],
                ..start
            }));
        }
        if self.instances.is_empty() || !has_starts {
            return Err(Fault::new(
                "holds no activity with both a start and an end. Export the log with both times",
            ));
        }
        self.instances.par_sort_by(|a, b| {
            a.case
                .cmp(&b.case)
                .then(a.times[0].total_cmp(&b.times[0]))
                .then(a.times[1].total_cmp(&b.times[1]))
        });
        let [activities, resources] =
            [self.activities, self.resources].map(|names| names.folded.into_values().collect());
        Ok(Log {
            instances: self.instances,
            activities,
            resources,
            passed_over: self.passed_over,
            unpaired: unpaired + open.values().map(VecDeque::len).sum::<usize>(),
        })
    }
}
