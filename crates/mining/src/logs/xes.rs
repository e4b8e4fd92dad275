//! XES, read as a stream, because logs are too large for a tree.

use std::io::{BufReader, Read};

use quick_xml::{Reader, XmlVersion, encoding::DecodingReader, events::Event};
use slackline_base::files::{
    Fault,
    stream::{Bounded, Limit},
    xml,
};

use super::collect::{Collector, LogRecord};

const KEYS: [&str; 6] = [
    "concept:name",
    "org:resource",
    "start_timestamp",
    "time:timestamp",
    "lifecycle:transition",
    "concept:instance",
];
/// The depths of a trace and of an event, below the log. Defaults under `global` are not events.
const TRACE: usize = 2;
const EVENT: usize = 3;

const MAX_TAG: Limit = Limit(
    16 << 20,
    "has a tag or a text that is over the limit of 16 MB. Export the log without it",
);

pub fn read(source: impl Read, collector: &mut Collector) -> Result<(), Fault> {
    let source = BufReader::new(Bounded::new(source, MAX_TAG));
    let mut reader = Reader::from_reader(DecodingReader::new(source));
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut line, mut depth, mut traces) = (Vec::new(), 1, 0usize, 0u64);
    let (mut case, mut event) = (None::<String>, None::<[String; KEYS.len()]>);
    for number in 0u64.. {
        line += buffer.iter().filter(|&&byte| byte == b'\n').count();
        buffer.clear();
        reader.get_mut().get_mut().get_mut().renew();
        let encoding = reader.get_ref().encoding().name();
        let broken = |error| xml::broken(error, line, encoding);
        match reader.read_event_into(&mut buffer).map_err(broken)? {
            Event::Decl(declaration) if number == 0 => {
                if let Some(encoding) = declaration.encoder() {
                    reader.get_mut().set_encoding(encoding);
                }
            }
            Event::Start(tag) => {
                depth += 1;
                xml::check_depth(depth, line)?;
                let attribute = |name: &str| -> quick_xml::Result<String> {
                    let value = tag
                        .try_get_attribute(name)?
                        .map(|it| it.normalized_value(XmlVersion::Implicit1_0))
                        .transpose()?;
                    Ok(value.unwrap_or_default().into_owned())
                };
                match (depth, tag.local_name().into_inner(), &mut event) {
                    (1, name, _) if name != "log" => {
                        let fault =
                            format!("<{name}> does not start an XES log. Choose an event log");
                        return Err(Fault::on_line(line, fault));
                    }
                    (TRACE, "trace", _) => {
                        // Cases are told apart by their place, since names may be missing or come last.
                        traces += 1;
                        case = Some(traces.to_string());
                    }
                    (EVENT, "event", _) if case.is_some() => event = Some(Default::default()),
                    (depth, _, Some(values)) if depth == EVENT + 1 => {
                        let key = attribute("key").map_err(broken)?;
                        if let Some(field) = KEYS.iter().position(|known| *known == key) {
                            values[field] = attribute("value").map_err(broken)?;
                        }
                    }
                    _ => {}
                }
            }
            Event::End(_) => {
                if let (Some(values), Some(case)) = (event.take_if(|_| depth == EVENT), &case) {
                    let [activity, resource, start, end, transition, label] =
                        values.each_ref().map(|value| value.trim());
                    collector
                        .add(LogRecord { case, activity, resource, start, end, transition, label })
                        .map_err(|fault| Fault::on_line(line, fault))?;
                }
                if depth == TRACE {
                    case = None;
                }
                depth = depth.saturating_sub(1);
            }
            Event::Eof if depth > 0 => {
                return Err(Fault::on_line(line, "the log was cut short. Export it again"));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    Ok(())
}
