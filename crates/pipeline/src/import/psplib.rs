//! PSPLIB's single-mode `.sm` files. A job's name is its number, and one period is a second.

use slackline_base::{files::Fault, items::Id, units::Seconds};

use super::Imported;
use crate::{Job, Pipeline, Resource, Tokens};

const PRECEDENCES: &str = "PRECEDENCE RELATIONS";
const REQUESTS: &str = "REQUESTS/DURATIONS";
const CAPACITIES: &str = "RESOURCEAVAILABILITIES";

pub fn recognises(text: &str) -> bool {
    text.trim_start().starts_with("***") && text.contains(PRECEDENCES)
}

/// The numbers on a line, and that line's own number.
type NumberRow = (usize, Vec<Tokens>);

/// The rows of numbers between a title and the next row of stars.
fn section(text: &str, title: &str) -> Result<Vec<NumberRow>, Fault> {
    let lines = (1..).zip(text.lines().map(str::trim)).skip_while(|(_, it)| !it.starts_with(title));
    let rows: Vec<NumberRow> = lines
        .take_while(|(_, line)| !line.starts_with('*'))
        .filter(|(_, line)| line.starts_with(|it: char| it.is_ascii_digit()))
        .map(|(number, line)| {
            let cells: Result<_, _> = line.split_whitespace().map(str::parse).collect();
            let fault = |_| Fault::on_line(number, "this is not a row of whole numbers. Mend it");
            Ok((number, cells.map_err(fault)?))
        })
        .collect::<Result<_, Fault>>()?;
    if rows.is_empty() {
        return Err(Fault::new(format_args!(
            "has no rows under {title}. It may be cut short: get it again"
        )));
    }
    Ok(rows)
}

pub fn read(text: &str) -> Result<Imported, Fault> {
    refuse_budgets(text)?;
    let capacities = section(text, CAPACITIES)?.swap_remove(0).1;
    let resources = (1..).zip(capacities).map(|(i, it)| Resource::named(&format!("R{i}"), it));
    let mut pipeline = Pipeline { resources: resources.collect(), ..Pipeline::default() };
    let precedences = section(text, PRECEDENCES)?;
    if let Some((line, _)) = precedences.iter().find(|(_, row)| row.get(1) > Some(&1)) {
        return Err(Fault::on_line(*line, "this job has several modes. Use a single-mode file"));
    }

    for (line, row) in section(text, REQUESTS)? {
        let width = pipeline.resources.len();
        let Some((&[number, _, time], demands)) =
            row.split_first_chunk().filter(|(_, demands)| demands.len() == width)
        else {
            let wanted = format!("a job, a mode, a duration and {width} demands");
            return Err(Fault::on_line(line, format_args!("this row needs {wanted}. Mend it")));
        };
        let needs = pipeline.resources.iter().map(|it| it.id.clone()).zip(demands.iter().copied());
        let job = Job {
            needs: needs.filter(|&(_, tokens)| tokens > 0).collect(),
            ..Job::taking(number.to_string(), Seconds(time.into()))
        };
        if pipeline.jobs.contains(&job.id) {
            return Err(Fault::on_line(line, format_args!("job {number} is here twice. Keep one")));
        }
        pipeline.jobs.put(job);
    }

    for (line, row) in precedences {
        let Some((&[number, ..], successors)) =
            row.split_first_chunk::<3>().filter(|(head, rest)| head[2] as usize == rest.len())
        else {
            let message = "the successors are not as many as the row says. Mend it";
            return Err(Fault::on_line(line, message));
        };
        let unknown = |job| {
            Fault::on_line(line, format_args!("job {job} has no row under {REQUESTS}. Add it"))
        };
        let id = Id::from(number.to_string());
        pipeline.jobs.get(&id).ok_or_else(|| unknown(number))?;
        for &later in successors {
            let job = pipeline.jobs.get_mut(&later.to_string().into());
            job.ok_or_else(|| unknown(later))?.after.push(id.clone());
        }
    }
    Ok((pipeline, Vec::new()))
}

/// Jobs return their tokens here, so a resource that is used up cannot be modelled.
fn refuse_budgets(text: &str) -> Result<(), Fault> {
    for (number, line) in (1..).zip(text.lines()) {
        if let Some((kind, amount)) = line.split_once(':')
            && (kind.contains("nonrenewable") || kind.contains("doubly constrained"))
            && amount.split_whitespace().next().is_some_and(|it| it != "0")
        {
            let message = "some resources are used up. Use a file with renewable ones only";
            return Err(Fault::on_line(number, message));
        }
    }
    Ok(())
}
