//! The engines and files against theory, brute force and peers. No window is needed.

mod analysis;
mod bpmn_export;
mod bpmn_import;
mod command_line;
mod corpus;
mod damage;
mod diagrams;
mod edits;
mod events;
mod files;
mod ids;
mod logs;
mod outputs;
mod overload;
mod people;
mod problems;
mod project;
mod safe_staffing;
mod simulation;
mod staffing;
mod what_if;
