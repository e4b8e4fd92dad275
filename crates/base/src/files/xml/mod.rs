//! An XML document as a tree whose elements know their namespace and line.

mod document;

use std::{collections::HashSet, error::Error, io::ErrorKind, rc::Rc};

pub use document::{Document, Tag};
use quick_xml::{
    NsReader, Reader, XmlVersion,
    encoding::DecodingReader,
    escape::resolve_predefined_entity,
    events::{BytesStart, Event},
    name::ResolveResult,
};

use super::{Fault, stream::unreadable};

/// The deepest nesting that is read.
const MAX_DEPTH: usize = 200;
/// An element takes many times the memory of its text, so their number has a limit of its own.
const MAX_TAGS: usize = 10_000_000;

/// An element, with everything in it.
#[derive(Debug, Default)]
pub struct XmlElement {
    /// The URI of its namespace.
    pub namespace: Rc<str>,
    /// Its name, without its prefix.
    pub name: String,
    /// The line on which it starts, counted from 1.
    pub line: usize,
    /// The text directly inside it.
    pub text: String,
    /// The elements directly inside it.
    pub children: Vec<XmlElement>,
    /// The attributes that have no prefix.
    attributes: Vec<(String, String)>,
}

impl XmlElement {
    /// The value of an attribute that has no prefix.
    #[inline]
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| &**value)
    }

    /// An attribute that is a finite number.
    pub fn number(&self, name: &str) -> Option<f64> {
        self.attribute(name)?.trim().parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// An attribute that is true or false, in either of XML's spellings.
    pub fn flag(&self, name: &str) -> Option<bool> {
        self.attribute(name).map(|value| matches!(value.trim(), "true" | "1"))
    }

    /// An attribute that must be there.
    pub fn required(&self, name: &str) -> Result<&str, Fault> {
        self.attribute(name)
            .ok_or_else(|| self.fault(format_args!("<{}> has no {name}. Add it", self.name)))
    }

    /// The children with this name.
    pub fn children_named(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// It and everything in it, in document order.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || {
            open.pop().inspect(|element| open.extend(element.children.iter().rev()))
        })
    }

    /// A fault on this element's line.
    pub fn fault(&self, message: impl std::fmt::Display) -> Fault {
        Fault::on_line(self.line, message)
    }
}

/// Whether a file starts as XML does. Its first character is in the first few bytes, in any
/// Unicode encoding.
pub fn recognises(start: &[u8]) -> bool {
    start.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'<')
}

/// Refuses an element that lies too deep. The outermost has depth 1.
pub fn check_depth(depth: usize, line: usize) -> Result<(), Fault> {
    if depth > MAX_DEPTH {
        return Err(Fault::on_line(line, "elements are nested past the limit of 200 levels"));
    }
    Ok(())
}

/// What a reader's error means for the file.
pub fn broken(error: quick_xml::Error, line: usize, encoding: &str) -> Fault {
    match error {
        quick_xml::Error::Io(error) if error.kind() != ErrorKind::InvalidData => unreadable(error),
        quick_xml::Error::Io(_) | quick_xml::Error::Encoding(_) => Fault::at(
            format_args!("line {line} or soon after"),
            format_args!(
                "the bytes are not {encoding}, as the file says they are. Save it as UTF-8, or correct its first line"
            ),
        ),
        error => {
            let cause = std::iter::successors(Some(&error as &dyn Error), |&it| it.source());
            let cause = cause.last().map(ToString::to_string).unwrap_or_default();
            Fault::on_line(line, format_args!("the XML is broken: {cause}. Export the file again"))
        }
    }
}

