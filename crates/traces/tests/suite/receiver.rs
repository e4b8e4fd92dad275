//! The receiver's answers and limits. Each test starts its own, on a port that the system picks.

use std::time::Duration;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceResponse;
use prost::Message;
use serde_json::Value;
use slackline_traces::receiver::{Receiver, ReceiverSettings, parse_address};

use super::fixtures::{gzip, otlp_json, protobuf, random, read, start, stop, sums, trace};
use crate::http::{Connection, PROTOBUF};

const JSON: &str = "Content-Type: Application/JSON; charset=utf-8";
const GZIPPED: &str = "Content-Type: application/x-protobuf\r\nContent-Encoding: gzip";
const CHUNKED: &str = "POST /v1/traces HTTP/1.1\r\nContent-Type: application/x-protobuf\r\nTransfer-Encoding: chunked\r\n\r\n";

fn one_span() -> Vec<u8> {
    protobuf(&trace(1, "1 0 web@a server 0 9"))
}

fn chunks(body: &[u8]) -> Vec<u8> {
    let chunk = |it: &[u8]| [format!("{:x}\r\n", it.len()).as_bytes(), it, b"\r\n"].concat();
    body.chunks(1000).chain([&[][..]]).flat_map(chunk).collect()
}

#[test]
fn every_encoding_is_accepted_and_answered_in_kind() {
    let (receiver, lines) = (start(ReceiverSettings::default()), random(8, 100));
    let (parts, mut client): (Vec<_>, _) =
        (lines.chunks(lines.len().div_ceil(4)).collect(), Connection::to(receiver.address()));
    let binary = [
        client.post(PROTOBUF, protobuf(parts[0])),
        client.post(GZIPPED, gzip(&protobuf(parts[1]))),
        client.write(CHUNKED).write(chunks(&protobuf(parts[2]))).answer().unwrap(),
        client.post(PROTOBUF, ""),
    ];
    for answer in binary {
        assert!(
            answer.status == 200 && answer.body.is_empty() && answer.head.contains("x-protobuf"),
            "{answer:?}"
        );
    }
    for answer in [client.post(JSON, otlp_json(parts[3])), client.post(JSON, r#"{"new": [1]}"#)] {
        assert!(
            answer.status == 200
                && answer.body == b"{}"
                && answer.head.contains("application/json"),
            "{answer:?}"
        );
    }
    assert_eq!((receiver.traffic().spans, receiver.traffic().requests), (lines.len() as u64, 6));
    assert_eq!(stop(receiver), sums(read(protobuf(&lines))));
}

#[test]
fn invalid_spans_make_a_partial_success() {
    let receiver = start(ReceiverSettings::default());
    let lines = trace(1, "1 0 web@a server 0 9; 0 1 web@a client 1 2; 3 1 web@a client 5 4");
    let answer = Connection::to(receiver.address()).post(PROTOBUF, protobuf(&lines));
    let partial =
        ExportTraceServiceResponse::decode(&answer.body[..]).unwrap().partial_success.unwrap();
    assert!(
        answer.status == 200 && partial.rejected_spans == 2 && !partial.error_message.is_empty()
    );
    let answer = Connection::to(receiver.address()).post(JSON, otlp_json(&lines));
    assert_eq!(
        serde_json::from_slice::<Value>(&answer.body).unwrap()["partialSuccess"]["rejectedSpans"],
        "2"
    );
    assert_eq!(stop(receiver).census.map(|it| (it.rejected, it.duplicates)), Some((4, 1)));
}

#[test]
fn a_refused_request_gets_its_status_and_leaves_nothing_behind() {
    let receiver = start(ReceiverSettings { max_body: 20_000, ..ReceiverSettings::default() });
    let client = || Connection::to(receiver.address());
    let (sound, large) = (otlp_json(&trace(1, "1 0 web@a server 0 9")), one_span().repeat(200));
    let cut = [one_span(), one_span()[..30].to_vec()].concat();
    assert!(gzip(&large).len() < 2000 && large.len() > 20_000);
    for (status, answer) in [
        (400, client().post(PROTOBUF, &cut)),
        (400, client().post(PROTOBUF, &sound)),
        (400, client().post(GZIPPED, one_span())),
        (400, client().post(JSON, sound.clone() + "]")),
        (400, client().post(JSON, "[]")),
        (413, client().post(PROTOBUF, &large)),
        (413, client().announce(PROTOBUF, 1 << 40).answer().unwrap()),
        (413, client().write(CHUNKED).write(chunks(&large)).answer().unwrap()),
        (413, client().post(GZIPPED, gzip(&large))),
        (415, client().post("Content-Type: text/plain", &sound)),
        (415, client().post(&format!("{JSON}\r\nContent-Encoding: br"), &sound)),
        (404, client().write("POST /v1/logs HTTP/1.1\r\n\r\n").answer().unwrap()),
        (405, client().write("GET /v1/traces HTTP/1.1\r\n\r\n").answer().unwrap()),
    ] {
        assert_eq!(answer.status, status, "{}", String::from_utf8_lossy(&answer.body));
        if answer.head.contains("json") {
            assert!(
                serde_json::from_slice::<Value>(&answer.body).unwrap()["message"]
                    .as_str()
                    .unwrap()
                    .len()
                    > 10
            );
        } else {
            assert!(
                matches!(answer.body[..], [0x08, _, 0x12, _, _, ..]),
                "a code and then a message"
            );
        }
    }
    assert_eq!((receiver.traffic().refused, stop(receiver).census.unwrap().spans), (13, 0));
}

#[test]
fn slow_and_broken_senders_stall_nobody_and_make_way() {
    let receiver = start(ReceiverSettings { max_connections: 8, ..ReceiverSettings::default() });
    let client = || Connection::to(receiver.address());
    let mut stalled: Vec<Connection> = (0..7).map(|_| client()).collect();
    stalled[1].write("POST /v1/tra");
    for it in &mut stalled[2..] {
        it.announce(PROTOBUF, 5000).write("\n");
    }
    client().announce(PROTOBUF, 5000).write(one_span());
    assert_eq!(client().write("not HTTP at all\r\n\r\n").answer().unwrap().status, 400);
    let mut others = [client(), client()];
    others.iter_mut().for_each(|it| assert_eq!(it.post(PROTOBUF, one_span()).status, 200));
    assert!(stalled[0].answer().is_none());
    assert_eq!(stop(receiver).census.unwrap().spans, 2);
}

#[test]
fn patience_runs_out() {
    let receiver = start(ReceiverSettings {
        patience: Duration::from_millis(400),
        ..ReceiverSettings::default()
    });
    let [mut in_head, mut in_body] = [(); 2].map(|()| Connection::to(receiver.address()));
    in_head.write("POST /v1/tra");
    assert_eq!(in_body.announce(PROTOBUF, 10).answer().unwrap().status, 408);
    assert!(in_head.answer().is_none_or(|it| it.status == 408));
}

#[test]
fn without_room_a_sender_is_told_to_retry_while_small_bodies_still_pass() {
    let full = start(ReceiverSettings { max_backlog: 0, ..ReceiverSettings::default() });
    let answer = Connection::to(full.address()).post(PROTOBUF, one_span());
    assert!(answer.status == 503 && answer.head.contains("retry-after: 1"));

    let receiver = start(ReceiverSettings { max_body: 64_000, ..ReceiverSettings::default() });
    let mut stalled: Vec<Connection> = (0..5).map(|_| Connection::to(receiver.address())).collect();
    for it in &mut stalled {
        it.announce(PROTOBUF, 64_000).write([0; 63_000]);
    }
    let is_refused = || {
        std::thread::sleep(Duration::from_millis(10));
        receiver.traffic().last_refusal.is_some_and(|it| it.contains("busy"))
    };
    assert!((0..2000).any(|_| is_refused()));
    assert_eq!(Connection::to(receiver.address()).post(PROTOBUF, one_span()).status, 200);
}

#[test]
fn an_address_is_on_loopback_unless_it_says_otherwise_and_one_in_use_is_refused() {
    for text in ["4318", ":4318", "localhost:4318", "http://127.0.0.1:4318/v1/traces"] {
        assert_eq!(parse_address(text), Ok(ReceiverSettings::default().address));
    }
    assert!(
        ReceiverSettings::default().address.ip().is_loopback()
            && parse_address("collector").is_err()
    );
    let first = start(ReceiverSettings::default());
    let second = Receiver::start(ReceiverSettings {
        address: first.address(),
        ..ReceiverSettings::default()
    });
    assert!(second.err().unwrap().to_string().contains(&first.address().to_string()));
}
