//! A place in a JSON document, so that every complaint can say where it applies.

use serde_json::Value;

use super::Fault;
use crate::units::parse_number;

/// A value, with the path that leads to it from the root of its document.
#[derive(Clone, Debug)]
pub struct Json<'a> {
    /// The value itself.
    pub value: &'a Value,
    path: String,
}

/// A value takes many times the memory of its text, so their number has a limit of its own.
const MAX_VALUES: usize = 10_000_000;

/// Reads a document. A fault gives its line and column.
pub fn parse(text: &str) -> Result<Value, Fault> {
    if memchr::memchr2_iter(b',', b'[', text.as_bytes()).nth(MAX_VALUES).is_some() {
        return Err(Fault::new("is over the limit of 10,000,000 values of JSON. Export a part"));
    }
    serde_json::from_str(text).map_err(|error| {
        Fault::at(
            format_args!("line {}, column {}", error.line(), error.column()),
            format_args!("{}. Correct it there, or export the file again", cause(&error)),
        )
    })
}

/// What is wrong, without the place.
pub fn cause(error: &serde_json::Error) -> String {
    match error.to_string().split(" at line").next().unwrap_or_default() {
        "recursion limit exceeded" => "the JSON is nested past the limit of 128 levels".to_owned(),
        cause => format!("the JSON is broken: {cause}"),
    }
}

impl<'a> Json<'a> {
    /// The outermost value of a document.
    pub fn root(value: &'a Value) -> Self {
        Self { value, path: String::new() }
    }

    /// A fault that names this value's path.
    pub fn fault(&self, message: impl std::fmt::Display) -> Fault {
        if self.path.is_empty() {
            Fault::new(message)
        } else {
            Fault::at(self.path.trim_start_matches('.'), message)
        }
    }

    /// A member that may be missing or null.
    pub fn optional(&self, key: &str) -> Option<Self> {
        let value = self.value.get(key).filter(|value| !value.is_null())?;
        Some(Self { value, path: format!("{}.{key}", self.path) })
    }

    /// A member that must be there.
    pub fn get(&self, key: &str) -> Result<Self, Fault> {
        self.optional(key).ok_or_else(|| self.fault(format_args!("\"{key}\" is missing. Add it")))
    }

    /// The items of a list.
    pub fn list(&self) -> Result<Vec<Self>, Fault> {
        let items =
            self.value.as_array().ok_or_else(|| self.fault("this is not a list. Put it in [ ]"))?;
        let item = |(index, value)| Self { value, path: format!("{}[{index}]", self.path) };
        Ok(items.iter().enumerate().map(item).collect())
    }

    /// The members of an object by their keys, or those of a list by their own member `id`.
    pub fn entries(&self, id: &str) -> Result<Vec<(String, Self)>, Fault> {
        match self.value.as_object() {
            Some(members) => members.keys().map(|key| Ok((key.clone(), self.get(key)?))).collect(),
            None => {
                self.list()?.into_iter().map(|item| Ok((item.get(id)?.text()?, item))).collect()
            }
        }
    }

    /// Text, or a number as text.
    pub fn text(&self) -> Result<String, Fault> {
        match self.value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err(self.fault("this is not text. Put it in quotes")),
        }
    }

    /// A number, which may be in quotes.
    pub fn number(&self) -> Result<f64, Fault> {
        match self.value {
            Value::String(text) => parse_number(text).map_err(|error| self.fault(error)),
            other => other.as_f64().ok_or_else(|| self.fault("this is not a number. Write one")),
        }
    }
}
