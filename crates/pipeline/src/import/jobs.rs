//! The job table: one row for each job, and a column for each resource.

use std::{
    collections::{HashMap, HashSet},
    io::Read,
    str::FromStr,
};

use slackline_base::{
    files::{
        Fault,
        table::{Headings, Row, TableReader, names_a_sum},
    },
    items::{Id, alike, folded},
    random::{Distribution, Family},
    units::{Seconds, TimeUnit, parse_number},
};

use super::{
    Imported,
    extra_columns::{ExtraCell, ExtraColumn, JobNames, names_in},
};
use crate::{DataTable, Job, JobTask, Pipeline, Resource, Tokens};

/// The headings that are not resources.
const KNOWN: [&str; 11] = [
    "job",
    "after",
    "duration",
    "sd",
    "sql",
    "command",
    "reads",
    "writes",
    "retries",
    "retry delay",
    "timeout",
];

const MAX_COLUMNS: usize = 256;

/// What people call the column `after`. Under another name, numbered jobs would pass for demands.
const AFTER: [&str; 4] = ["after", "depends on", "dependencies", "predecessors"];

/// A resource's name and capacity, as in `cpu=8` or `memory=4GB`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capacity {
    /// The resource's name.
    pub name: String,
    amount: String,
}

impl FromStr for Capacity {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, amount) = text.rsplit_once('=').unwrap_or_default();
        if name.trim().is_empty() {
            return Err("write a name and a number, such as cpu=8");
        }
        Ok(Self { name: name.trim().to_owned(), amount: amount.to_owned() })
    }
}

impl Capacity {
    /// Gives a pipeline's resource this capacity, or says why not.
    pub fn apply(&self, pipeline: &mut Pipeline) -> Result<(), String> {
        let Some(resource) = pipeline.find_resource(&self.name) else {
            let names: Vec<String> = pipeline.resources.iter().map(Resource::label).collect();
            return Err(match names.join("\", \"") {
                names if names.is_empty() => "has no resources. Leave --capacity out.".to_owned(),
                names => format!("has no resource \"{}\". Pick one of \"{names}\".", self.name),
            });
        };
        let capacity = self.tokens(&resource.unit)?;
        pipeline.put_resource(Resource { capacity, ..resource.clone() });
        Ok(())
    }

    /// The number of tokens, for a resource that counts in `unit`.
    fn tokens(&self, unit: &str) -> Result<Tokens, String> {
        parse_tokens(&self.amount, unit)
            .map_err(|error| format!("the capacity of \"{}\": {error}", self.name))
    }
}

/// Reads a whole number of tokens, perhaps with their unit. Where that is MB, GB are 1,000 of them.
pub fn parse_tokens(text: &str, unit: &str) -> Result<Tokens, String> {
    let (lower, unit) = (text.trim().to_lowercase(), unit.to_lowercase());
    let number = match lower.strip_suffix("gb").filter(|_| unit == "mb") {
        Some(gigabytes) => parse_number(gigabytes).map(|it| (it * 1e9).round() / 1e6),
        None => parse_number(lower.strip_suffix(&unit).unwrap_or(&lower)),
    };
    match number.map_err(|error| error.to_string())? {
        number if number < 0.0 => Err(format!("{number} is negative. Write 0 or more")),
        number if number > Resource::MAX_TOKENS.into() => Err(format!(
            "{} is over the limit of 2,000,000,000. Count in a larger unit",
            text.trim()
        )),
        number if number.fract() > 0.0 => {
            Err(format!("{number} is not a whole number. Count in a smaller unit"))
        }
        number => Ok(number as Tokens),
    }
}

fn known(headings: &Headings) -> usize {
    KnownColumns::of(headings).0.len()
}

/// Whether a table has the headings of jobs.
pub fn recognises(source: impl Read) -> bool {
    TableReader::read(source, known)
        .is_ok_and(|table| table.headings().find("job").is_some() && known(table.headings()) > 1)
}

/// A heading such as `timeout (min)`, and the unit of bare numbers below it.
fn with_unit(headings: &Headings, name: &str) -> Option<(usize, Option<TimeUnit>)> {
    headings.iter().enumerate().find_map(|(column, heading)| {
        let heading = heading.to_lowercase().replace(['_', '-'], " ");
        let unit = heading.strip_prefix(name)?.strip_prefix(|it: char| !it.is_alphabetic())?;
        Some((column, Some(TimeUnit::named(unit.trim_matches(|it: char| !it.is_alphabetic()))?)))
    })
}

