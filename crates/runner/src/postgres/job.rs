//! One attempt at a job's SQL: its transactions, its output, and what it takes.

use std::time::Duration;

use slackline_base::units::count;
use tokio_postgres::{
    SimpleQueryMessage,
    error::{DbError, ErrorPosition, SqlState},
};

use super::{
    Database, Trail,
    session::{Session, SqlError, SqlListener},
};
use crate::{
    JobUsage, SqlScript, Statement, StatementGroup, attempt::Attempt, error::JobError,
    journal::JournalEvent, meter::Meter,
};

/// How many rows of a query's result go into the job's output.
const ROWS_SHOWN: usize = 20;
/// A job at least this long has its reads counted, and its server process is not used again,
/// because the memory and counts that it leaves behind would be taken for the next job's.
const SUBSTANTIAL: Duration = Duration::from_millis(250);

/// Asks for the number of the current transaction. A standby has none, and nothing to commit.
const TRANSACTION: &str =
    "SELECT CASE WHEN NOT pg_catalog.pg_is_in_recovery() THEN pg_catalog.txid_current() END";
/// What this process has read from outside the server's cache, of the tables that it has locked.
const BYTES_READ: &str = "
    SELECT pg_catalog.current_setting('block_size')::int8 * pg_catalog.sum(
        pg_catalog.pg_stat_get_xact_blocks_fetched(relation)
        - pg_catalog.pg_stat_get_xact_blocks_hit(relation))::int8
    FROM (SELECT DISTINCT relation FROM pg_catalog.pg_locks WHERE pid = pg_catalog.pg_backend_pid()) r";

/// What ends an attempt early.
enum EarlyEnd {
    /// The runner's own decision, with its reason.
    Stopped(String),
    /// The server's answer to a statement of the script, or to one of the runner's.
    Server(SqlError, Option<usize>),
}

impl From<SqlError> for EarlyEnd {
    fn from(fault: SqlError) -> Self {
        Self::Server(fault, None)
    }
}

impl From<std::io::Error> for EarlyEnd {
    fn from(error: std::io::Error) -> Self {
        Self::Stopped(JobError::from(error).cause())
    }
}

impl Database {
    pub fn run(
        &self,
        attempt: &Attempt,
        sql: &str,
        settings: &[String],
    ) -> Result<JobUsage, JobError> {
        let mut script = SqlScript::new(sql);
        if let Some(Statement { line, .. }) = script.statements.iter().find(|it| it.needs_psql()) {
            return Err(JobError::Failed(format!(
                "Line {line} needs psql. Make this job a command"
            )));
        }
        let session = self.borrow(&|| attempt.reason_to_stop().is_some());
        let session =
            session.map_err(|cause| JobError::Failed(attempt.reason_to_stop().unwrap_or(cause)))?;
        let mut work = SqlAttempt {
            database: self,
            attempt,
            session: &session,
            trail: Trail { backend: Some(session.backend.clone()), ..Trail::default() },
            meter: Meter::start(session.is_visible.then_some(session.backend.pid)),
            verb: String::new(),
            rows: 0,
        };
        let outcome = work.perform(&mut script, settings);
        let (usage, trail) = (work.meter.finish(), work.trail);
        let Err(halt) = outcome else {
            if usage.seconds < SUBSTANTIAL.as_secs_f64() {
                self.give_back(session);
            }
            return Ok(usage);
        };
        let cause = match halt {
            EarlyEnd::Stopped(reason) => reason,
            EarlyEnd::Server(SqlError::Refused(error), statement) => {
                let was_cancelled = *error.code() == SqlState::QUERY_CANCELED;
                let statement = statement.map(|index| &script.statements[index]);
                (attempt.reason_to_stop().filter(|_| was_cancelled))
                    .unwrap_or_else(|| explain(&error, statement))
            }
            EarlyEnd::Server(SqlError::Lost(cause), _) => {
                drop(session);
                let lost = || format!("The connection was lost ({cause})");
                let cause = attempt.reason_to_stop().unwrap_or_else(lost);
                return self.settle(&trail, &cause, attempt.context.progress).map(|()| usage);
            }
        };
        // Closing the session rolls back too, but the locks must be gone before the tokens are.
        let _ = session.ask("ROLLBACK");
        let remains = if trail.exposed { ". What it had committed stays" } else { "" };
        Err(JobError::Failed(cause + remains))
    }
}

/// A server's error, with the line of the job's SQL that it is about.
fn explain(error: &DbError, statement: Option<&Statement>) -> String {
    let place = statement.map(|statement| {
        let before = match error.position() {
            Some(ErrorPosition::Original(letter)) => letter.saturating_sub(1) as usize,
            _ => 0,
        };
        let lines = statement.text.chars().take(before).filter(|it| *it == '\n').count();
        format!("Line {}: ", statement.line + lines)
    });
    let parts = [Some(error.message()), error.detail(), error.hint()].into_iter().flatten();
    let parts: Vec<&str> = parts.map(|part| part.trim_end_matches('.')).collect();
    format!("{}{} ({})", place.unwrap_or_default(), parts.join(". "), error.code().code())
}

