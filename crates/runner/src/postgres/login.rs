//! Holds a server to `require_auth`, which the driver does not know.
//!
//! Invariant: the driver never sees a request to log in by a method that is ruled out, so it sends
//! no password in answer to one.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_postgres::tls::{ChannelBinding, TlsConnect, TlsStream};

use crate::address::RefusedLogins;

/// The server's refusal of TLS, and the type, length and method of its first message.
const OPENING: usize = 1 + 1 + 4 + 4;

/// A stream whose first message is checked, or a TLS connector whose streams are.
pub struct Watched<S> {
    inner: S,
    refused: RefusedLogins,
    opening: Vec<u8>,
}

impl<S> Watched<S> {
    pub fn new(inner: S, refused: &RefusedLogins) -> Self {
        Self { inner, refused: refused.clone(), opening: Vec::new() }
    }

    fn check(&mut self, received: &[u8]) -> io::Result<()> {
        self.opening.extend(received.iter().take(OPENING - self.opening.len()));
        if let [b'R', _, _, _, _, a, b, c, d, ..] | [b'N', b'R', _, _, _, _, a, b, c, d] =
            self.opening[..]
            && let Some(method) = self.refused.find(u32::from_be_bytes([a, b, c, d]))
        {
            let fault = format!("the server logs in by \"{method}\", which require_auth rules out");
            return Err(io::Error::other(fault));
        }
        Ok(())
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Watched<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        ready!(Pin::new(&mut self.inner).poll_read(context, buffer))?;
        Poll::Ready(self.check(&buffer.filled()[start..]))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Watched<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.inner).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_shutdown(context)
    }
}

impl<S: TlsStream + Unpin> TlsStream for Watched<S> {
    fn channel_binding(&self) -> ChannelBinding {
        self.inner.channel_binding()
    }
}

impl<S, T: TlsConnect<S, Future: 'static>> TlsConnect<S> for Watched<T> {
    type Stream = Watched<T::Stream>;
    type Error = T::Error;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Stream, T::Error>>>>;

    fn connect(self, stream: S) -> Self::Future {
        let (handshake, refused) = (self.inner.connect(stream), self.refused);
        Box::pin(async move { Ok(Watched::new(handshake.await?, &refused)) })
    }
}
