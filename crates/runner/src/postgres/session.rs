//! One connection, used from one thread at a time, whose every wait can be given up.

use std::{
    error::Error,
    future::poll_fn,
    pin::pin,
    str::FromStr,
    sync::mpsc::{Receiver, channel},
    time::{Duration, Instant},
};

use futures_util::TryStreamExt;
use serde::{Deserialize, Serialize};
use tokio::{runtime::Runtime, task::JoinHandle, time::timeout};
use tokio_postgres::{
    AsyncMessage, Client, Config, SimpleQueryMessage,
    error::{DbError, Severity},
    tls::MakeTlsConnect,
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    login::Watched,
    socket::{Endpoint, Socket},
};
use crate::{Address, address::SessionKind, clock::TICK, meter::is_postgres};

/// How long the server may take over one of the runner's own questions, or to heed a cancel.
const PATIENCE: Duration = Duration::from_secs(10);
/// A request to cancel can arrive before the statement does, so it is repeated this often.
const REMINDER: Duration = Duration::from_millis(250);
/// Makes the server give up a statement whose runner was killed. Not every server has it.
const WATCH_CLIENT: &str = "SET client_connection_check_interval = '1s';";

/// Keeps a session that only holds a lock from being ended as idle. Not every server has it.
const STAY: &str = "SET idle_session_timeout = 0";

/// A server's process, in a form that no other process of any server has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Backend {
    pub pid: u32,
    /// When it started, in microseconds since 1970.
    pub born: i64,
    /// When the server last lost its statistics, which a crash causes. After a crash the numbers of
    /// the last transactions can be given out again.
    pub era: i64,
}

/// SQL for a time as [`Backend`] holds it.
pub fn microseconds(time: &str) -> String {
    format!("(extract(epoch FROM {time}) * 1e6)::int8")
}

/// Why a request did not succeed.
#[derive(Debug, thiserror::Error)]
pub enum SqlError {
    /// The server said no, and the session goes on.
    #[error("{}", .0.message())]
    Refused(Box<DbError>),
    /// The session is over, and what became of the request is not known.
    #[error("{0}")]
    Lost(String),
}

impl From<tokio_postgres::Error> for SqlError {
    fn from(error: tokio_postgres::Error) -> Self {
        match error.as_db_error() {
            Some(it) if it.parsed_severity() == Some(Severity::Error) => {
                Self::Refused(Box::new(it.clone()))
            }
            Some(it) => Self::Lost(it.message().to_owned()),
            None => {
                let causes = std::iter::successors(Some(&error as &dyn Error), |&it| it.source());
                Self::Lost(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
            }
        }
    }
}

impl From<std::io::Error> for SqlError {
    fn from(error: std::io::Error) -> Self {
        Self::Lost(error.to_string())
    }
}

fn no_answer() -> SqlError {
    SqlError::Lost("the server did not answer".to_owned())
}

/// Receives a statement's rows and notices while it runs.
pub trait SqlListener {
    /// Takes a row, or the count of rows at the end.
    fn hear(&mut self, message: SimpleQueryMessage);
    /// Takes a notice or a warning.
    fn notice(&mut self, notice: &DbError);
    /// Called while it runs. True cancels it.
    fn tick(&mut self) -> bool;
}

/// Moves a connection's bytes, but only while somebody waits on it.
struct Driver {
    runtime: Runtime,
    traffic: Option<JoinHandle<()>>,
}

impl Driver {
    /// The result of `work`, if it comes within `limit`.
    fn within<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        self.runtime.block_on(async { timeout(limit, work).await.ok() })
    }
}

impl Drop for Driver {
    /// Closes the connection properly, so that the server logs no complaint.
    fn drop(&mut self) {
        if let Some(traffic) = self.traffic.take() {
            self.within(TICK, traffic);
        }
    }
}

pub struct Session {
    // Before the driver, which waits for it to be dropped.
    client: Client,
    driver: Driver,
    notices: Receiver<DbError>,
    endpoint: Endpoint,
    config: Config,
    tls: MakeRustlsConnect,
    /// What makes the server watch for a killed runner, if it can.
    watch_client: &'static str,
    pub backend: Backend,
    /// Whether its process can be seen from here.
    pub is_visible: bool,
}

impl Session {
    /// Connects to the first server that will have it, unless `give_up` says so first.
    pub fn open(address: &Address, give_up: &dyn Fn() -> bool) -> Result<Self, String> {
        let mut causes = Vec::new();
        let servers = address.servers();
        let tries = address.targets.iter().flat_map(|&it| servers.iter().map(move |own| (it, own)));
        for (target, server) in tries {
            for way in &server.ways {
                match Self::connect(way, address, give_up) {
                    Ok(Some(mut session)) => {
                        if let Err(fault) = session.suit(target) {
                            causes.push(fault.to_string());
                            break;
                        }
                        session.is_visible = server.is_local && is_postgres(session.backend.pid);
                        return Ok(session);
                    }
                    Ok(None) => {
                        causes.push(no_answer().to_string());
                        break;
                    }
                    Err(fault) => causes.push(fault.to_string()),
                }
            }
        }
        causes.dedup();
        causes.extend(address.warnings.iter().map(|it| it.trim_end_matches('.').to_owned()));
        Err(format!("Cannot connect to {address}: {}", causes.join("; ")))
    }

