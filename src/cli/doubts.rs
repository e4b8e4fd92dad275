//! `doubts`: lists what keeps a verdict unknown, and marks it as checked.

use std::path::{Path, PathBuf};

use serde_json::json;
use slackline_base::{units::count, verdict::Doubt};
use slackline_project::{Edit, ModelKind};

use super::{
    printout::{Failure, Printout},
    source::ModelArguments,
};
use crate::formats;

#[derive(Debug, clap::Args)]
pub struct DoubtsCommand {
    #[command(flatten)]
    choice: ModelArguments,
    /// Mark the doubts with these numbers as checked, like 1,3 or all
    #[arg(long, value_name = "N", value_delimiter = ',', conflicts_with = "scenario")]
    checked: Vec<String>,
    /// Make the checked doubts count again
    #[arg(long, conflicts_with_all = ["checked", "scenario"])]
    reopen: bool,
    /// The project to write (.ron) [default: FILE itself]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl DoubtsCommand {
    pub fn run(self, params: Option<&Path>) -> Result<Printout, Failure> {
        let mut chosen = self.choice.open_with(params, &ModelKind::ALL, &[])?;
        let edit = if self.reopen {
            Some(Edit::ReopenDoubts(chosen.id.clone()))
        } else {
            let picked = self.pick(chosen.project.doubts_of(chosen.model()?))?;
            (!self.checked.is_empty()).then(|| Edit::CheckDoubts(chosen.id.clone(), picked))
        };
        if let Some(edit) = edit {
            edit.apply(&mut chosen.project).map_err(Failure::input)?;
            let path = self.output.as_ref().unwrap_or(&self.choice.file);
            if formats::Output::for_path(path).ok() != Some(formats::Output::Project) {
                let fault = "only a project holds marks. Name a .ron file to write with -o.";
                return Err(self.choice.failure(fault));
            }
            formats::save(path, &chosen.project, Some(&self.choice.file))?;
        }
        let doubts = chosen.project.doubts_of(chosen.model()?);
        let checked = chosen.model()?.saved_doubts().iter().filter(|doubt| doubt.checked).count();
        let mut printout = Printout::new(json!({ "checked": checked }));
        printout.set_doubts(&doubts);
        printout.line(format_args!("{} open, {checked} checked.", count(doubts.len(), "doubt")));
        for (number, doubt) in (1..).zip(&doubts) {
            printout.line(format_args!("{number}. {doubt}"));
        }
        Ok(printout)
    }

    /// Those of the open doubts that `--checked` names.
    fn pick(&self, open: Vec<Doubt>) -> Result<Vec<Doubt>, Failure> {
        if self.checked.iter().any(|it| it.eq_ignore_ascii_case("all")) {
            return Ok(open);
        }
        let numbered = |text: &String| {
            let index = text.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            index.and_then(|index| open.get(index).cloned()).ok_or_else(|| {
                let known = count(open.len(), "open doubt");
                self.choice.failure(format_args!(
                    "has {known}, and none is number {text}. List them first."
                ))
            })
        };
        self.checked.iter().map(numbered).collect()
    }
}
