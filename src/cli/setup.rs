//! `completions` and `desktop`: the program's place in the shell and in the launcher.

use std::path::PathBuf;

use clap::CommandFactory;
use serde_json::json;

use super::{
    Arguments,
    report::{Failure, Report},
};
use crate::formats;

#[derive(Debug, clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Report {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "slackline", &mut script);
        Report::verbatim(String::from_utf8_lossy(&script).into_owned())
    }
}

#[derive(Debug, clap::Args)]
pub struct Desktop {
    /// The folder for application data, such as ~/.local/share
    folder: PathBuf,
}

impl Desktop {
    pub fn run(self) -> Result<Report, Failure> {
        let files = [
            (
                "applications",
                "slackline.desktop",
                include_str!("../../packaging/slackline.desktop"),
            ),
            ("icons/hicolor/scalable/apps", "slackline.svg", include_str!("../../assets/icon.svg")),
        ];
        let mut written = Vec::new();
        for (folder, name, text) in
            files.map(|(folder, name, text)| (self.folder.join(folder), name, text))
        {
            std::fs::create_dir_all(&folder).map_err(|error| {
                Failure::input(format_args!(
                    "{}: cannot be made: {error}. Choose another folder.",
                    folder.display()
                ))
            })?;
            formats::write(&folder.join(name), text.as_bytes())?;
            written.push(folder.join(name).display().to_string());
        }
        let mut report = Report::new(json!({ "written": written }));
        written.iter().for_each(|path| report.line(format_args!("Wrote {path}")));
        Ok(report)
    }
}
