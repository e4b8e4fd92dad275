//! The responses that OTLP/HTTP prescribes, in the encoding of the request.

use bytes::Bytes;
use http_body_util::Full;
use hyper::{
    Response, StatusCode,
    header::{ALLOW, CONTENT_TYPE, HeaderValue, RETRY_AFTER},
};
use prost::Message;
use serde::Serialize;
use slackline_base::files::Fault;

use crate::import::Encoding;

pub type HttpResponse = Response<Full<Bytes>>;

/// Why a request was not accepted.
#[derive(Debug, thiserror::Error)]
pub enum HttpRefusal {
    #[error("Only traces are received. Send them to /v1/traces.")]
    Path,
    #[error("Send traces with POST.")]
    Method,
    #[error("Send traces as application/x-protobuf or application/json.")]
    Type,
    #[error("Send traces with gzip, or with no compression.")]
    Compression,
    #[error(
        "The body is over the limit of {0} bytes, before or after decompression. Send smaller batches."
    )]
    Large(usize),
    #[error("The body came too slowly.")]
    Slow,
    #[error("The body broke off.")]
    Broken,
    #[error("The body cannot be decoded: {0}")]
    Undecodable(Fault),
    #[error("The receiver is busy. Try again.")]
    Busy,
}

/// `google.rpc.Status`.
#[derive(Message, Serialize)]
struct RpcStatus {
    #[prost(int32, tag = "1")]
    code: i32,
    #[prost(string, tag = "2")]
    message: String,
}

/// `ExportTraceServiceResponse`.
#[derive(Message, Serialize)]
#[serde(rename_all = "camelCase")]
struct Accepted {
    #[prost(message, optional, tag = "1")]
    #[serde(skip_serializing_if = "Option::is_none")]
    partial_success: Option<PartialSuccess>,
}

#[derive(Message, Serialize)]
#[serde(rename_all = "camelCase")]
struct PartialSuccess {
    #[prost(uint64, tag = "1")]
    #[serde(serialize_with = "in_quotes")]
    rejected_spans: u64,
    #[prost(string, tag = "2")]
    error_message: String,
}

/// Protobuf's JSON writes 64-bit numbers as text.
fn in_quotes<S: serde::Serializer>(number: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(number)
}

fn media_type(encoding: Encoding) -> &'static str {
    match encoding {
        Encoding::Protobuf => "application/x-protobuf",
        Encoding::Json => "application/json",
    }
}

pub fn encoding_named(name: &str) -> Option<Encoding> {
    [Encoding::Protobuf, Encoding::Json].into_iter().find(|&it| media_type(it) == name)
}

fn response(
    status: StatusCode,
    encoding: Encoding,
    message: &(impl Message + Serialize),
) -> HttpResponse {
    let body = match encoding {
        Encoding::Protobuf => message.encode_to_vec(),
        Encoding::Json => serde_json::to_vec(message).unwrap_or_default(),
    };
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type(encoding)));
    response
}

pub fn accepted(encoding: Encoding, rejected_spans: u64) -> HttpResponse {
    let partial_success = (rejected_spans > 0).then(|| PartialSuccess {
        rejected_spans,
        error_message: "Some spans have invalid ids, or end before they start.".to_owned(),
    });
    response(StatusCode::OK, encoding, &Accepted { partial_success })
}

impl HttpRefusal {
    /// A request of no known type is answered in JSON, which people can read.
    pub fn response(&self, encoding: Option<Encoding>) -> HttpResponse {
        // The numbers are those of `google.rpc.Code`.
        let (status, code, hint) = match self {
            Self::Path => (StatusCode::NOT_FOUND, 5, None),
            Self::Method => (StatusCode::METHOD_NOT_ALLOWED, 12, Some((ALLOW, "POST"))),
            Self::Type | Self::Compression => (StatusCode::UNSUPPORTED_MEDIA_TYPE, 3, None),
            Self::Large(_) => (StatusCode::PAYLOAD_TOO_LARGE, 8, None),
            Self::Slow => (StatusCode::REQUEST_TIMEOUT, 4, None),
            Self::Broken | Self::Undecodable(_) => (StatusCode::BAD_REQUEST, 3, None),
            Self::Busy => (StatusCode::SERVICE_UNAVAILABLE, 14, Some((RETRY_AFTER, "1"))),
        };
        let body = RpcStatus { code, message: self.to_string() };
        let mut response = response(status, encoding.unwrap_or(Encoding::Json), &body);
        if let Some((name, value)) = hint {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        response
    }
}
