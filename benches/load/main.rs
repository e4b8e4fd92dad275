//! From a file of traces to advice, beside the time that opentelemetry-proto takes only to decode
//! it, and the live receiver. Name `files`, `large`, `memory` or `window` to run only those.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a benchmark that cannot run should stop")]

#[cfg(feature = "gui")]
#[allow(dead_code, reason = "each target uses its own part")]
#[path = "../../tests/studio/driver.rs"]
mod driver;
#[allow(dead_code, reason = "each target uses its own part")]
#[path = "../../tests/load/http.rs"]
mod http;
mod live;
#[allow(dead_code, reason = "each benchmark uses a part")]
#[path = "../process/mod.rs"]
mod process;
mod shop;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::{
    fs::File,
    io::{BufWriter, Read, Write},
    path::{Path, PathBuf},
    time::Instant,
};

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use prost::Message;
use shop::{BATCH, Shop};

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "json")
}

/// Writes about so many spans as one request.
fn write(path: &Path, spans: u64, detail: bool) {
    let (mut shop, mut file) = (Shop::new(detail), BufWriter::new(File::create(path).unwrap()));
    for number in 0..spans.div_ceil(BATCH) {
        let batch = shop.batch(number);
        if is_json(path) {
            let list = serde_json::to_string(&batch.resource_spans).unwrap();
            let before = if number == 0 { "{\"resourceSpans\":[" } else { "," };
            write!(file, "{before}{}", &list[1..list.len() - 1]).unwrap();
        } else {
            file.write_all(&batch.encode_to_vec()).unwrap();
        }
    }
    file.write_all(if is_json(path) { b"]}" } else { b"" }).unwrap();
    file.flush().unwrap();
}

/// The seconds that the peer takes to decode bytes that are already in memory, and unpacked.
fn decode(path: &Path, bytes: &[u8]) -> f64 {
    let started = Instant::now();
    let request: ExportTraceServiceRequest = if is_json(path) {
        serde_json::from_slice(bytes).unwrap()
    } else {
        Message::decode(bytes).unwrap()
    };
    let seconds = started.elapsed().as_secs_f64();
    assert!(!request.resource_spans.is_empty());
    seconds
}

/// The best of three, for the whole process of `slackline load` and for the peer.
fn compare(name: &str, path: &Path) {
    let bytes = std::fs::read(path).unwrap();
    let runs = [(); 3]
        .map(|()| (process::slackline(&["load", path.to_str().unwrap()]), decode(path, &bytes)));
    let spans = runs[0].0.answer["spans"].as_f64().unwrap();
    let [own, peer] =
        runs.iter().fold([f64::MAX; 2], |[own, peer], it| [own.min(it.0.wall), peer.min(it.1)]);
    let (size, rate) = (bytes.len() as f64 / spans, spans / own);
    println!(
        "{name}: {spans} spans of {size:.0} bytes, {rate:.0} a second, in {:.2} of the peer's time",
        own / peer
    );
}

fn files(folder: &Path) {
    for (name, spans, detail) in [
        ("shop.pb", 1_000_000, true),
        ("bare.pb", 1_000_000, false),
        ("shop.json", 300_000, true),
        ("bare.json", 300_000, false),
    ] {
        write(&folder.join(name), spans, detail);
        compare(name, &folder.join(name));
    }
    if let Some(corpus) =
        std::env::var_os("SLACKLINE_CORPUS").map(|it| PathBuf::from(it).join("traces/otlp"))
    {
        let (packed, mut bytes) =
            (File::open(corpus.join("online-boutique-120s.pb.gz")).unwrap(), Vec::new());
        flate2::read::GzDecoder::new(packed).read_to_end(&mut bytes).unwrap();
        std::fs::write(folder.join("boutique.pb"), bytes).unwrap();
        compare("Online Boutique, protobuf", &folder.join("boutique.pb"));
        compare("Online Boutique, JSON", &corpus.join("online-boutique-10s.json"));
    }
}

fn large(folder: &Path) {
    let path = folder.join("large.pb");
    write(&path, 10_000_000, true);
    let run = process::slackline(&["load", path.to_str().unwrap()]);
    let gigabytes = path.metadata().unwrap().len() as f64 / 1e9;
    println!(
        "{} spans in {gigabytes:.1} GB: {:.1} s, {:.0} MB",
        run.answer["spans"], run.wall, run.megabytes
    );
}

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let is_wanted = |part: &str| named.is_empty() || named.iter().any(|it| it == part);
    let folder = tempfile::tempdir().unwrap();
    // A child's peak memory begins at its parent's, so this comes while that is small.
    is_wanted("large").then(|| large(folder.path()));
    is_wanted("files").then(|| files(folder.path()));
    is_wanted("memory").then(live::memory);
    #[cfg(feature = "gui")]
    is_wanted("window").then(live::window);
}
