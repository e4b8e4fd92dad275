//! The engines and files against theory, brute force and peers. No window is needed.

mod bpmn_export;
mod bpmn_import;
mod command_line;
mod corpus;
mod damage;
mod diagrams;
mod edits;
mod files;
mod ids;
mod logs;
mod outputs;
mod project;
mod safe_staffing;
mod sample_answers;
mod what_if;
