//! From a file of traces to advice, beside the time that opentelemetry-proto takes only to decode
//! it, and the live receiver.

pub mod live;
mod shop;

use std::{
    fs::File,
    hint::black_box,
    io::{BufWriter, Read, Write},
    path::{Path, PathBuf},
    time::Instant,
};

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use prost::Message;
use shop::{BATCH, Shop};
use slackline_base::progress::Progress;
use slackline_traces::{
    import::Traces,
    load::{Assessment, MovePlan},
};

use crate::process;

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "json")
}

/// Writes about so many spans as one request.
pub fn write(path: &Path, spans: u64, detail: bool) {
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

/// The seconds from a file to its advice and plan, through the library.
fn advise(path: &Path) -> f64 {
    let (started, progress) = (Instant::now(), Progress::default());
    let deployment = Traces::read(&[path.to_owned()], &progress).unwrap().deployment("");
    black_box((
        Assessment::of(&deployment),
        deployment.plan(MovePlan::USUAL_MOVES, &progress).unwrap(),
    ));
    started.elapsed().as_secs_f64()
}

/// The best of some runs, for the whole process of `slackline load`, the library and the peer.
fn compare(name: &str, path: &Path) {
    let bytes = std::fs::read(path).unwrap();
    let command = || process::slackline(&["load", path.to_str().unwrap()]);
    let once = |_| [command().wall, advise(path), decode(path, &bytes)];
    let runs = Vec::from_iter((0..(50_000_000 / bytes.len()).max(3)).map(once));
    let spans = command().answer["spans"].as_f64().unwrap();
    let [own, library, peer] =
        [0, 1, 2].map(|way| runs.iter().map(|it| it[way]).fold(f64::MAX, f64::min));
    let (size, rate) = (bytes.len() as f64 / spans, spans / own);
    println!(
        "{name}: {spans} spans of {size:.0} bytes, {rate:.0} a second, in {:.2} of the peer's time; the library in {:.2}",
        own / peer,
        library / peer
    );
}

pub fn files() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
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

pub fn large() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.pb");
    write(&path, 10_000_000, true);
    let run = process::slackline(&["load", path.to_str().unwrap()]);
    let gigabytes = path.metadata().unwrap().len() as f64 / 1e9;
    println!(
        "{} spans in {gigabytes:.1} GB: {:.1} s, {:.0} MB",
        run.answer["spans"], run.wall, run.megabytes
    );
}
