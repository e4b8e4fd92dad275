//! The database of a run: its connections, its lock, and what it knows of a job that was cut off.
//!
//! Nothing is created in it. A transaction's number goes into the journal before it commits, and the
//! server can say later what became of that number.

mod job;
mod session;

use std::{
    sync::{Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

pub(super) use session::Backend;
use session::{Fault, Session, microseconds};

use super::{
    Address, RunError,
    attempt::{Mishap, TICK},
};
use crate::progress::Progress;

/// The most connections that jobs use at once, however many the server has.
const MAX_CONNECTIONS: u32 = 100;
/// How long a server is given to notice that a session has ended.
const PARTING: Duration = Duration::from_secs(1);
/// How long one is given to end a session when told to, or to come back after it dropped one.
const SETTLING: Duration = Duration::from_secs(10);

/// Three quarters of the connections that the server, the role and the database still allow.
const SPARE_CONNECTIONS: &str = "
    WITH used AS (SELECT * FROM pg_stat_activity WHERE datid IS NOT NULL)
    SELECT greatest(1, 3 * least(
        current_setting('max_connections')::int
            - current_setting('superuser_reserved_connections')::int - (SELECT count(*) FROM used),
        (SELECT rolconnlimit - (SELECT count(*) FROM used WHERE usename = rolname)
            FROM pg_roles WHERE rolname = session_user AND rolconnlimit >= 0),
        (SELECT datconnlimit - (SELECT count(*) FROM used WHERE datid = d.oid)
            FROM pg_database d WHERE datname = current_database() AND datconnlimit >= 0)) / 4)";

/// How far an attempt got, as the journal has it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Trail {
    pub backend: Option<Backend>,
    /// Its only transaction, once that was about to commit.
    pub transaction: Option<i64>,
    /// Whether it began something that no rollback undoes.
    pub exposed: bool,
}

impl Trail {
    /// How the attempt ended, given the `status` of its transaction if the server has one.
    pub fn verdict(&self, status: Option<&str>, cause: &str) -> Result<(), Mishap> {
        match (self, status) {
            (Self { exposed: true, .. }, _) => {
                Err(Mishap::Unknown(format!("{cause} while it ran outside a single transaction")))
            }
            (_, Some("committed")) => Ok(()),
            (Self { transaction: None, .. }, _) | (_, Some("aborted")) => {
                Err(Mishap::Failed(format!("{cause}. Nothing of it was applied")))
            }
            _ => Err(Mishap::Unknown(format!(
                "{cause} as it committed, and the server cannot say whether it did"
            ))),
        }
    }
}

pub(super) struct Database {
    address: Address,
    /// Names the pipeline's advisory lock.
    key: i64,
    idle: Mutex<Vec<Session>>,
    lookout: Mutex<Lookout>,
    /// How many jobs may use it at once.
    pub connections: u32,
}

/// The session that holds the lock and watches the others.
struct Lookout {
    session: Option<Session>,
    looked: Instant,
    /// Each parallel worker's leader, and the worker.
    workers: Option<Vec<(u32, u32)>>,
}

impl Database {
    /// Connects and takes the pipeline's lock, which keeps out runs from other machines.
    pub fn open(address: &Address, key: u64, progress: &Progress) -> Result<Self, RunError> {
        let failed = |fault: Fault| RunError::Database(format!("Cannot use {address}: {fault}"));
        let session = Session::open(address, &|| progress.check().is_err());
        progress.check()?;
        let session = session.map_err(RunError::Database)?;
        let (key, began) = (key as i64, Instant::now());
        while !lock(&session, key).map_err(failed)? {
            if began.elapsed() > PARTING {
                return Err(RunError::Overlap(format!("in the database {}", address.place())));
            }
            thread::sleep(TICK);
        }
        let spare = session.ask(SPARE_CONNECTIONS).map_err(failed)?.first_row(0).unwrap_or(1);
        Ok(Self {
            address: address.clone(),
            key,
            idle: Mutex::default(),
            lookout: Mutex::new(Lookout { session: Some(session), looked: began, workers: None }),
            connections: MAX_CONNECTIONS.min(spare),
        })
    }

    /// A session that is as good as new.
    fn borrow(&self, give_up: &dyn Fn() -> bool) -> Result<Session, String> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let alive = std::iter::from_fn(idle).find(|session| session.ask("DISCARD ALL").is_ok());
        alive.map_or_else(|| Session::open(&self.address, give_up), Ok)
    }

    fn give_back(&self, session: Session) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(session);
    }

    /// A backend's parallel workers, if the server says. One look serves all the jobs of a moment.
    fn workers_of(&self, leader: u32, give_up: &dyn Fn() -> bool) -> Option<Vec<u32>> {
        let mut lookout = self.lookout.try_lock().ok()?;
        if lookout.looked.elapsed() >= TICK {
            let reconnect = || {
                let session = Session::open(&self.address, give_up).ok()?;
                lock(&session, self.key).is_ok().then_some(session)
            };
            let session = lookout.session.take().or_else(reconnect);
            let sql =
                "SELECT leader_pid, pid FROM pg_stat_get_activity(NULL) WHERE leader_pid <> pid";
            let rows = session.as_ref().and_then(|session| session.ask(sql).ok());
            *lookout = Lookout {
                session: session.filter(|_| rows.is_some()),
                looked: Instant::now(),
                workers: rows.map(|rows| rows.column(0).zip(rows.column(1)).collect()),
            };
        }
        let own = lookout.workers.as_ref()?.iter().filter(|pair| pair.0 == leader);
        Some(own.map(|pair| pair.1).collect())
    }

    /// Ends what is left of an attempt whose connection is gone, and finds out whether it committed.
    /// `cause` says how the connection went.
    pub fn settle(&self, trail: &Trail, cause: &str, progress: &Progress) -> Result<(), Mishap> {
        let began = Instant::now();
        let give_up =
            || began.elapsed() > if progress.check().is_ok() { SETTLING } else { PARTING };
        let status = loop {
            let Some(backend) = &trail.backend else { break None };
            let session = Session::open(&self.address, &give_up).ok();
            match session.map(|session| inquire(&session, backend, trail.transaction, &give_up)) {
                Some(Ok(status)) => break status,
                _ if give_up() => break None,
                _ => thread::sleep(10 * TICK),
            }
        };
        trail.verdict(status.as_deref(), cause)
    }
}

fn lock(session: &Session, key: i64) -> Result<bool, Fault> {
    // With the keep-alive, the server frees the lock of a machine that has lost its power.
    let sql = format!("SET tcp_keepalives_idle = 60; SELECT pg_try_advisory_lock({key})::text");
    Ok(session.ask(&sql)?.first_row(0) == Some(true))
}

/// Waits until a backend has obeyed the order to end, then asks what became of its transaction.
fn inquire(
    session: &Session,
    Backend { pid, born, era }: &Backend,
    transaction: Option<i64>,
    give_up: &dyn Fn() -> bool,
) -> Result<Option<String>, Fault> {
    let start = microseconds("backend_start");
    let end = format!(
        "SELECT pid, pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = {pid} AND {start} = {born}"
    );
    while session.ask(&end)?.first_row::<u32>(0).is_some() && !give_up() {
        thread::sleep(TICK);
    }
    let Some(number) = transaction.filter(|_| *era == session.backend.era) else { return Ok(None) };
    Ok(session.ask(&format!("SELECT txid_status({number})"))?.first_row(0))
}
