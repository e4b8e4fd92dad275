//! The engines and files against theory, brute force and peers. No window is needed.

mod bpmn_export;
mod bpmn_import;
mod command_line;
mod corpus;
mod damage;
mod diagrams;
mod files;
mod logs;
mod outputs;
mod projects;
mod safe_staffing;
mod sample_answers;
