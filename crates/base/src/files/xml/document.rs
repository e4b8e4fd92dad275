//! An XML document that can be changed and written again.
//!
//! Invariant: whatever is not changed is written as it was read, with its prefixes, comments and
//! white space.

use std::{borrow::Cow, fmt, rc::Rc};

use quick_xml::{NsReader, escape::unescape, events::Event};

use super::{broken, check_depth, escape, update_namespace};
use crate::files::Fault;

/// Names one element of a [`Document`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(usize);

#[derive(Default)]
struct StoredElement {
    namespace: Rc<str>,
    /// With its prefix.
    name: String,
    /// Each name with its prefix, and each value still escaped.
    attributes: Vec<(String, String)>,
    /// The name and attributes as they were written, until either changes.
    as_written: Option<String>,
    /// The text and comments before it. None for an element that was added or moved.
    before: Option<String>,
    /// The text and comments after its last child.
    tail: String,
    /// Whether it was written with an end tag.
    has_end_tag: bool,
    parent: Option<Tag>,
    /// A child that was moved or removed stays in this list. Its `parent` shows that it has left.
    children: Vec<Tag>,
}

/// A document that can be changed. `Display` writes it as XML.
pub struct Document {
    elements: Vec<StoredElement>,
    /// What follows the root.
    tail: String,
}

impl Document {
    /// The outermost element.
    pub const ROOT: Tag = Tag(0);

