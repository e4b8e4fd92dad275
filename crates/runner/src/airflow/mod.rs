//! A pipeline as an Airflow 3 DAG that stays within every capacity, in whatever order Airflow runs it.
//!
//! Invariant: what the user wrote appears only inside Python strings, and never as a template.

mod handover;

use std::{collections::HashSet, fmt::Write};

use handover::Handovers;
use slackline_base::{files::Fault, progress::Progress, units::count};
use slackline_pipeline::{
    ByJob, Job, JobIndex, JobTask, Pipeline, PipelinePlan, ScheduleEffort, schedule,
};

use crate::{SqlScript, preview::note_on_idle_jobs, settings::settings};

/// The search for edges keeps a bit for every pair of jobs.
const MAX_JOBS: usize = 10_000;

const IMPORTS: &str = r#"
from datetime import timedelta
from pathlib import Path

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, literal
"#;

const COMMAND: &str = r#"
# Where commands run.
FOLDER = str(Path(__file__).parent)


def command(task_id, text, **options):
    # Without the line break, Airflow would take text that ends in .sh for a script to copy here.
    return BashOperator(
        task_id=task_id,
        bash_command=literal(text + "\n"),
        cwd=literal(FOLDER),
        skip_on_exit_code=None,
        do_xcom_push=False,
        **options,
    )
"#;

const SQL: &str = r#"
from airflow.providers.common.sql.operators.sql import BaseSQLOperator

# The Airflow connection on which SQL runs.
CONNECTION = "slackline"


def transaction(cursor, begin, statements):
    """Runs statements together. One that PostgreSQL refuses in a transaction runs on its own."""
    cursor.execute(begin)
    for number, statement in enumerate(statements):
        try:
            cursor.execute(statement)
        except Exception as error:
            code = getattr(error, "pgcode", None) or getattr(error, "sqlstate", None)
            if code not in ("25001", "2D000") or statement.upper().startswith("SET"):
                raise
            cursor.execute("ROLLBACK")
            transaction(cursor, begin, statements[:number])
            cursor.execute(statement)
            return transaction(cursor, begin, statements[number + 1 :])
    cursor.execute("COMMIT")


class SqlJob(BaseSQLOperator):
    """Each step is a statement, or a list of a BEGIN and the statements of its transaction."""

    def __init__(self, *, steps, **options):
        super().__init__(**options)
        self.steps = steps

    def execute(self, context):
        connection = self.get_db_hook().get_conn()
        try:
            connection.autocommit = True
            cursor = connection.cursor()
            for step in self.steps:
                self.log.info("Running %s", step)
                if isinstance(step, str):
                    cursor.execute(step)
                else:
                    transaction(cursor, step[0], step[1:])
        finally:
            connection.close()


def sql(task_id, steps, **options):
    return SqlJob(task_id=task_id, conn_id=CONNECTION, steps=steps, **options)
"#;

const GATE: &str = r#"

def gate(task):
    """Opens once a task and the gates before it are over, whether they succeeded or not."""
    return task >> EmptyOperator(task_id=f"{task.task_id}.over", trigger_rule="all_done")

"#;

/// The DAG's file, and what its user should know.
pub fn write(pipeline: &Pipeline) -> Result<(Vec<u8>, Vec<String>), Fault> {
    if pipeline.jobs.len() > MAX_JOBS {
        return Err(Fault::new("cannot hold over 10,000 jobs. Split the pipeline"));
    }
    let plan = pipeline.plan().map_err(|it| Fault::new(it.message.trim_end_matches('.')))?;
    let timetable =
        schedule(&plan, &ScheduleEffort::steady(&plan), &Progress::default(), drop).timetable;
    let handovers = Handovers::along(&plan, &timetable);
    let notes = notes(pipeline, &plan, &handovers);
    let mut text = String::new();
    Dag { pipeline, plan: &plan, handovers: &handovers, ids: task_ids(pipeline) }
        .write(&notes, &mut text)
        .map_err(Fault::new)?;
    Ok((text.into_bytes(), notes))
}

