//! A steady stream of spans into receivers that this program starts on loopback.

use std::{
    io::{BufRead, BufReader},
    net::SocketAddr,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use prost::Message;

use super::shop::{BATCH, Shop};
use crate::support::{
    driver::User,
    http::{Connection, PROTOBUF, address_in},
    program::PROGRAM,
};

const RATE: u64 = 200_000;

/// Sends for so many seconds' worth, never ahead of time. Returns the spans and the seconds that took.
fn feed(address: SocketAddr, seconds: u64) -> (u64, f64) {
    let (mut shop, mut connection, started) =
        (Shop::new(true), Connection::to(address), Instant::now());
    let batches = seconds * RATE / BATCH;
    for number in 0..batches {
        std::thread::sleep(
            Duration::from_secs_f64((number * BATCH) as f64 / RATE as f64)
                .saturating_sub(started.elapsed()),
        );
        assert_eq!(connection.post(PROTOBUF, shop.batch(number).encode_to_vec()).status, 200);
    }
    (batches * BATCH, started.elapsed().as_secs_f64())
}

/// The memory of `monitor` before and after its retention window is full. Linux only.
pub fn memory() {
    let mut monitor = Command::new(PROGRAM);
    monitor.args(["monitor", "--listen", "127.0.0.1:0", "--keep", "10s", "--for", "44s"]);
    let mut monitor = monitor.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let address = address_in(
        &BufReader::new(monitor.stderr.take().unwrap()).lines().next().unwrap().unwrap(),
    );
    let sender = std::thread::spawn(move || feed(address, 42));
    let megabytes = |_| {
        std::thread::sleep(Duration::from_secs(5));
        let status = std::fs::read_to_string(format!("/proc/{}/status", monitor.id())).unwrap();
        let kilobytes = status.lines().find_map(|it| {
            it.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse::<u64>().ok()
        });
        kilobytes.unwrap() / 1000
    };
    println!("monitor --keep 10s, MB every 5 s: {:?}", Vec::from_iter((0..8).map(megabytes)));
    sender.join().unwrap();
    monitor.wait().unwrap();
}

/// A minute into the window, which draws up to 60 frames a second meanwhile, without a renderer.
pub fn window() {
    let mut project = slackline_project::Project::default();
    project.deployments.add(Default::default());
    let mut user = User::on_project(project);
    user.fill("Listen on", "127.0.0.1:0");
    user.command("Start the receiver");
    user.click("Over time");
    let address = address_in(&user.reads("Send OTLP/HTTP to"));
    let (sender, mut frames) = (std::thread::spawn(move || feed(address, 60)), Vec::new());
    while !sender.is_finished() {
        let started = Instant::now();
        user.window.step();
        frames.push(started.elapsed());
        std::thread::sleep(Duration::from_millis(16).saturating_sub(started.elapsed()));
    }
    let (sent, seconds) = sender.join().unwrap();
    user.command("Stop the receiver");
    let counted = user.project().deployments[0].census.unwrap().spans;
    frames.sort();
    let [median, slow, slowest] =
        [frames.len() / 2, frames.len() * 99 / 100, frames.len() - 1].map(|it| frames[it]);
    println!("Window: {counted} of {sent} spans counted, at {:.0} a second", sent as f64 / seconds);
    println!(
        "  Frames, by the clock: median {median:.1?}, 99th percentile {slow:.1?}, slowest {slowest:.1?}"
    );
}
