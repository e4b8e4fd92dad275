//! A watch in words: "utilization of any pool from 85% to 100%", "finish after 6 h".
//!
//! Invariant: a watch's `Display` parses back to a watch that fires on the same readings.

use std::{fmt, str::FromStr};

use slackline_base::{
    conditions::{
        Condition,
        ConditionError::{Mixed, Reversed},
    },
    reading::Measure,
};

use super::Watch;

/// Words that start a condition, and the sign that each stands for.
const COMPARISONS: [(&str, &str); 10] = [
    ("below ", "<"),
    ("under ", "<"),
    ("before ", "<"),
    ("above ", ">"),
    ("over ", ">"),
    ("after ", ">"),
    ("at most ", "<="),
    ("at least ", ">="),
    ("exactly ", "="),
    ("from ", ""),
];
const IN_SCENARIO: &str = " in scenario ";

impl fmt::Display for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.measure.label())?;
        match (self.of.trim(), self.measure.subject()) {
            ("", "workflow" | "pipeline") => {}
            ("", subject) => write!(f, " of any {subject}")?,
            (of, _) => write!(f, " of {of}")?,
        }
        if let Some(range) = self.when.range() {
            let [low, high] = range.ends().map(|end| self.measure.unit().exact(end));
            let is_moment = matches!(self.measure, Measure::Finish | Measure::JobEnd);
            let [below, above] = if is_moment { ["before", "after"] } else { ["below", "above"] };
            match (range.ends().map(f64::is_finite), range.excluded()) {
                ([false, _], [_, true]) => write!(f, " {below} {high}")?,
                ([false, _], _) => write!(f, " at most {high}")?,
                ([_, false], [true, _]) => write!(f, " {above} {low}")?,
                ([_, false], _) => write!(f, " at least {low}")?,
                _ if low == high => write!(f, " exactly {low}")?,
                (_, [false, false])
                    if low.ends_with(char::is_numeric) == high.ends_with(char::is_numeric) =>
                {
                    write!(f, " from {low} to {high}")?
                }
                _ => write!(f, " {range}")?,
            }
        }
        match self.scenario.trim() {
            "" => Ok(()),
            scenario => write!(f, "{IN_SCENARIO}{scenario}"),
        }
    }
}

impl FromStr for Watch {
    type Err = String;

    /// Reads a measure, then perhaps "of" and a name, a condition, and perhaps "in scenario" and a name.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let (text, scenario) = text.split_once(IN_SCENARIO).unwrap_or((&text, ""));
        let starts = |measure: Measure| Some((measure, after(text, measure.label())?));
        let (measure, rest) = Measure::ALL.into_iter().find_map(starts).ok_or_else(|| {
            format!("a watch starts with one of: {}", Measure::ALL.map(Measure::label).join(", "))
        })?;
        let (of, when) = element_and_condition(rest)?;
        let of = match after(of, "of ") {
            Some(name) if after(name, "any ") == Some(measure.subject()) => "",
            Some(name) => name,
            None if of.is_empty() => "",
            None => return Err(format!("{of:?} is not understood. Put \"of\" before a name")),
        };
        let watch =
            Self { measure, of: of.into(), when, scenario: scenario.into(), ..Self::default() };
        watch.check()?;
        Ok(watch)
    }
}

/// What follows some first words, in any letter case.
fn after<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(words.len())?;
    start.eq_ignore_ascii_case(words).then_some(rest)
}

/// Cuts before the longest ending that is a condition on a number.
fn element_and_condition(text: &str) -> Result<(&str, Condition), String> {
    let cuts = std::iter::once(0).chain(text.match_indices([' ', '<', '>']).map(|(at, _)| at));
    let mut complaint = None;
    for (of, phrase) in cuts.map(|at| text.split_at(at)) {
        let phrase = phrase.trim_start();
        let signed =
            |(words, sign): &(&str, &str)| Some(format!("{sign}{}", after(phrase, words)?));
        let signed = COMPARISONS.iter().find_map(signed).unwrap_or_else(|| phrase.to_owned());
        // A number alone must come with "exactly", or it could be the end of a name or a bad range.
        match signed.replacen(" to ", "..", 1).parse::<Condition>() {
            Ok(when @ Condition::In(_)) if complaint.is_none() => return Ok((of.trim(), when)),
            Ok(when) if signed.starts_with('=') => return Ok((of.trim(), when)),
            Err(error @ (Reversed(_) | Mixed(_))) => {
                complaint = complaint.or(Some(error.to_string()))
            }
            _ => {}
        }
    }
    let lacking = "a watch ends with a condition, like below 90%, after 6 h or 85% to 100%";
    Err(complaint.unwrap_or_else(|| lacking.to_owned()))
}
