//! A plain HTTP client, for receivers that a test or benchmark has started on loopback.

#![allow(dead_code, reason = "several test programs share this, and each uses a part")]

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpStream},
    time::Duration,
};

pub const PROTOBUF: &str = "Content-Type: application/x-protobuf";

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: Vec<u8>,
}

pub struct Connection(BufReader<TcpStream>);

impl Connection {
    pub fn to(address: SocketAddr) -> Self {
        assert!(address.ip().is_loopback());
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self(BufReader::new(stream))
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
        self
    }

    /// The head of a request for a body of so many bytes.
    pub fn announce(&mut self, headers: &str, length: usize) -> &mut Self {
        self.write(format!("POST /v1/traces HTTP/1.1\r\nHost: test\r\n{headers}\r\nContent-Length: {length}\r\n\r\n"))
    }

    pub fn post(&mut self, headers: &str, body: impl AsRef<[u8]>) -> Answer {
        self.announce(headers, body.as_ref().len()).write(body).answer().unwrap()
    }

    /// Nothing, if the receiver closed the connection instead.
    pub fn answer(&mut self) -> Option<Answer> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            match self.0.read_line(&mut head) {
                Err(error) if error.kind() != std::io::ErrorKind::ConnectionReset => {
                    panic!("{error}")
                }
                Ok(0) | Err(_) => return None,
                Ok(_) => {}
            }
        }
        let head = head.to_lowercase();
        let length = head.lines().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        self.0.read_exact(&mut body).unwrap();
        Some(Answer { status: head[9..12].parse().unwrap(), head, body })
    }
}

/// The address in a URL that a receiver has announced.
pub fn address_in(text: &str) -> SocketAddr {
    text.rsplit("://").next().unwrap().trim_end_matches("/v1/traces").parse().unwrap()
}