fn notes(pipeline: &Pipeline, plan: &PipelinePlan, handovers: &Handovers) -> Vec<String> {
    let mut notes = vec![match handovers.added() {
        0 => "No edge is added: every order stays within the capacities as it is.".to_owned(),
        added => format!(
            "With {}, every order stays within the capacities. The DAG then takes {}, against {} \
             without them and beyond the capacities.",
            count(added, "added edge"),
            handovers.finish(plan, plan.durations()),
            plan.critical_path(),
        ),
    }];
    if handovers.added() > 0 {
        notes.push(handovers.against_admission(pipeline, plan));
    }
    if pipeline.jobs.iter().any(Job::is_sql) {
        notes.push("SQL runs on the Airflow connection \"slackline\". Create it first.".to_owned());
    }
    notes.extend(note_on_idle_jobs(pipeline));
    notes
}

/// A name as Airflow allows it. Dots are kept for the tasks that are no jobs.
fn identifier(name: &str, fallback: &str) -> String {
    let words = name.split(|it: char| !it.is_ascii_alphanumeric() && it != '_' && it != '-');
    let mut id = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    id.truncate(200);
    if id.is_empty() { fallback.to_owned() } else { id }
}

/// One for each job, distinct even to a database that ignores letter case.
fn task_ids(pipeline: &Pipeline) -> ByJob<String> {
    let mut taken = HashSet::new();
    let id = |(number, job): (usize, &Job)| {
        let plain = identifier(&job.label(), "job");
        let numbered = (number + 1..).map(|number| format!("{plain}_{number}"));
        let mut candidates = [plain.clone()].into_iter().chain(numbered);
        candidates.find(|id| taken.insert(id.to_lowercase())).unwrap_or_default()
    };
    pipeline.jobs.iter().enumerate().map(id).collect()
}

/// A Python string, in one piece for each of its lines. JSON's escapes are all Python's too.
fn string(text: &str, indent: usize) -> String {
    let pieces = text.split_inclusive('\n').chain(text.is_empty().then_some(""));
    let pieces: Vec<String> = pieces.map(|it| serde_json::Value::from(it).to_string()).collect();
    pieces.join(&format!("\n{:indent$}", ""))
}

/// What the runner would send for some SQL, as the steps of a `SqlJob` in Python.
fn steps(pipeline: &Pipeline, job: &Job, sql: &str) -> Vec<String> {
    // Airflow's own time-out ends the task, but leaves its statement running.
    let milliseconds = job.timeout.map(|limit| ((limit.0 * 1e3).ceil() as i32).max(1));
    let mut settings = settings(pipeline, job);
    settings.extend(milliseconds.map(|limit| format!("SET statement_timeout = {limit}")));
    let script = SqlScript::new(sql);
    let parts = script.parts().map(|part| {
        let own = script.statements[part.statements].iter().map(|it| it.text);
        if !part.in_transaction {
            return own.map(|text| string(text, 12)).collect();
        }
        let line = |text| format!("{:16}{},\n", "", string(text, 16));
        let lines: String = [script.begin].into_iter().chain(own).map(line).collect();
        format!("[\n{lines}{:12}]", "")
    });
    settings.iter().map(|setting| string(setting, 12)).chain(parts).collect()
}

struct Dag<'a> {
    pipeline: &'a Pipeline,
    plan: &'a PipelinePlan,
    handovers: &'a Handovers,
    ids: ByJob<String>,
}

