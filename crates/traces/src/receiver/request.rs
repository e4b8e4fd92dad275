//! Takes one request, from its head to the queue of spans, within the limits on size, time and memory.

use std::{
    io::Read,
    sync::{Arc, atomic::Ordering::Relaxed, mpsc::Sender},
};

use flate2::read::MultiGzDecoder;
use http_body_util::BodyExt;
use hyper::{
    Method, Request,
    body::{Body, Incoming},
    header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderName},
    http::request::Parts,
};
use tokio::{sync::OwnedSemaphorePermit, time::timeout};

use super::{
    Shared,
    response::{self, HttpRefusal, HttpResponse},
};
use crate::{
    import::{Encoding, decode},
    load::Spans,
};

pub const PATH: &str = "/v1/traces";

/// A body of up to the largest size divided by this needs no permits from [`Shared::room`], so that
/// senders who stall in large bodies cannot keep out those of the usual size.
const FREE_PART: usize = 128;

/// How many spans a batch counts as in the backlog. Its tables of names count as 16.
pub fn weight(spans: &Spans) -> usize {
    spans.len() + 16
}

/// Answers requests, and queues their spans to be tallied.
#[derive(Clone)]
pub struct RequestHandler {
    pub shared: Arc<Shared>,
    pub queue: Sender<Spans>,
}

/// A whole body, with its share of the room.
#[derive(Default)]
struct Upload {
    bytes: Vec<u8>,
    room: Vec<OwnedSemaphorePermit>,
}

/// A header's value in lower case, without its parameters.
fn header(head: &Parts, name: HeaderName) -> String {
    let value =
        head.headers.get(name).map(|it| String::from_utf8_lossy(it.as_bytes())).unwrap_or_default();
    value.split(';').next().unwrap_or_default().trim().to_lowercase()
}

impl RequestHandler {
    pub async fn answer(&self, request: Request<Incoming>) -> HttpResponse {
        let (head, mut body) = request.into_parts();
        let encoding = response::encoding_named(&header(&head, CONTENT_TYPE));
        match self.take(&head, encoding, &mut body).await {
            Ok((encoding, rejected)) => response::accepted(encoding, rejected),
            Err(refusal) => {
                self.shared.refused.fetch_add(1, Relaxed);
                self.shared.last_refusal.store(Some(Arc::new(refusal.to_string())));
                // Most senders read the answer only when they have sent everything.
                let discard = async move { while let Some(Ok(_)) = body.frame().await {} };
                tokio::spawn(timeout(self.shared.settings.patience, discard));
                refusal.response(encoding)
            }
        }
    }

    /// Reads a request and queues its spans. Returns its encoding and how many spans were invalid.
    async fn take(
        &self,
        head: &Parts,
        encoding: Option<Encoding>,
        body: &mut Incoming,
    ) -> Result<(Encoding, u64), HttpRefusal> {
        let settings = self.shared.settings;
        if head.uri.path() != PATH {
            return Err(HttpRefusal::Path);
        } else if head.method != Method::POST {
            return Err(HttpRefusal::Method);
        }
        let encoding = encoding.ok_or(HttpRefusal::Type)?;
        let is_gzipped = match &*header(head, CONTENT_ENCODING) {
            "" | "identity" | "none" => false,
            "gzip" | "x-gzip" => true,
            _ => return Err(HttpRefusal::Compression),
        };
        let upload =
            timeout(settings.patience, self.receive(body)).await.or(Err(HttpRefusal::Slow))??;
        let turn =
            Arc::clone(&self.shared.decoders).acquire_owned().await.or(Err(HttpRefusal::Busy))?;
        // The decoder queues the spans itself, so that none pile up uncounted between the two.
        let handler = self.clone();
        let work = move || {
            let _turn = turn;
            handler.enqueue(unpack(upload, encoding, is_gzipped, settings.max_body)?)
        };
        Ok((encoding, tokio::task::spawn_blocking(work).await.or(Err(HttpRefusal::Busy))??))
    }

    async fn receive(&self, body: &mut Incoming) -> Result<Upload, HttpRefusal> {
        let (limit, mut upload) = (self.shared.settings.max_body, Upload::default());
        if body.size_hint().lower() > limit as u64 {
            return Err(HttpRefusal::Large(limit));
        }
        let mut granted = limit / FREE_PART;
        while let Some(frame) = body.frame().await {
            let Ok(data) = frame.or(Err(HttpRefusal::Broken))?.into_data() else { continue };
            let size = upload.bytes.len() + data.len();
            if size > limit {
                return Err(HttpRefusal::Large(limit));
            } else if size > granted {
                let more = (size - granted).max(limit / FREE_PART);
                let permit = Arc::clone(&self.shared.room).try_acquire_many_owned(more as u32);
                upload.room.push(permit.or(Err(HttpRefusal::Busy))?);
                granted += more;
            }
            upload.bytes.extend_from_slice(&data);
        }
        Ok(upload)
    }

    fn enqueue(&self, spans: Spans) -> Result<u64, HttpRefusal> {
        let Shared { backlog, settings, .. } = &*self.shared;
        let (valid, rejected) = (spans.len() as u64, spans.rejected());
        let add = |waiting| (waiting < settings.max_backlog).then(|| waiting + weight(&spans));
        backlog.fetch_update(Relaxed, Relaxed, add).or(Err(HttpRefusal::Busy))?;
        self.queue.send(spans).or(Err(HttpRefusal::Busy))?;
        self.shared.spans.fetch_add(valid, Relaxed);
        self.shared.requests.fetch_add(1, Relaxed);
        Ok(rejected)
    }
}

/// Decodes while it decompresses, so that what a body unpacks to is never held.
fn unpack(
    upload: Upload,
    encoding: Encoding,
    is_gzipped: bool,
    limit: usize,
) -> Result<Spans, HttpRefusal> {
    let bytes = &upload.bytes[..];
    if !is_gzipped || bytes.is_empty() {
        return decode(encoding, &mut { bytes }).map_err(HttpRefusal::Undecodable);
    }
    let mut unpacked = MultiGzDecoder::new(bytes).take(limit as u64 + 1);
    let spans = decode(encoding, &mut unpacked);
    // Unpack the rest, so that a body that is also undecodable is still refused as too large.
    let _ = std::io::copy(&mut unpacked, &mut std::io::sink());
    if unpacked.limit() == 0 {
        return Err(HttpRefusal::Large(limit));
    }
    spans.map_err(HttpRefusal::Undecodable)
}
