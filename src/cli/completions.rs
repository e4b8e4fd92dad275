//! `completions`: prints a script that completes commands in a shell.

use clap::CommandFactory;

use super::{Arguments, printout::Printout};

#[derive(Debug, clap::Args)]
pub struct CompletionsCommand {
    shell: clap_complete::Shell,
}

impl CompletionsCommand {
    pub fn run(self) -> Printout {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "slackline", &mut script);
        Printout::verbatim(String::from_utf8_lossy(&script).into_owned())
    }
}