impl Dag<'_> {
    fn write(&self, notes: &[String], out: &mut String) -> std::fmt::Result {
        let Self { pipeline, .. } = self;

        writeln!(out, "# An Airflow 3 DAG, written by Slackline.")?;
        notes.iter().try_for_each(|note| writeln!(out, "# {}", note.replace(". ", ".\n# ")))?;
        out.push_str(IMPORTS);
        if pipeline.jobs.iter().any(Job::is_command) {
            out.push_str(COMMAND);
        }
        if pipeline.jobs.iter().any(Job::is_sql) {
            out.push_str(SQL);
        }
        out.push_str(GATE);
        writeln!(out, "\nwith DAG(")?;
        writeln!(out, "    dag_id={:?},", identifier(&pipeline.label(), "pipeline"))?;
        writeln!(out, "    dag_display_name={},", string(&pipeline.label(), 0))?;
        writeln!(out, "    schedule=None,\n    max_active_runs=1,")?;
        writeln!(out, "    max_active_tasks={},", pipeline.jobs.len().max(1))?;
        writeln!(out, ") as dag:\n    job, over = {{}}, {{}}")?;
        self.handovers.order.iter().try_for_each(|&job| self.task(job, out))?;
        self.edges(out)
    }

    fn task(&self, number: JobIndex, out: &mut String) -> std::fmt::Result {
        let (job, id) = (&self.pipeline.jobs[number], &self.ids[number]);
        // The fields that are skipped here reach the DAG as its name, its settings and its edges.
        let Job {
            task,
            retries,
            retry_delay,
            timeout,
            id: _,
            name: _,
            duration: _,
            needs: _,
            reads: _,
            writes: _,
            after: _,
            gates: _,
            measured: _,
            at: _,
        } = job;
        let list = match task {
            JobTask::Sql(sql) => steps(self.pipeline, job, sql),
            _ => Vec::new(),
        };
        write!(out, "    job[{id:?}] = ")?;
        match task {
            JobTask::Command(text) => {
                writeln!(out, "command(\n        {id:?},\n        {},", string(text, 8))?
            }
            _ if list.is_empty() => writeln!(out, "EmptyOperator(\n        task_id={id:?},")?,
            _ => {
                writeln!(out, "sql(\n        {id:?},\n        [")?;
                list.iter().try_for_each(|it| writeln!(out, "            {it},"))?;
                writeln!(out, "        ],")?;
            }
        }
        if job.label() != *id {
            let name: String = job.label().chars().take(250).collect();
            writeln!(out, "        task_display_name={},", string(&name, 0))?;
        }
        writeln!(out, "        retries={retries},")?;
        if *retries > 0 {
            writeln!(out, "        retry_delay=timedelta(seconds={}),", retry_delay.0)?;
        }
        if let Some(limit) = timeout {
            writeln!(out, "        execution_timeout=timedelta(seconds={}),", limit.0)?;
        }
        writeln!(out, "    )")
    }

    fn edges(&self, out: &mut String) -> std::fmt::Result {
        let Self { plan, handovers, ids, .. } = self;
        let edge = |out: &mut String, from: (&str, JobIndex), to: (&str, JobIndex)| {
            writeln!(out, "    {}[{:?}] >> {}[{:?}]", from.0, ids[from.1], to.0, ids[to.1])
        };
        writeln!(out, "\n    # What each job depends on.")?;
        for &job in &handovers.order {
            plan.before(job).iter().try_for_each(|&it| edge(out, ("job", it), ("job", job)))?;
        }
        if handovers.added() == 0 {
            return Ok(());
        }
        writeln!(
            out,
            "\n    # Whose tokens each job takes over. Without these, capacities do not hold."
        )?;
        let gated = handovers.gated();
        for &job in &handovers.order {
            if gated[job] {
                writeln!(out, "    over[{0:?}] = gate(job[{0:?}])", ids[job])?;
            }
            for giver in &handovers.givers[job] {
                if giver.is_added {
                    edge(out, ("over", giver.job), ("job", job))?;
                }
                if gated[job] {
                    edge(out, ("over", giver.job), ("over", job))?;
                }
            }
        }
        writeln!(
            out,
            "\n    # A run has the state of its last tasks, and a gate always succeeds."
        )?;
        writeln!(out, "    end = EmptyOperator(task_id=\"all.done\")")?;
        let mut last = handovers.order.iter().filter(|&&job| plan.after(job).is_empty());
        last.try_for_each(|&job| writeln!(out, "    job[{:?}] >> end", ids[job]))
    }
}
