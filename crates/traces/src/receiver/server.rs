//! Accepts connections, and gives each a task of its own, so that none waits for another.

use std::{collections::VecDeque, convert::Infallible, io, thread, time::Duration};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::oneshot,
    task::JoinHandle,
};

use super::request::RequestHandler;

/// The most bytes that are buffered for one connection, and so the longest head of a request.
const BUFFER: usize = 128 << 10;

/// Serves on a thread of its own until the sender of `stopped` is dropped.
pub fn spawn(
    listener: std::net::TcpListener,
    handler: RequestHandler,
    stopped: oneshot::Receiver<()>,
) -> io::Result<thread::JoinHandle<()>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
    thread::Builder::new().spawn(move || {
        runtime.spawn(accept(listener, handler));
        let _ = runtime.block_on(stopped);
    })
}

async fn accept(listener: TcpListener, handler: RequestHandler) {
    let mut open: VecDeque<JoinHandle<()>> = VecDeque::new();
    loop {
        let accepted = listener.accept().await;
        open.retain(|connection| !connection.is_finished());
        // Accepting fails when the process is out of files, and closing one mends that too.
        let is_full = accepted.is_err() || open.len() >= handler.shared.settings.max_connections;
        if is_full && let Some(oldest) = open.pop_front() {
            oldest.abort();
        }
        match accepted {
            Ok((stream, _)) => open.push_back(tokio::spawn(serve(stream, handler.clone()))),
            Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}

async fn serve(stream: TcpStream, handler: RequestHandler) {
    let service =
        service_fn(|request| async { Ok::<_, Infallible>(handler.answer(request).await) });
    let _ = stream.set_nodelay(true);
    // A connection that breaks concerns only its sender, who can no longer be told.
    let _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(handler.shared.settings.patience)
        .max_buf_size(BUFFER)
        .half_close(true)
        .serve_connection(TokioIo::new(stream), service)
        .await;
}
