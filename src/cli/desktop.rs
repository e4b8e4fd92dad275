//! `desktop`: adds the studio to the launcher of a Linux desktop.

use std::path::PathBuf;

use serde_json::json;

use super::printout::{Failure, Printout};
use crate::formats;

#[derive(Debug, clap::Args)]
pub struct DesktopCommand {
    /// The folder for application data, such as ~/.local/share
    folder: PathBuf,
}

impl DesktopCommand {
    pub fn run(self) -> Result<Printout, Failure> {
        let entry = include_str!("../../packaging/slackline.desktop");
        let icon = include_str!("../../assets/icon.svg");
        let mut written = Vec::new();
        for (folder, name, text) in [
            ("applications", "slackline.desktop", entry),
            ("icons/hicolor/scalable/apps", "slackline.svg", icon),
        ] {
            let folder = self.folder.join(folder);
            std::fs::create_dir_all(&folder).map_err(|error| {
                Failure::input(format_args!(
                    "{}: cannot be made: {error}. Choose another folder.",
                    folder.display()
                ))
            })?;
            formats::write(&folder.join(name), text.as_bytes())?;
            written.push(folder.join(name).display().to_string());
        }
        let mut printout = Printout::new(json!({ "written": written }));
        written.iter().for_each(|path| printout.line(format_args!("Wrote {path}")));
        Ok(printout)
    }
}
