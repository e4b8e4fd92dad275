//! What the events of a file wait for or throw: their definitions, timers, links and codes.

use std::collections::HashMap;

use slackline_base::{
    files::xml::XmlElement,
    units::{Seconds, iso_duration},
};

use super::reference;

/// The elements at the top of a file, by id. Events refer to them for definitions and codes.
pub struct FileEvents<'a>(HashMap<&'a str, &'a XmlElement>);

impl<'a> FileEvents<'a> {
    pub fn of(root: &'a XmlElement) -> Self {
        Self(root.children.iter().filter_map(|it| Some((it.attribute("id")?, it))).collect())
    }

    /// The element at the top of the file that a reference names.
    pub fn named(&self, name: &str) -> Option<&'a XmlElement> {
        self.0.get(reference(name.trim())).copied()
    }

    /// An event's definitions, its own and those it refers to, each with its kind, such as `timer`.
    pub fn definitions(
        &self,
        event: &'a XmlElement,
    ) -> impl Iterator<Item = (&'a str, &'a XmlElement)> {
        event.children.iter().filter_map(|child| {
            let definition =
                if child.name == "eventDefinitionRef" { self.named(&child.text)? } else { child };
            Some((definition.name.strip_suffix("EventDefinition")?, definition))
        })
    }

    /// The definition that is simulated.
    pub fn definition(&self, event: &'a XmlElement) -> Option<(&'a str, &'a XmlElement)> {
        self.definitions(event).next()
    }

    /// Which error, escalation, signal or message an event names: its code, or else its id.
    pub fn code(&self, event: &'a XmlElement) -> Option<&'a str> {
        let (trigger, definition) = self.definition(event)?;
        let id = given(definition, &format!("{trigger}Ref"))?;
        let code = self.named(id).and_then(|it| given(it, &format!("{trigger}Code")));
        Some(code.unwrap_or(reference(id)))
    }
}

/// An attribute that is not blank.
pub fn given<'a>(element: &'a XmlElement, name: &str) -> Option<&'a str> {
    element.attribute(name).map(str::trim).filter(|value| !value.is_empty())
}

/// The ids of the link events that one scope catches. Products pair links in three different ways.
#[derive(Default)]
pub struct LinkTargets<'a> {
    by_definition_name: HashMap<&'a str, &'a str>,
    by_definition_id: HashMap<&'a str, &'a str>,
    by_event_name: HashMap<&'a str, &'a str>,
}

impl<'a> LinkTargets<'a> {
    pub fn of(scope: &'a XmlElement, events: &FileEvents<'a>) -> Self {
        let mut links = Self::default();
        for event in scope.children_named("intermediateCatchEvent") {
            if let Some((("link", link), id)) = events.definition(event).zip(event.attribute("id"))
            {
                links.by_definition_name.extend(given(link, "name").map(|name| (name, id)));
                links.by_definition_id.extend(given(link, "id").map(|own| (own, id)));
                links.by_event_name.insert(given(event, "name").unwrap_or_default(), id);
            }
        }
        links
    }

    /// The id of the event at which a thrown link goes on.
    pub fn target(&self, event: &XmlElement, events: &FileEvents) -> Option<&'a str> {
        let (_, link) = events.definition(event)?;
        let (name, own) = (given(link, "name"), given(event, "name"));
        let target = link.children_named("target").next().map(|it| reference(it.text.trim()));
        let by_name = || self.by_definition_name.get(name.or(own)?);
        let by_target = || self.by_definition_id.get(target?);
        let by_event = || self.by_event_name.get(own.unwrap_or_default());
        let by_both = || self.by_event_name.get(name?);
        by_name().or_else(by_target).or_else(by_event).or_else(by_both).copied()
    }
}

/// How long after it is set a timer first goes off, if the file says so.
pub fn first_firing(timer: &XmlElement) -> Option<Seconds> {
    timer.children.iter().find_map(|time| match &*time.name {
        "timeDuration" => duration(&time.text),
        // A cycle looks like R3/PT10M. One with a date does not count from the time it is set.
        "timeCycle" => iso_duration(constant(&time.text).strip_prefix('R')?.split_once('/')?.1),
        _ => None,
    })
}

/// The time that the text of a `timeDuration` gives, unless it is worked out as the process runs.
pub fn duration(text: &str) -> Option<Seconds> {
    iso_duration(constant(text))
}

/// The text in an expression that is only a constant, such as FEEL's `=duration("PT15M")`.
pub fn constant(expression: &str) -> &str {
    let text = expression.trim().trim_start_matches('=').trim_start();
    let argument = text.strip_prefix("duration(").and_then(|rest| rest.strip_suffix(')'));
    argument.unwrap_or(text).trim().trim_start_matches('@').trim_matches(['"', '\''])
}