    /// None if the server does not answer in time.
    fn connect(
        config: &Config,
        address: &Address,
        give_up: &dyn Fn() -> bool,
    ) -> Result<Option<Self>, SqlError> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (mut driver, began) = (Driver { runtime, traffic: None }, Instant::now());
        let mut connecting = pin!(async {
            let (endpoint, socket) = Endpoint::find(config, address.peer.as_deref()).await?;
            let Ok(tls) = MakeTlsConnect::<Watched<Socket>>::make_tls_connect(
                &mut address.tls.clone(),
                endpoint.name(),
            );
            let refused = &address.refused_logins;
            let (socket, tls) = (Watched::new(socket, refused), Watched::new(tls, refused));
            Ok::<_, SqlError>((endpoint, config.connect_raw(socket, tls).await?))
        });
        let (endpoint, (client, mut connection)) = loop {
            if let Some(connected) = driver.within(TICK, &mut connecting) {
                break connected?;
            }
            // The socket's limit is for each address of a host, and leaves out the handshake.
            if give_up() || config.get_connect_timeout().is_some_and(|it| began.elapsed() > *it * 2)
            {
                return Ok(None);
            }
        };
        let (sender, notices) = channel();
        driver.traffic = Some(driver.runtime.spawn(async move {
            while let Some(Ok(message)) = poll_fn(|it| connection.poll_message(it)).await {
                if let AsyncMessage::Notice(notice) = message {
                    let _ = sender.send(notice);
                }
            }
        }));
        let mut session = Self {
            client,
            driver,
            notices,
            endpoint,
            config: config.clone(),
            tls: address.tls.clone(),
            backend: Backend::default(),
            watch_client: "",
            is_visible: false,
        };
        session.introduce()?;
        Ok(Some(session))
    }

    fn introduce(&mut self) -> Result<(), SqlError> {
        let born = microseconds("backend_start");
        let era = "coalesce(pg_stat_get_bgwriter_stat_reset_time(), pg_postmaster_start_time())";
        let era = microseconds(era);
        let rows = self.ask(&format!(
            "SELECT pid, {born}, {era} FROM pg_stat_get_activity(pg_backend_pid())"
        ))?;
        let [pid, born, era] = [0, 1, 2].map(|column| rows.first_row(column).unwrap_or(0));
        self.backend = Backend { pid: pid as u32, born, era };
        self.watch_client = self.ask(WATCH_CLIENT).map_or("", |_| WATCH_CLIENT);
        let _ = self.ask(STAY);
        Ok(())
    }

    /// Fails unless it is the kind of session that is wanted.
    fn suit(&self, target: SessionKind) -> Result<(), SqlError> {
        if target == SessionKind::Any {
            return Ok(());
        }
        let rows = self.ask(
            "SELECT pg_is_in_recovery()::text, current_setting('transaction_read_only')::bool::text",
        )?;
        let [is_standby, is_read_only] = [0, 1].map(|column| rows.first_row(column) == Some(true));
        match target.objection(is_standby, is_read_only) {
            Some(objection) => Err(SqlError::Lost(objection.to_owned())),
            None => Ok(()),
        }
    }

    /// Asks the server, on another connection, to cancel the statement that runs.
    async fn cancel(&self) -> Result<(), SqlError> {
        let socket = self.endpoint.open(&self.config).await?;
        let Ok(tls) =
            MakeTlsConnect::<Socket>::make_tls_connect(&mut self.tls.clone(), self.endpoint.name());
        Ok(self.client.cancel_token().cancel_query_raw(socket, tls).await?)
    }

    /// Runs one of the runner's own queries, which must not take long.
    pub fn ask(&self, sql: &str) -> Result<QueryRows, SqlError> {
        let answer = self.driver.within(PATIENCE, self.client.simple_query(sql));
        self.notices.try_iter().for_each(drop);
        Ok(QueryRows(answer.ok_or_else(no_answer)??))
    }

    /// Runs the statements that give a job its settings.
    pub fn configure(&self, settings: &[String]) -> Result<(), SqlError> {
        let each = settings.iter().map(|setting| format!("{setting};"));
        self.ask(&each.chain([self.watch_client.to_owned()]).collect::<String>()).map(drop)
    }

    /// Runs a statement for as long as it takes. A cancelled one is waited for too, as only its end
    /// frees what it holds.
    pub fn execute(&self, sql: &str, listener: &mut impl SqlListener) -> Result<(), SqlError> {
        let messages = self.driver.within(PATIENCE, self.client.simple_query_raw(sql));
        let mut messages = pin!(messages.ok_or_else(no_answer)??);
        let (mut first_cancel, mut next_cancel) = (None, Instant::now());
        loop {
            let listen = async {
                while let Some(message) = messages.try_next().await? {
                    self.notices.try_iter().for_each(|notice| listener.notice(&notice));
                    listener.hear(message);
                }
                Ok(())
            };
            let end = self.driver.within(TICK, listen);
            self.notices.try_iter().for_each(|notice| listener.notice(&notice));
            if let Some(end) = end {
                return end;
            }
            if listener.tick() && Instant::now() >= next_cancel {
                if first_cancel.get_or_insert_with(Instant::now).elapsed() > PATIENCE / 2 {
                    return Err(no_answer());
                }
                self.driver.within(PATIENCE / 2, self.cancel());
                next_cancel = Instant::now() + REMINDER;
            }
        }
    }
}

/// The answer to a question.
pub struct QueryRows(Vec<SimpleQueryMessage>);

impl QueryRows {
    /// The values in a column, without nulls.
    pub fn column<T: FromStr>(&self, column: usize) -> impl Iterator<Item = T> {
        self.0.iter().filter_map(move |message| match message {
            SimpleQueryMessage::Row(row) => row.try_get(column).ok()??.parse().ok(),
            _ => None,
        })
    }

    pub fn first_row<T: FromStr>(&self, column: usize) -> Option<T> {
        self.column(column).next()
    }
}