    /// Reads a document from text that has been [decoded](super::decode).
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let broken = |error| broken(error, 1, "UTF-8");
        let mut reader = NsReader::from_str(text);
        let (mut elements, mut open) = (Vec::<StoredElement>::new(), Vec::<Tag>::new());
        let (mut between, mut namespace) = (String::new(), Rc::<str>::default());
        loop {
            let start = reader.buffer_position() as usize;
            let (resolved, event) = reader.read_resolved_event().map_err(broken)?;
            match &event {
                Event::Start(start) | Event::Empty(start) => {
                    check_depth(open.len() + 1, 1)?;
                    update_namespace(&mut namespace, resolved);
                    let mut attributes = Vec::new();
                    for attribute in start.attributes() {
                        let attribute = attribute.map_err(|error| broken(error.into()))?;
                        let value = attribute.value.replace('"', "&quot;");
                        attributes.push((attribute.key.into_inner().to_owned(), value));
                    }
                    let (tag, parent) = (Tag(elements.len()), open.last().copied());
                    let has_end_tag = matches!(event, Event::Start(_));
                    elements.push(StoredElement {
                        namespace: namespace.clone(),
                        name: start.name().into_inner().to_owned(),
                        attributes,
                        as_written: Some(String::from(&**start)),
                        before: Some(std::mem::take(&mut between)),
                        has_end_tag,
                        parent,
                        ..StoredElement::default()
                    });
                    if let Some(parent) = parent {
                        elements[parent.0].children.push(tag);
                    }
                    if has_end_tag {
                        open.push(tag);
                    }
                }
                Event::End(_) => {
                    if let Some(closed) = open.pop() {
                        elements[closed.0].tail = std::mem::take(&mut between);
                    }
                }
                Event::Eof if elements.is_empty() => {
                    return Err(Fault::new("holds no XML element"));
                }
                Event::Eof => return Ok(Self { elements, tail: between }),
                _ => between += text.get(start..reader.buffer_position() as usize).unwrap_or(""),
            }
        }
    }

    /// The URI of an element's namespace.
    #[inline]
    pub fn namespace(&self, tag: Tag) -> &str {
        &self.elements[tag.0].namespace
    }

    /// An element's name, without its prefix.
    #[inline]
    pub fn name(&self, tag: Tag) -> &str {
        let name = &self.elements[tag.0].name;
        name.split_once(':').map_or(name, |(_, local)| local)
    }

    /// The value of the attribute with this name, which includes any prefix.
    pub fn attribute(&self, tag: Tag, name: &str) -> Option<Cow<'_, str>> {
        self.attributes(tag).find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    /// The name and value of each of an element's attributes.
    pub fn attributes(&self, tag: Tag) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        self.elements[tag.0].attributes.iter().map(|(name, value)| (&**name, unescaped(value)))
    }

    /// The plain text of an element without children, trimmed.
    pub fn text(&self, tag: Tag) -> Cow<'_, str> {
        unescaped(self.elements[tag.0].tail.trim())
    }

    /// The element that holds this one.
    #[inline]
    pub fn parent(&self, tag: Tag) -> Option<Tag> {
        self.elements[tag.0].parent
    }

    /// The elements directly inside this one, in order.
    pub fn children(&self, tag: Tag) -> impl DoubleEndedIterator<Item = Tag> {
        let children = self.elements[tag.0].children.iter().copied();
        children.filter(move |&child| self.parent(child) == Some(tag))
    }

    /// The first child with this name.
    pub fn child(&self, tag: Tag, name: &str) -> Option<Tag> {
        self.children(tag).find(|&child| self.name(child) == name)
    }

    /// An element and everything in it, in document order.
    pub fn descendants(&self, tag: Tag) -> Vec<Tag> {
        let (mut open, mut all) = (vec![tag], Vec::new());
        while let Some(tag) = open.pop() {
            all.push(tag);
            open.extend(self.children(tag).rev());
        }
        all
    }

    /// Makes an element that has no parent yet. Its namespace is declared on the root with
    /// `prefix`, unless the root declares it already.
    pub fn create(&mut self, (prefix, namespace): (&str, &str), name: &str) -> Tag {
        let declared = self
            .attributes(Self::ROOT)
            .find(|(name, value)| name.starts_with("xmlns") && value == namespace);
        let declaration = match declared {
            Some((name, _)) => name.to_owned(),
            None => {
                let mut free = format!("xmlns:{prefix}");
                while self.attribute(Self::ROOT, &free).is_some() {
                    free.push('_');
                }
                self.set(Self::ROOT, &free, namespace);
                free
            }
        };
        let name = match declaration.split_once(':') {
            Some((_, prefix)) => format!("{prefix}:{name}"),
            None => name.to_owned(),
        };
        self.elements.push(StoredElement {
            namespace: namespace.into(),
            name,
            ..StoredElement::default()
        });
        Tag(self.elements.len() - 1)
    }

    /// Gives an element another name in the same namespace.
    pub fn rename(&mut self, tag: Tag, name: &str) {
        let element = &mut self.elements[tag.0];
        element.name.truncate(element.name.find(':').map_or(0, |colon| colon + 1));
        element.name += name;
        element.as_written = None;
    }

    /// Adds an attribute, or changes its value.
    pub fn set(&mut self, tag: Tag, name: &str, value: &str) {
        let element = &mut self.elements[tag.0];
        match element.attributes.iter_mut().find(|(own, _)| own == name) {
            Some((_, own)) if unescaped(own) == value => return,
            Some((_, own)) => *own = escape(value),
            None => element.attributes.push((name.to_owned(), escape(value))),
        }
        element.as_written = None;
    }

    /// Removes the attributes whose names `pick` accepts.
    pub fn unset(&mut self, tag: Tag, pick: impl Fn(&str) -> bool) {
        let element = &mut self.elements[tag.0];
        if element.attributes.iter().any(|(name, _)| pick(name)) {
            element.attributes.retain(|(name, _)| !pick(name));
            element.as_written = None;
        }
    }

    /// Replaces all that is in an element with a text.
    pub fn set_text(&mut self, tag: Tag, text: &str) {
        self.remove_children(tag, |_| true);
        self.elements[tag.0].tail = escape(text);
    }

    /// Takes an element out of its parent. It keeps the prefixes that were declared around it, so
    /// that it can be put elsewhere.
    pub fn remove(&mut self, tag: Tag) {
        let mut around = self.elements[tag.0].parent.take();
        while let Some(outer) = around.filter(|&outer| outer != Self::ROOT) {
            let declared = self.attributes(outer).filter(|(name, _)| name.starts_with("xmlns"));
            let declared: Vec<(String, String)> =
                declared.map(|(name, uri)| (name.to_owned(), uri.into_owned())).collect();
            for (name, uri) in declared {
                if self.attribute(tag, &name).is_none() {
                    self.set(tag, &name, &uri);
                }
            }
            around = self.parent(outer);
        }
    }

    /// Removes the children whose names `pick` accepts.
    pub fn remove_children(&mut self, tag: Tag, pick: impl Fn(&str) -> bool) {
        let picked: Vec<Tag> = self.children(tag).filter(|&it| pick(self.name(it))).collect();
        for child in picked {
            self.elements[child.0].parent = None;
        }
    }

    /// Puts an element that has no parent into `parent`, after the last child that `comes_first`.
    pub fn insert(&mut self, parent: Tag, tag: Tag, comes_first: impl Fn(&Self, Tag) -> bool) {
        if self.elements[tag.0].before.take().is_some() {
            self.elements[parent.0].children.retain(|&child| child != tag);
        }
        let children = &self.elements[parent.0].children;
        let last = children.iter().rposition(|&child| comes_first(self, child));
        self.elements[parent.0].children.insert(last.map_or(0, |last| last + 1), tag);
        self.elements[tag.0].parent = Some(parent);
    }

    fn write(&self, tag: Tag, depth: usize, f: &mut fmt::Formatter) -> fmt::Result {
        let StoredElement { name, attributes, as_written, before, tail, has_end_tag, .. } =
            &self.elements[tag.0];
        let new_line = |f: &mut fmt::Formatter| write!(f, "\n{:1$}", "", 2 * depth);
        match before {
            Some(before) => f.write_str(before)?,
            None => new_line(f)?,
        }
        write!(f, "<{}", as_written.as_ref().unwrap_or(name))?;
        if as_written.is_none() {
            attributes.iter().try_for_each(|(name, value)| write!(f, " {name}=\"{value}\""))?;
        }
        let last = self.children(tag).next_back();
        if last.is_none() && tail.is_empty() && !has_end_tag {
            return f.write_str("/>");
        }
        f.write_str(">")?;
        self.children(tag).try_for_each(|child| self.write(child, depth + 1, f))?;
        if tail.is_empty() && last.is_some_and(|last| self.elements[last.0].before.is_none()) {
            new_line(f)?;
        }
        write!(f, "{tail}</{name}>")
    }
}

/// Text with an entity that XML does not define stays as it is.
fn unescaped(text: &str) -> Cow<'_, str> {
    unescape(text).unwrap_or(text.into())
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write(Self::ROOT, 0, f)?;
        f.write_str(&self.tail)
    }
}