/// Reads a document, in the encoding that its byte order mark or declaration gives.
pub fn parse(bytes: &[u8]) -> Result<XmlElement, Fault> {
    if memchr::memchr_iter(b'<', bytes).nth(MAX_TAGS).is_some() {
        return Err(Fault::new("is over the limit of 10,000,000 tags of XML. Split it"));
    }
    let mut reader = NsReader::from_reader(DecodingReader::new(bytes));
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut buffer) = (vec![XmlElement::default()], Vec::new());
    let (mut line, mut namespace) = (1, Rc::<str>::default());
    for number in 0.. {
        line += buffer.iter().filter(|&&byte| byte == b'\n').count();
        buffer.clear();
        let encoding = reader.get_mut().encoding().name();
        let broken = |error| broken(error, line, encoding);
        let (resolved, event) = reader.read_resolved_event_into(&mut buffer).map_err(broken)?;
        let text = match event {
            Event::Decl(declaration) if number == 0 => {
                if let Some(encoding) = declaration.encoder() {
                    reader.get_mut().set_encoding(encoding);
                }
                continue;
            }
            Event::Start(tag) => {
                check_depth(open.len(), line)?;
                update_namespace(&mut namespace, resolved);
                let namespace = namespace.clone();
                open.push(XmlElement { namespace, line, ..element(&tag).map_err(broken)? });
                continue;
            }
            Event::End(_) => {
                if let (Some(closed), Some(parent)) = (open.pop(), open.last_mut()) {
                    parent.children.push(closed);
                }
                continue;
            }
            Event::Text(text) => text.xml10_content(),
            Event::CData(text) => text.xml10_content(),
            Event::GeneralRef(name) => match name.resolve_char_ref().map_err(broken)? {
                Some(character) => character.to_string().into(),
                None => resolve_predefined_entity(&name)
                    .map_or_else(|| format!("&{};", &*name).into(), Into::into),
            },
            Event::Eof => break,
            _ => continue,
        };
        // White space before any text is only the indent of child elements.
        if let Some(parent) = open.last_mut()
            && !(parent.text.is_empty() && text.trim().is_empty())
        {
            parent.text += &text;
        }
    }
    match open.pop() {
        Some(unclosed) if !open.is_empty() => Err(Fault::on_line(
            line,
            format_args!(
                "the file ends inside <{}> of line {}. It was cut short: export it again",
                unclosed.name, unclosed.line
            ),
        )),
        document => document
            .and_then(|it| it.children.into_iter().next())
            .ok_or(Fault::new("holds no XML element")),
    }
}

/// Decodes a document. If it declared another encoding, the text declares UTF-8 instead.
pub fn decode(bytes: &[u8]) -> String {
    let mut reader = Reader::from_reader(DecodingReader::new(bytes));
    let declared = match reader.read_event_into(&mut Vec::new()) {
        Ok(Event::Decl(declaration)) => declaration.encoder(),
        _ => None,
    };
    let (text, ..) = declared.unwrap_or(reader.get_ref().encoding()).decode(bytes);
    match text.split_once("?>") {
        Some((_, rest)) if declared.is_some_and(|it| it != encoding_rs::UTF_8) => {
            format!(r#"<?xml version="1.0" encoding="UTF-8"?>{rest}"#)
        }
        _ => text.into_owned(),
    }
}

/// Makes `current` the resolved namespace. Elements in a row with the same one share its text.
fn update_namespace(current: &mut Rc<str>, resolved: ResolveResult) {
    let uri = if let ResolveResult::Bound(uri) = resolved { uri.into_inner() } else { "" };
    if **current != *uri {
        *current = uri.into();
    }
}

fn element(tag: &BytesStart) -> quick_xml::Result<XmlElement> {
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        let attribute = attribute?;
        if attribute.key.prefix().is_none() {
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            attributes.push((attribute.key.into_inner().to_owned(), value.into_owned()));
        }
    }
    Ok(XmlElement {
        name: tag.local_name().into_inner().to_owned(),
        attributes,
        ..XmlElement::default()
    })
}

/// Users' text made safe for an attribute or an element, without the characters that XML forbids.
pub fn escape(text: &str) -> String {
    let allowed = |it: &char| !matches!(it, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    let text: String = text.chars().filter(allowed).collect();
    quick_xml::escape::escape(&text)
        .replace('\n', "&#10;")
        .replace('\t', "&#9;")
        .replace('\r', "&#13;")
}

/// The ids that are in use in one document.
#[derive(Default)]
pub struct Taken(HashSet<String>);

impl Taken {
    /// Keeps an id that the document has already from being given out.
    pub fn reserve(&mut self, id: &str) {
        self.0.insert(id.to_owned());
    }

    /// A legal id like `wanted` that has not been given out before.
    pub fn claim(&mut self, wanted: &str) -> String {
        let legal =
            |it: char| if it.is_ascii_alphanumeric() || "_-.".contains(it) { it } else { '_' };
        let mut stem: String = wanted.chars().map(legal).collect();
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            stem.insert(0, '_');
        }
        let mut id = stem.clone();
        let mut number = self.0.len();
        while !self.0.insert(id.clone()) {
            number += 1;
            id = format!("{stem}_{number}");
        }
        id
    }
}
