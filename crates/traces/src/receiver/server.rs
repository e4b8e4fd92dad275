//! Accepts connections, and gives each a task of its own, so that none waits for another.

use std::{collections::VecDeque, convert::Infallible, io, thread, time::Duration};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::oneshot,
    task::JoinHandle,
};

use super::request::Desk;

/// The most bytes that are buffered for one connection, and so the longest head of a request.
const BUFFER: usize = 128 << 10;

/// Serves on a thread of its own until the sender of `stopped` is dropped.
pub fn spawn(
    listener: std::net::TcpListener,
    desk: Desk,
    stopped: oneshot::Receiver<()>,
) -> io::Result<thread::JoinHandle<()>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
    thread::Builder::new().spawn(move || {
        runtime.spawn(accept(listener, desk));
        let _ = runtime.block_on(stopped);
    })
}

async fn accept(listener: TcpListener, desk: Desk) {
    let mut open: VecDeque<JoinHandle<()>> = VecDeque::new();
    loop {
        let accepted = listener.accept().await;
        open.retain(|connection| !connection.is_finished());
        // Accepting fails when the process is out of files, and closing one mends that too.
        if accepted.is_err() || open.len() >= desk.shared.settings.max_connections {
            open.pop_front().iter().for_each(JoinHandle::abort);
        }
        match accepted {
            Ok((stream, _)) => open.push_back(tokio::spawn(serve(stream, desk.clone()))),
            Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}

async fn serve(stream: TcpStream, desk: Desk) {
    let service = service_fn(|request| async { Ok::<_, Infallible>(desk.answer(request).await) });
    let _ = stream.set_nodelay(true);
    // A connection that breaks concerns only its sender, who can no longer be told.
    let _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(desk.shared.settings.patience)
        .max_buf_size(BUFFER)
        .half_close(true)
        .serve_connection(TokioIo::new(stream), service)
        .await;
}
