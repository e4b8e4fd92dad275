//! The database of a run: its connections, its lock, and what it knows of a job that was cut off.
//!
//! Nothing is created in it. A transaction's number goes into the journal before it commits, and the
//! server can say later what became of that number.

mod job;
mod login;
mod session;
mod socket;

use std::{
    sync::{
        Mutex, PoisonError,
        mpsc::{Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
pub(super) use session::Backend;
use session::{Session, SqlError, microseconds};
use slackline_base::progress::Progress;

use super::{Address, RunError, clock::TICK, error::JobError};

/// The most connections that jobs use at once, however many the server has.
const MAX_CONNECTIONS: u32 = 100;
/// How long a server is given to notice that a session has ended.
const DISCONNECT_WAIT: Duration = Duration::from_secs(1);
/// How long a server is given to end a session when told to, or to come back after it dropped one.
const RECOVERY_WAIT: Duration = Duration::from_secs(10);

/// How often the lock is checked while no job starts.
const LOCK_INTERVAL: Duration = Duration::from_millis(500);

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

/// Identifies a database, whatever address leads to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Identity {
    /// Its cluster's number, which standbys and physical copies share. Not every server tells it.
    cluster: Option<i64>,
    /// Its number in the cluster.
    database: i64,
    /// When its server started, which no copy shares.
    started: i64,
}

impl Identity {
    fn of(session: &Session) -> Result<Self, SqlError> {
        let started = microseconds("pg_postmaster_start_time()");
        let rows = session.ask(&format!(
            "SELECT oid, {started} FROM pg_database WHERE datname = current_database()"
        ))?;
        let [database, started] = [0, 1].map(|column| rows.first_row(column).unwrap_or(0));
        let cluster = match session.ask("SELECT system_identifier FROM pg_control_system()") {
            Ok(rows) => rows.first_row(0),
            Err(SqlError::Refused(_)) => None,
            Err(lost) => return Err(lost),
        };
        Ok(Self { cluster, database, started })
    }

    /// Whether the two are one database, or one is a standby or a physical copy of the other.
    pub fn is_like(self, other: Self) -> bool {
        self.database == other.database
            && self.cluster.zip(other.cluster).is_none_or(|(a, b)| a == b)
    }
}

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
    pub fn verdict(&self, status: Option<&str>, cause: &str) -> Result<(), JobError> {
        match (self, status) {
            (Self { exposed: true, .. }, _) => {
                Err(JobError::Unknown(format!("{cause} while it ran outside a single transaction")))
            }
            (_, Some("committed")) => Ok(()),
            (Self { transaction: None, .. }, _) | (_, Some("aborted")) => {
                Err(JobError::Failed(format!("{cause}. Nothing of it was applied")))
            }
            _ => Err(JobError::Unknown(format!(
                "{cause} as it committed, and the server cannot say whether it did"
            ))),
        }
    }
}

pub(super) struct Database {
    address: Address,
    pub identity: Identity,
    /// Names the pipeline's advisory lock.
    key: i64,
    idle: Mutex<Vec<Session>>,
    keeper: Mutex<LockKeeper>,
    /// How many jobs may use it at once.
    pub connections: u32,
}

/// The session that holds the lock and watches the others.
struct LockKeeper {
    session: Option<Session>,
    /// The last process to hold the lock, which may outlive its connection.
    holder: Backend,
    /// Whether another run took the lock while that connection was gone.
    is_displaced: bool,
    looked: Instant,
    /// Each parallel worker's leader, and the worker.
    workers: Option<Vec<(u32, u32)>>,
}

impl Database {
    /// Connects and takes the pipeline's lock, which keeps out runs from other machines.
    pub fn open(address: &Address, key: u64, progress: &Progress) -> Result<Self, RunError> {
        let failed = |fault: SqlError| RunError::Database(format!("Cannot use {address}: {fault}"));
        let session = Session::open(address, &|| progress.check().is_err());
        progress.check()?;
        let session = session.map_err(RunError::Database)?;
        let key = key as i64;
        if !wait_for_lock(&session, key).map_err(failed)? {
            return Err(RunError::Overlap(format!("in the database {}", address.place())));
        }
        let spare = session.ask(SPARE_CONNECTIONS).map_err(failed)?.first_row(0).unwrap_or(1);
        Ok(Self {
            address: address.clone(),
            identity: Identity::of(&session).map_err(failed)?,
            key,
            idle: Mutex::default(),
            keeper: Mutex::new(LockKeeper {
                holder: session.backend.clone(),
                session: Some(session),
                is_displaced: false,
                looked: Instant::now(),
                workers: None,
            }),
            connections: MAX_CONNECTIONS.min(spare),
        })
    }

    /// A new session on this very database. An address with several hosts could lead to another.
    fn connect(&self, give_up: &dyn Fn() -> bool) -> Result<Session, String> {
        let session = Session::open(&self.address, give_up)?;
        if !Identity::of(&session).map_err(|fault| fault.to_string())?.is_like(self.identity) {
            return Err(format!("{} now leads to another database", self.address.place()));
        }
        Ok(session)
    }

    /// A session that is as good as new.
    fn borrow(&self, give_up: &dyn Fn() -> bool) -> Result<Session, String> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let alive = std::iter::from_fn(idle).find(|session| session.ask("DISCARD ALL").is_ok());
        alive.map_or_else(|| self.connect(give_up), Ok)
    }

    fn give_back(&self, session: Session) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(session);
    }

    /// A backend's parallel workers, if the server says. One look serves all the jobs of a moment.
    fn workers_of(&self, leader: u32, give_up: &dyn Fn() -> bool) -> Option<Vec<u32>> {
        let mut keeper = self.keeper.try_lock().ok()?;
        self.look(&mut keeper, give_up);
        let own = keeper.workers.as_ref()?.iter().filter(|pair| pair.0 == leader);
        Some(own.map(|pair| pair.1).collect())
    }

    /// Lists the parallel workers unless that was just done, and takes the lock again if its
    /// connection is gone.
    fn look(&self, keeper: &mut LockKeeper, give_up: &dyn Fn() -> bool) {
        const WORKERS: &str =
            "SELECT leader_pid, pid FROM pg_stat_get_activity(NULL) WHERE leader_pid <> pid";
        if keeper.is_displaced || keeper.looked.elapsed() < TICK {
            return;
        }
        let answer = keeper.session.as_ref().map(|session| session.ask(WORKERS));
        keeper.workers = None;
        match answer {
            Some(Ok(rows)) => keeper.workers = Some(rows.column(0).zip(rows.column(1)).collect()),
            Some(Err(SqlError::Refused(_))) => {}
            // A server that cannot be reached is tried again at the next look.
            Some(Err(SqlError::Lost(_))) | None => drop(self.lock_again(keeper, give_up)),
        }
        keeper.looked = Instant::now();
    }

    fn lock_again(
        &self,
        keeper: &mut LockKeeper,
        give_up: &dyn Fn() -> bool,
    ) -> Result<(), SqlError> {
        keeper.session = None;
        let session = self.connect(give_up).map_err(SqlError::Lost)?;
        inquire(&session, &keeper.holder, None, give_up)?;
        keeper.holder = session.backend.clone();
        // A process that has left the list of sessions can take a moment more to free its locks.
        if wait_for_lock(&session, self.key)? {
            keeper.session = Some(session);
        } else {
            keeper.is_displaced = true;
        }
        Ok(())
    }

    /// Checks that this run still holds the lock. True if another run has taken it, so that no job may start.
    pub fn is_displaced(&self, progress: &Progress) -> bool {
        let mut keeper = self.keeper.lock().unwrap_or_else(PoisonError::into_inner);
        let began = Instant::now();
        self.look(&mut keeper, &|| {
            progress.check().is_err() || began.elapsed() > 2 * DISCONNECT_WAIT
        });
        keeper.is_displaced
    }

    /// Checks the lock again and again, until the sender of `end` is dropped.
    pub fn keep_lock(&self, end: &Receiver<()>, progress: &Progress) {
        while end.recv_timeout(LOCK_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            self.is_displaced(progress);
        }
    }

    /// Ends what is left of an attempt whose connection is gone, and finds out whether it committed.
    /// `cause` says how the connection went.
    pub fn settle(&self, trail: &Trail, cause: &str, progress: &Progress) -> Result<(), JobError> {
        let began = Instant::now();
        let give_up = || {
            began.elapsed() > if progress.check().is_ok() { RECOVERY_WAIT } else { DISCONNECT_WAIT }
        };
        let status = loop {
            let Some(backend) = &trail.backend else { break None };
            let session = self.connect(&give_up).ok();
            match session.map(|session| inquire(&session, backend, trail.transaction, &give_up)) {
                Some(Ok(status)) => break status,
                _ if give_up() => break None,
                _ => thread::sleep(10 * TICK),
            }
        };
        trail.verdict(status.as_deref(), cause)
    }
}

/// False if another session keeps the lock.
fn wait_for_lock(session: &Session, key: i64) -> Result<bool, SqlError> {
    // With the keep-alive, the server frees the lock of a machine that has lost its power.
    let sql = format!("SET tcp_keepalives_idle = 60; SELECT pg_try_advisory_lock({key})::text");
    let began = Instant::now();
    while session.ask(&sql)?.first_row(0) != Some(true) {
        if began.elapsed() > DISCONNECT_WAIT {
            return Ok(false);
        }
        thread::sleep(TICK);
    }
    Ok(true)
}

/// Waits until a backend has obeyed the order to end, then asks what became of its transaction.
fn inquire(
    session: &Session,
    Backend { pid, born, era }: &Backend,
    transaction: Option<i64>,
    give_up: &dyn Fn() -> bool,
) -> Result<Option<String>, SqlError> {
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
