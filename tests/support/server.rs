//! A database of its own for each test, on the server that `.ci/postgres` started.

#![allow(dead_code, reason = "the benchmark uses a part")]

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering::SeqCst},
    },
    thread,
};

use slackline_pipeline::Pipeline;

use super::site::{Site, wait_for};

pub struct Database {
    pub name: String,
    pub password: String,
    pub port: u16,
    /// Where the server has its certificates and its socket.
    pub folder: String,
    server: String,
}

/// Asks psql, so that the answer owes nothing to the code under test.
fn psql(url: &str, sql: &str) -> String {
    let mut psql = Command::new("psql");
    psql.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    let answer = psql.args(["-XAtq", "-c", sql, url]).output().unwrap();
    assert!(answer.status.success(), "{}", String::from_utf8_lossy(&answer.stderr));
    String::from_utf8(answer.stdout).unwrap().trim().to_owned()
}

fn variable(name: &str) -> String {
    std::env::var(name).expect("run eval \"$(.ci/postgres start)\" first")
}

impl Database {
    pub fn new() -> Self {
        Self::on(&variable("SLACKLINE_POSTGRES"), &variable("SLACKLINE_POSTGRES_FOLDER"))
    }

    pub fn on(server: &str, folder: &str) -> Self {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let name = format!("test_{}_{}", std::process::id(), MADE.fetch_add(1, SeqCst));
        let config: tokio_postgres::Config = server.parse().unwrap();
        psql(server, &format!("CREATE DATABASE {name} TEMPLATE template0"));
        Self {
            name,
            password: String::from_utf8(config.get_password().unwrap().to_vec()).unwrap(),
            port: config.get_ports()[0],
            folder: folder.to_owned(),
            server: server.to_owned(),
        }
    }

    /// With a table `t` of numbers.
    pub fn with_table() -> Self {
        let database = Self::new();
        database.ask("CREATE TABLE t (n int)");
        database
    }

    pub fn url(&self) -> String {
        format!("postgresql://slackline:{}@127.0.0.1:{}/{}", self.password, self.port, self.name)
    }

    pub fn ask(&self, sql: &str) -> String {
        psql(&self.url(), sql)
    }

    /// What is in `t`.
    pub fn numbers(&self) -> String {
        self.ask("SELECT string_agg(n::text, ' ' ORDER BY n) FROM t")
    }

    /// A folder whose variables lead here.
    pub fn site(&self, pipeline: Pipeline) -> Site {
        let variables = vec![
            ("PGHOST", "127.0.0.1".to_owned()),
            ("PGPORT", self.port.to_string()),
            ("PGUSER", "slackline".to_owned()),
            ("PGPASSWORD", self.password.clone()),
            ("PGDATABASE", self.name.clone()),
        ];
        Site { variables, ..Site::new(pipeline) }
    }

    /// The processes that are in `pg_sleep` here.
    pub fn sleepers(&self) -> String {
        self.ask("SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")
    }

    pub fn await_sleeper(&self) -> String {
        wait_for("a statement to sleep", || !self.sleepers().is_empty());
        self.sleepers()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if !thread::panicking() {
            psql(&self.server, &format!("DROP DATABASE {} WITH (FORCE)", self.name));
        }
    }
}

/// What a [`Relay`] does with the first `COMMIT` that passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mischief {
    /// The client's link breaks, and the server hears neither the commit nor of the break.
    CutBefore,
    /// The server gets it, and the client's link breaks.
    CutAfter,
    /// The server gets it, and the client never hears again.
    Silence,
}

/// An unreliable network in front of the server.
pub struct Relay {
    pub url: String,
}

impl Relay {
    pub fn new(database: &Database, mischief: Mischief) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let own = listener.local_addr().unwrap().port();
        let (port, is_spent) = (database.port, Arc::new(AtomicBool::new(false)));
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
                let is_spent = Arc::clone(&is_spent);
                thread::spawn(move || relay(&client, &server, mischief, &is_spent));
            }
        });
        Self { url: format!("postgresql://127.0.0.1:{own}?sslmode=disable") }
    }
}

fn relay(client: &TcpStream, server: &TcpStream, mischief: Mischief, is_spent: &AtomicBool) {
    let is_cut = AtomicBool::new(false);
    let pump = |mut from: &TcpStream, take: &dyn Fn(&[u8])| {
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            take(&buffer[..length]);
        }
    };
    let pass = |mut to: &TcpStream, bytes: &[u8]| drop(to.write_all(bytes));
    thread::scope(|scope| {
        scope
            .spawn(|| pump(server, &|it| pass(client, if is_cut.load(SeqCst) { &[] } else { it })));
        pump(client, &|bytes| {
            let strikes = bytes.ends_with(b"COMMIT\0") && !is_spent.swap(true, SeqCst);
            is_cut.fetch_or(strikes, SeqCst);
            if !strikes || mischief != Mischief::CutBefore {
                pass(server, bytes);
            }
            if strikes && mischief != Mischief::Silence {
                thread::sleep(std::time::Duration::from_millis(300));
                client.shutdown(Shutdown::Both).unwrap();
            }
        });
        if !is_cut.load(SeqCst) {
            let _ = server.shutdown(Shutdown::Both);
        }
    });
}