struct SqlAttempt<'a> {
    database: &'a Database,
    attempt: &'a Attempt<'a>,
    session: &'a Session,
    trail: Trail,
    meter: Meter,
    /// The first word of the statement that runs, and how many rows it has sent.
    verb: String,
    rows: usize,
}

impl SqlAttempt<'_> {
    fn perform(&mut self, script: &mut SqlScript, settings: &[String]) -> Result<(), EarlyEnd> {
        let (job, backend) = (self.attempt.job.id.clone(), self.session.backend.clone());
        self.attempt.context.writer.append(&JournalEvent::Connected { job, backend })?;
        self.session.configure(settings)?;
        let mut next = 0;
        while let Some(part) = script.part(next) {
            match self.part(script, &part) {
                // Only the server knows that a procedure commits, or that a table has partitions.
                Err(EarlyEnd::Server(SqlError::Refused(error), Some(index)))
                    if part.in_transaction
                        && needs_no_transaction(&error, &script.statements[index]) =>
                {
                    self.session.ask("ROLLBACK")?;
                    let line = script.statements[index].line;
                    self.attempt.say(format_args!(
                        "Line {line} cannot run in a transaction. Rolled back, to run it on its own"
                    ));
                    script.isolate(index);
                }
                outcome => next = outcome.map(|()| part.statements.end)?,
            }
        }
        Ok(())
    }

    fn part(&mut self, script: &SqlScript, part: &StatementGroup) -> Result<(), EarlyEnd> {
        if !script.is_atomic() && !std::mem::replace(&mut self.trail.exposed, true) {
            self.attempt.expose()?;
        }
        if part.in_transaction {
            self.session.ask(script.begin)?;
        }
        for index in part.statements.clone() {
            let statement = &script.statements[index];
            self.send(statement.text, statement.verb(), Some(index))?;
        }
        if part.in_transaction { self.commit() } else { Ok(()) }
    }

    fn commit(&mut self) -> Result<(), EarlyEnd> {
        if self.meter.elapsed() >= SUBSTANTIAL {
            self.meter.saw_traffic(self.session.ask(BYTES_READ)?.first_row(0));
        }
        if !self.trail.exposed
            && let Some(transaction) = self.session.ask(TRANSACTION)?.first_row(0)
        {
            let event = JournalEvent::Committing { job: self.attempt.job.id.clone(), transaction };
            self.attempt.context.writer.append_durably(&event)?;
            self.trail.transaction = Some(transaction);
        }
        self.send("COMMIT", "COMMIT", None)
    }

    fn send(&mut self, sql: &str, verb: &str, index: Option<usize>) -> Result<(), EarlyEnd> {
        if let Some(reason) = self.attempt.reason_to_stop() {
            return Err(EarlyEnd::Stopped(reason));
        }
        (self.verb, self.rows) = (verb.to_owned(), 0);
        self.session.execute(sql, self).map_err(|fault| EarlyEnd::Server(fault, index))
    }
}

/// Whether the server refused a statement only because it is in a transaction.
fn needs_no_transaction(error: &DbError, statement: &Statement) -> bool {
    let codes = [SqlState::ACTIVE_SQL_TRANSACTION, SqlState::INVALID_TRANSACTION_TERMINATION];
    // A late SET TRANSACTION gets the same code.
    codes.contains(error.code()) && statement.verb() != "SET"
}

impl SqlListener for SqlAttempt<'_> {
    fn hear(&mut self, message: SimpleQueryMessage) {
        let say_all = |cells: Vec<&str>| self.attempt.say(cells.join(" | "));
        match message {
            SimpleQueryMessage::RowDescription(columns) => {
                say_all(columns.iter().map(|column| column.name()).collect());
            }
            SimpleQueryMessage::Row(row) if self.rows < ROWS_SHOWN => {
                let cell = |column| row.try_get(column).ok().flatten().unwrap_or_default();
                say_all((0..row.len()).map(cell).collect());
                self.rows += 1;
            }
            SimpleQueryMessage::CommandComplete(0) => self.attempt.say(&self.verb),
            SimpleQueryMessage::CommandComplete(rows) => {
                self.attempt.say(format_args!("{}: {}", self.verb, count(rows, "row")));
            }
            _ => {}
        }
    }

    fn notice(&mut self, notice: &DbError) {
        self.attempt.say(format_args!("{}: {}", notice.severity(), notice.message()));
    }

    fn tick(&mut self) -> bool {
        let must_stop = || self.attempt.reason_to_stop().is_some();
        if !must_stop() && self.meter.take_turn() {
            let leader = self.session.backend.pid;
            let workers = self.database.workers_of(leader, &must_stop);
            self.meter.saw_workers(workers.as_ref().map(|workers| workers.len() as u32));
            if self.session.is_visible {
                self.meter.sample_team(&[workers.unwrap_or_default(), vec![leader]].concat());
            }
        }
        must_stop()
    }
}
