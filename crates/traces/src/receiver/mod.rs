//! Receives traces over OTLP/HTTP, and keeps a recording of the latest.
//!
//! One thread serves every connection, a few decode bodies, and one tallies the spans.
//!
//! Invariant: a request that was answered with 200 is in the recording, and any other left no trace.
//! Whatever cannot be kept up with is refused with 503, which senders retry.

mod request;
mod response;
mod server;

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, TcpListener},
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use arc_swap::{ArcSwap, ArcSwapOption};
use slackline_base::units::count;
use tokio::sync::{Semaphore, oneshot};

use crate::load::{Recording, Retention, Spans};

/// How often the recording is brought up to date.
const TICK: Duration = Duration::from_secs(1);
/// The most bodies that are decoded at once. Each may take twice its size in spans.
const MAX_DECODERS: usize = 4;

/// The address and the limits of a receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReceiverSettings {
    /// Where it listens.
    pub address: SocketAddr,
    /// How long it keeps traces.
    pub retention: Duration,
    /// The most bytes of a body, both before and after decompression.
    pub max_body: usize,
    /// How long a sender may take over the head of a request, and again over its body.
    pub patience: Duration,
    /// The most open connections. The oldest makes way for a new one.
    pub max_connections: usize,
    /// The most spans that may wait to be tallied.
    pub max_backlog: usize,
}

impl Default for ReceiverSettings {
    fn default() -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, 4318).into(),
            retention: Retention::USUAL,
            max_body: 64 << 20,
            patience: Duration::from_secs(30),
            max_connections: 500,
            max_backlog: 1_000_000,
        }
    }
}

/// Reads `HOST:PORT`, or a port alone, which is on loopback. The host is a number or `localhost`.
pub fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let plain = text.trim().trim_start_matches("http://").trim_end_matches("/v1/traces");
    let plain = plain.trim_end_matches('/');
    if let Ok(port) = plain.trim_start_matches("localhost").trim_start_matches(':').parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    plain.parse().map_err(|_| format!("{text:?} is not an address. Write it like 127.0.0.1:4318"))
}

/// Why a receiver did not start.
#[derive(Debug, thiserror::Error)]
#[error(
    "Cannot listen on {address}: {cause}. Stop whatever uses that port, or choose another address."
)]
pub struct CannotListen {
    address: SocketAddr,
    cause: io::Error,
}

/// What a receiver has seen since it started.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Traffic {
    /// Valid spans that it accepted.
    pub spans: u64,
    /// Requests that it accepted.
    pub requests: u64,
    /// Requests that it refused.
    pub refused: u64,
    /// Why it refused the last of those.
    pub last_refusal: Option<String>,
}

impl Traffic {
    /// How many requests were refused, and why the last one was. `None` if there were none.
    pub fn refusals(&self) -> Option<String> {
        let reason = self.last_refusal.as_ref()?;
        Some(format!("Refused {}. The last: {reason}", count(self.refused, "request")))
    }
}

/// What the threads share.
struct Shared {
    settings: ReceiverSettings,
    /// A permit for each byte that large bodies may hold between them.
    room: Arc<Semaphore>,
    /// A permit for each body that may be decoded at once.
    decoders: Arc<Semaphore>,
    backlog: AtomicUsize,
    recording: ArcSwap<Recording>,
    spans: AtomicU64,
    requests: AtomicU64,
    refused: AtomicU64,
    last_refusal: ArcSwapOption<String>,
}

/// A running receiver. Dropping it stops it.
pub struct Receiver {
    address: SocketAddr,
    shared: Arc<Shared>,
    /// The server stops when this is dropped, and the tally when the server has.
    running: Option<oneshot::Sender<()>>,
    threads: Vec<JoinHandle<()>>,
}

impl Receiver {
    /// Starts listening.
    pub fn start(settings: ReceiverSettings) -> Result<Self, CannotListen> {
        Self::try_start(settings).map_err(|cause| CannotListen { address: settings.address, cause })
    }

    fn try_start(settings: ReceiverSettings) -> io::Result<Self> {
        let listener = TcpListener::bind(settings.address)?;
        let address = listener.local_addr()?;
        let room = settings.max_body.saturating_mul(3).min(Semaphore::MAX_PERMITS);
        let decoders = rayon::current_num_threads().clamp(2, MAX_DECODERS);
        let shared = Arc::new(Shared {
            settings,
            room: Arc::new(Semaphore::new(room)),
            decoders: Arc::new(Semaphore::new(decoders)),
            backlog: AtomicUsize::default(),
            recording: ArcSwap::default(),
            spans: AtomicU64::default(),
            requests: AtomicU64::default(),
            refused: AtomicU64::default(),
            last_refusal: ArcSwapOption::default(),
        });
        let ((running, stopped), (queue, batches)) = (oneshot::channel(), mpsc::channel());
        let handler = request::RequestHandler { shared: Arc::clone(&shared), queue };
        let server = server::spawn(listener, handler, stopped)?;
        let tallied = Arc::clone(&shared);
        let tally = thread::Builder::new().spawn(move || tally(&batches, &tallied))?;
        Ok(Self { address, shared, running: Some(running), threads: vec![server, tally] })
    }

    /// Where it listens, with the port that the system chose if it was given 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where to send traces.
    pub fn url(&self) -> String {
        format!("http://{}{}", self.address, request::PATH)
    }

    /// A warning, if other computers can reach it.
    pub fn caveat(&self) -> Option<&'static str> {
        (!self.address.ip().is_loopback()).then_some(
            "Anyone who can reach this address can send traces: there is no TLS and no password.",
        )
    }

    /// The traces that it keeps, as of a second ago at most. The same `Arc` means no change.
    pub fn recording(&self) -> Arc<Recording> {
        self.shared.recording.load_full()
    }

    /// What it has seen.
    pub fn traffic(&self) -> Traffic {
        let Shared { spans, requests, refused, last_refusal, .. } = &*self.shared;
        let [spans, requests, refused] = [spans, requests, refused].map(|it| it.load(Relaxed));
        Traffic { spans, requests, refused, last_refusal: last_refusal.load().as_deref().cloned() }
    }

    /// Closes the port, and waits until all that it accepted is in the recording.
    pub fn stop(&mut self) {
        self.running = None;
        // A thread that panicked has said so itself, and the last recording still stands.
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.stop();
    }
}

fn tally(batches: &mpsc::Receiver<Spans>, shared: &Shared) {
    let (started, mut retention) = (Instant::now(), Retention::new(shared.settings.retention));
    let (mut due, mut is_open) = (TICK, true);
    while is_open {
        match batches.recv_timeout(due.saturating_sub(started.elapsed())) {
            Ok(spans) => {
                retention.add(&spans, started.elapsed());
                shared.backlog.fetch_sub(request::weight(&spans), Relaxed);
            }
            Err(error) => is_open = error == RecvTimeoutError::Timeout,
        }
        if started.elapsed() >= due || !is_open {
            if let Some(recording) = retention.refresh(started.elapsed()) {
                shared.recording.store(Arc::new(recording));
            }
            // Refresh on whole seconds, when a segment has just been completed, to tally it only once.
            due = Duration::from_secs((started.elapsed() + TICK / 4).as_secs()) + TICK;
        }
    }
}
