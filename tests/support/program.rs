//! Runs the program, and reads what it prints.

use std::{path::Path, process::Command};

use serde_json::Value;

use super::repository;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_slackline");

/// The program, ready to start in the folder of the repository.
pub fn in_repository(arguments: &[&str]) -> Command {
    let mut program = Command::new(PROGRAM);
    program.args(arguments).current_dir(repository(""));
    program
}

/// The exit code, standard output and standard error.
pub fn finish(program: &mut Command) -> (i32, String, String) {
    let output = program.output().unwrap();
    let [printed, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), printed, errors)
}

pub fn run(arguments: &[&str]) -> (i32, String, String) {
    finish(&mut in_repository(arguments))
}

/// Runs one command on a file.
pub fn run_on(command: &str, file: &Path, flags: &[&str]) -> (i32, String, String) {
    finish(Command::new(PROGRAM).arg(command).arg(file).args(flags))
}

/// The standard output of a run that must have succeeded.
#[track_caller]
pub fn printed_by((code, printed, errors): (i32, String, String)) -> String {
    assert_eq!(code, 0, "{errors}");
    printed
}

/// The JSON of a run that must have succeeded.
#[track_caller]
pub fn json_of(ended: (i32, String, String)) -> Value {
    serde_json::from_str(&printed_by(ended)).unwrap()
}

#[track_caller]
pub fn answer(arguments: &[&str]) -> Value {
    json_of(run(&[arguments, &["--json"]].concat()))
}

#[track_caller]
pub fn answer_on(command: &str, file: &Path, flags: &[&str]) -> Value {
    json_of(run_on(command, file, &[flags, &["--json"]].concat()))
}

/// The arguments in a line that has no quotes.
pub fn split(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}
