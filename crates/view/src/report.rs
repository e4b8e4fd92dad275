//! A report: one HTML file with no script, which loads nothing else.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{export, svg};
use crate::{
    chart::{Cell, Exhibit, Table},
    diagram::Diagram,
    findings::{Findings, Outlook},
};

const STYLE: &str = include_str!("report.css");

/// What a report says.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// What it is about.
    pub title: String,
    /// The model's picture, which takes the marks of the first section.
    pub diagram: Option<Diagram>,
    /// The heading and the findings of each section.
    pub sections: Vec<(&'static str, Findings)>,
}

impl Report {
    /// A report of a single section.
    pub fn of(title: &str, heading: &'static str, findings: Findings) -> Self {
        Self { title: title.to_owned(), diagram: None, sections: vec![(heading, findings)] }
    }

    /// The whole page.
    pub fn html(&self) -> String {
        self.page().into_string()
    }

    fn page(&self) -> Markup {
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (self.title) }
                    style { (PreEscaped(STYLE)) }
                }
                body {
                    h1 { (self.title) }
                    @for (index, (heading, findings)) in self.sections.iter().enumerate() {
                        (self.section(heading, findings, self.diagram.as_ref().filter(|_| index == 0)))
                    }
                    footer { "Made with Slackline " (env!("CARGO_PKG_VERSION")) }
                }
            }
        }
    }

    fn section(&self, heading: &str, findings: &Findings, diagram: Option<&Diagram>) -> Markup {
        let (class, sign) = match findings.headline.outlook {
            Outlook::Good => ("good", "✓ "),
            Outlook::Bad | Outlook::Broken => ("bad", "✗ "),
            Outlook::Close => ("close", "≈ "),
            Outlook::Unknown => ("close", "? "),
            Outlook::Plain | Outlook::Waiting => ("plain", ""),
        };
        html! {
            section {
                h2 { (heading) }
                div.answer.(class) { strong { (sign) (findings.headline.text) } p { (findings.headline.detail) } }
                @if let Some(diagram) = diagram {
                    figure.diagram { (PreEscaped(svg::write(diagram, &findings.overlay, &self.title))) }
                }
                div.exhibits {
                    @for exhibit in &findings.exhibits {
                        @match exhibit {
                            Exhibit::Chart(chart) => figure { (PreEscaped(export::picture(chart))) },
                            Exhibit::Table(it) => figure.wide[it.headings.len() > 4] { (table(it)) },
                        }
                    }
                }
                @if !findings.assumptions.is_empty() {
                    h3 { "Assumptions and method" }
                    ul { @for line in &findings.assumptions { li { (line) } } }
                }
            }
        }
    }
}

fn table(table: &Table) -> Markup {
    let is_text = |column: usize| table.rows.iter().any(|row| matches!(row[column], Cell::Text(_)));
    let words: Vec<bool> = (0..table.headings.len()).map(is_text).collect();
    html! {
        table {
            caption { (table.title) }
            thead { tr { @for (heading, &words) in table.headings.iter().zip(&words) { th.words[words] { (heading) } } } }
            tbody {
                @for row in &table.rows {
                    tr { @for (cell, &words) in row.iter().zip(&words) { td.words[words] { (cell.to_string()) } } }
                }
            }
        }
    }
}