/// Where each of the known columns is, with the unit of time that its heading gives.
struct KnownColumns(HashMap<&'static str, (usize, Option<TimeUnit>)>);

impl KnownColumns {
    fn of(headings: &Headings) -> Self {
        let named = |name| Some((headings.find(name)?, None));
        let find = |name| match name {
            "after" => AFTER.into_iter().find_map(named),
            "duration" | "sd" | "retry delay" | "timeout" => {
                with_unit(headings, name).or(named(name))
            }
            _ => named(name),
        };
        Self(KNOWN.into_iter().filter_map(|name| Some((name, find(name)?))).collect())
    }

    fn get(&self, name: &str) -> Option<usize> {
        self.0.get(name).map(|it| it.0)
    }

    /// A bare number counts in its heading's unit. That of `sd` is otherwise the duration's.
    fn time(&self, row: &Row, name: &str) -> Result<Option<Seconds>, Fault> {
        let stated = |name: &str| self.0.get(name)?.1;
        let unit = stated(name).or(stated("duration").filter(|_| name == "sd"));
        row.parse(self.get(name), |it| Seconds::parse_in(it, unit.unwrap_or(TimeUnit::SECOND)))
    }

    /// The job in a row, whose name is in the column `own`.
    fn job(&self, row: &Row, own: usize) -> Result<Job, Fault> {
        let time = |name| self.time(row, name);
        let list = |name| names_in(row.cell(self.get(name))).map(Id::from).collect();
        let task = match (row.cell(self.get("sql")), row.cell(self.get("command"))) {
            ("", "") => JobTask::Nothing,
            (sql, "") => JobTask::Sql(sql.replace("\r\n", "\n")),
            ("", command) => JobTask::Command(command.replace("\r\n", "\n")),
            _ => return Err(row.fault(own, "this job has SQL and a command. Keep one")),
        };
        let spread = time("sd")?.filter(|sd| sd.0 > 0.0);
        Ok(Job {
            id: match row.cell(own) {
                "" => return Err(row.fault(own, "this job has no name. Give it one")),
                name => name.into(),
            },
            duration: time("duration")?.map(|mean| match spread {
                Some(sd) => Family::LogNormal.with(mean, sd),
                None => Distribution::Fixed(mean),
            }),
            after: list("after"),
            reads: list("reads"),
            writes: list("writes"),
            task,
            retries: row.parse(self.get("retries"), |it| parse_tokens(it, ""))?.unwrap_or(0),
            retry_delay: time("retry delay")?.unwrap_or_default(),
            timeout: time("timeout")?,
            ..Job::default()
        })
    }
}

/// The resource that a heading such as `cpu` or `Memory (GB)` stands for.
fn resource(heading: &str) -> Resource {
    match heading.strip_suffix(')').and_then(|it| it.rsplit_once('(')) {
        Some((name, unit)) if !name.trim().is_empty() => {
            Resource { unit: unit.trim().to_owned(), ..Resource::named(name.trim(), 0) }
        }
        _ => Resource::named(heading, 0),
    }
}

/// The columns that the capacities name, each with its resource.
fn limited(
    table: &TableReader,
    capacities: &[Capacity],
) -> Result<HashMap<usize, Resource>, Fault> {
    let headings = table.headings();
    let limit = |capacity: &Capacity| {
        let named = headings.iter().position(|it| alike(&resource(it).label(), &capacity.name));
        let column = named.map_or_else(|| headings.require(&capacity.name), Ok)?;
        let resource = resource(headings.iter().nth(column).unwrap_or_default());
        let capacity = capacity.tokens(&resource.unit).map_err(Fault::new)?;
        Ok((column, Resource { capacity, ..resource }))
    };
    capacities.iter().map(limit).collect()
}

/// Reads the jobs. Without a list of capacities, each further column of whole numbers is a
/// resource that is not limited yet.
pub fn read(bytes: &[u8], capacities: Option<&[Capacity]>) -> Result<Imported, Fault> {
    let mut table = TableReader::read(bytes, known)?;
    let (columns, own) = (KnownColumns::of(table.headings()), table.headings().require("job")?);
    if table.headings().names().count() > MAX_COLUMNS {
        return Err(Fault::new("is over the limit of 256 columns for jobs. Remove some"));
    }
    let limited = limited(&table, capacities.unwrap_or_default())?;
    // The further columns, each with its demands by row for as long as it may be a resource.
    let mut further = Vec::new();
    let mut seen = HashSet::new();
    for (column, heading) in table.headings().iter().enumerate().filter(|(_, it)| !it.is_empty()) {
        let (resource, is_limited) = (resource(heading), limited.contains_key(&column));
        let is_known = columns.0.values().any(|it| it.0 == column);
        if !seen.insert(folded(&resource.label())) {
            return Err(table.heading_row().fault(column, "this heading is here twice. Keep one"));
        } else if is_known && is_limited {
            return Err(table.heading_row().fault(column, "this is no resource. Name another"));
        } else if !is_known {
            let demands = (is_limited || capacities.is_none()).then(Vec::new);
            let text = ExtraColumn { heading: heading.to_owned(), cells: Vec::new() };
            further.push((column, resource, demands, text));
        }
    }

    let (mut pipeline, mut rows) = (Pipeline::default(), Vec::new());
    while let Some(row) = table.next_row()? {
        let job = columns.job(&row, own)?;
        if let Some(first) = pipeline.jobs.position(&job.id) {
            let message = format!("\"{}\" is also in row {}. Rename one", job.id, rows[first]);
            return Err(row.fault(own, message));
        } else if rows.len() == Pipeline::MAX_JOBS {
            return Err(row.fault(own, "this is over the limit of 50,000 jobs. Split it"));
        }
        for (column, resource, demands, text) in &mut further {
            let cell = row.cell(*column);
            if !cell.is_empty() && !limited.contains_key(column) {
                let (job, row) = (job.id.clone(), row.number());
                text.cells.push(ExtraCell { job, row, text: cell.into() });
            }
            let Some(list) = demands else { continue };
            match row.parse(*column, |it| parse_tokens(it, &resource.unit)) {
                Ok(tokens) => list.push(tokens.unwrap_or(0)),
                Err(fault) if limited.contains_key(column) => return Err(fault),
                Err(_) => *demands = None,
            }
        }
        rows.push(row.number());
        pipeline.jobs.put(job);
    }
    if rows.is_empty() {
        return Err(Fault::new("has no jobs. Add a row for each below the headings"));
    }
    let total = pipeline.jobs.iter().skip(2).next_back().filter(|job| is_total(job)).cloned();
    pipeline.jobs.retain(|job| total.as_ref().is_none_or(|total| total.id != job.id));
    let names = JobNames::of(&pipeline);
    link(&mut pipeline, &names, &rows)?;

    let (mut unlimited, mut unused) = (Vec::new(), Vec::new());
    for (column, resource, demands, mut text) in further {
        text.cells.retain(|cell| pipeline.jobs.contains(&cell.job));
        if text.add_dependencies(&mut pipeline, &names)? {
            continue;
        }
        pipeline.doubts.extend(text.doubt(&names));
        let given = limited.get(&column).map(|it| it.capacity);
        // A user who gave some capacities has already chosen which columns are resources.
        let uncapped = text.doubt_without_capacity().filter(|_| limited.is_empty());
        let Some(demands) = demands.filter(|it| given.is_some() || it.iter().any(|&it| it > 0))
        else {
            unused.push(resource.label());
            pipeline.doubts.extend(uncapped);
            continue;
        };
        if given.is_none() {
            unlimited.push(resource.label());
        }
        pipeline.doubts.extend(uncapped.map(|doubt| doubt.about(&resource.id)));
        add_resource(&mut pipeline, resource, given, demands);
    }
    let note = |names: Vec<String>, text: &str| {
        (!names.is_empty()).then(|| text.replace("{}", &names.join("\", \"")))
    };
    let notes = [
        total.map(|it| {
            format!("Left out the last row, \"{}\", as a sum. Rename it if it is a job.", it.id)
        }),
        note(unlimited, "Nothing limits \"{}\" yet. Set a capacity for each."),
        note(unused, "Left out \"{}\". A resource is a column of whole numbers with a capacity."),
    ];
    Ok((pipeline, notes.into_iter().flatten().collect()))
}

/// Whether a last row is the sum that a spreadsheet has below its jobs.
fn is_total(job: &Job) -> bool {
    let is_bare = job.task == JobTask::Nothing && job.after.is_empty() && job.reads.is_empty();
    is_bare && names_a_sum(job.id.as_str())
}

fn add_resource(
    pipeline: &mut Pipeline,
    resource: Resource,
    capacity: Option<Tokens>,
    demands: Vec<Tokens>,
) {
    for (job, tokens) in pipeline.jobs.iter_mut().zip(demands) {
        job.set_demand(&resource.id, tokens);
    }
    let capacity = capacity.unwrap_or_else(|| pipeline.total_demand(&resource.id));
    pipeline.resources.put(Resource { capacity, ..resource });
}

/// Finds the jobs that `after` names, in any letter case, and adds the tables that jobs name.
/// A table is a source unless a job writes it without reading it.
fn link(pipeline: &mut Pipeline, names: &JobNames, rows: &[usize]) -> Result<(), Fault> {
    let jobs = pipeline.jobs.clone();
    let mut spellings: HashMap<String, Id> = HashMap::new();
    for (job, row) in jobs.iter().zip(rows) {
        let mut job = job.clone();
        for id in job.after.iter_mut().filter(|id| !jobs.contains(id)) {
            *id = names.require(id.as_str(), *row, "after")?;
        }
        for id in job.reads.iter_mut().chain(&mut job.writes) {
            *id = spellings.entry(folded(id.as_str())).or_insert(id.clone()).clone();
        }
        let reads: HashSet<&Id> = job.reads.iter().collect();
        for id in job.reads.iter().chain(&job.writes) {
            let source = reads.contains(id) && pipeline.tables.get(id).is_none_or(|it| it.source);
            pipeline.tables.put(DataTable { id: id.clone(), source, ..Default::default() });
        }
        pipeline.jobs.put(job);
    }
    Ok(())
}
