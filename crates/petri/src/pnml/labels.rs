//! The labels of nodes and arcs, however each editor spells them.

use slackline_base::files::{Fault, xml::XmlElement};

use super::TOOL;
use crate::ArcKind;

/// The text of a label: in its `text` or `value`, its own, or an attribute of that name.
pub fn label<'a>(owner: &'a XmlElement, name: &str) -> Option<&'a str> {
    let within = owner.children_named(name).next().map(text);
    within.or_else(|| owner.attribute(name)).map(str::trim).filter(|text| !text.is_empty())
}

pub fn text(label: &XmlElement) -> &str {
    let inner = label.children.iter().find(|it| matches!(&*it.name, "text" | "value"));
    inner.map(|it| &*it.text).or(label.attribute("value")).unwrap_or(&label.text)
}

/// What Slackline wrote on an element.
pub fn own(owner: &XmlElement) -> Option<&XmlElement> {
    owner.children_named("toolspecific").find(|it| it.attribute("tool") == Some(TOOL))
}

/// How a message names an element.
pub fn title(element: &XmlElement) -> String {
    match ["source", "target", "id"].map(|name| element.attribute(name)) {
        [Some(from), Some(to), _] => format!("the arc from \"{from}\" to \"{to}\""),
        [.., Some(id)] => format!("{} \"{id}\"", element.name),
        _ => format!("<{}>", element.name),
    }
}

pub fn coloured(element: &XmlElement, sign: impl std::fmt::Display) -> Fault {
    element.fault(format_args!(
        "this is a coloured net ({sign}), and Slackline reads place/transition nets only. \
         Unfold it in its editor, and export it again"
    ))
}

/// Reads numbers of tokens, and refuses a net as soon as they are of two colours.
#[derive(Default)]
pub struct TokenCounter<'a> {
    colour: Option<&'a str>,
}

impl<'a> TokenCounter<'a> {
    /// A plain number, or PIPE's list of colours and numbers.
    pub fn tokens(&mut self, owner: &XmlElement, what: &str, text: &'a str) -> Result<u32, Fault> {
        let number = |part: &str| {
            let part = part.trim();
            part.strip_suffix(".0").unwrap_or(part).parse::<u32>().map_err(|_| {
                owner.fault(format_args!(
                    "{} has the {what} \"{text}\". Make it a whole number from 0 to 4294967295",
                    title(owner)
                ))
            })
        };
        let parts: Vec<&str> = text.split(',').map(str::trim).collect();
        let (pairs, []) = parts.as_chunks() else { return number(text) };
        let mut total = 0;
        for &[colour, count] in pairs {
            // "1,000" must be refused, not read as no tokens of the colour "1".
            let count = if colour.parse::<f64>().is_ok() { number(text)? } else { number(count)? };
            if count > 0 {
                match *self.colour.get_or_insert(colour) {
                    first if first == colour => total = count,
                    first => {
                        let sign = format_args!("its tokens are \"{first}\" and \"{colour}\"");
                        return Err(coloured(owner, sign));
                    }
                }
            }
        }
        Ok(total)
    }
}

/// What kind of arc an element is. Any that is not known is refused, never taken for a normal one.
pub fn arc_kind(arc: &XmlElement) -> Result<ArcKind, Fault> {
    let stated = [label(arc, "type"), label(arc, "arctype")].into_iter().flatten();
    let stated = stated.max_by_key(|kind| *kind != "normal");
    let kind = if arc.name == "arc" { stated.unwrap_or("normal") } else { &arc.name };
    let interval = arc.attribute("inscription").filter(|it| it.starts_with(['[', '(']));
    match (&*kind.to_lowercase(), interval) {
        ("normal" | "regular" | "inputarc" | "outputarc", None) => Ok(ArcKind::Normal),
        // TAPAAL calls every arc from a place timed. This one takes tokens of any age.
        ("timed" | "inputarc", Some("[0,inf)")) => Ok(ArcKind::Normal),
        ("read" | "test", None) => Ok(ArcKind::Read),
        ("inhibitor" | "inhibitorarc" | "tapninhibitor", None | Some("[0,inf)")) => {
            Ok(ArcKind::Inhibitor)
        }
        _ => Err(arc.fault(format_args!(
            "{} is a {} arc. Slackline has normal, read and inhibitor arcs only: replace it",
            title(arc),
            if interval.is_some() && arc.name != "transportArc" { "timed" } else { kind },
        ))),
    }
}
