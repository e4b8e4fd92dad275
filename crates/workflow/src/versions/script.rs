//! Plays a typed schedule of cases and changes through the protocol, one step at a time.
//!
//! A change that asks for a locked definition waits, and its later steps wait behind it.

use std::collections::{HashMap, VecDeque};

use indexmap::{IndexMap, IndexSet};

use super::protocol::{Case, Definition, Policy, Relation, Store, StoreChange};

/// The most changes that may be under way at once.
const MAX_OPEN: usize = 1000;

/// Steps in the order in which they are asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReplayScript {
    /// The names of the definitions, which all begin at version 1.
    pub definitions: IndexSet<String>,
    /// The steps.
    pub steps: Vec<ScriptStep>,
}

/// What a case or a change does.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptStep {
    /// Where it was typed.
    pub line: usize,
    /// The name of the case or the change.
    pub who: String,
    /// What it does.
    pub act: Act,
}

/// The kinds of step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    /// A case starts.
    Start,
    /// A case starts that is to see no later commit.
    StartProtected,
    /// A case reads a definition.
    Read(Definition),
    /// A change writes one.
    Write(Definition, Relation),
    /// A change makes its writes visible.
    Commit,
    /// A change gives up.
    Abort,
}

/// What one read got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptRead<'a> {
    /// The case.
    pub who: &'a str,
    /// The definition.
    pub definition: &'a str,
    /// The version that it got.
    pub version: usize,
    /// The newest version at the time.
    pub latest: usize,
    /// The definition that it had read and whose change holds it back, if it is behind for that.
    pub held_by: Option<&'a str>,
}

/// A line of a script, and something about it.
pub type Remark = (usize, String);

/// What came of a script.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Replayed<'a> {
    /// Every read, in order.
    pub reads: Vec<ScriptRead<'a>>,
    /// Waits, deadlocks and changes that never ended.
    pub remarks: Vec<Remark>,
}

/// A change with its steps that have not run yet. After a deadlock, `change` is `None` until it ends.
struct OpenChange<'a> {
    change: Option<StoreChange<'a, ()>>,
    backlog: VecDeque<&'a ScriptStep>,
    /// The last step of it that was asked for, and the last that had to wait.
    line: usize,
    waited: Option<usize>,
}

struct OpenChanges<'a> {
    script: &'a ReplayScript,
    store: &'a Store<()>,
    open: IndexMap<&'a str, OpenChange<'a>>,
    remarks: Vec<Remark>,
}

impl ReplayScript {
    /// Runs it. Fails at a step that makes no sense.
    pub fn replay(&self, policy: Policy) -> Result<Replayed<'_>, Remark> {
        let store: Store<()> = (0..self.definitions.len()).map(|it| (it, ())).collect();
        let mut writers =
            OpenChanges { script: self, store: &store, open: IndexMap::new(), remarks: Vec::new() };
        let (mut cases, mut reads) = (HashMap::<&str, Case>::new(), Vec::new());
        for step @ ScriptStep { line, who, act } in &self.steps {
            let now = store.now();
            match *act {
                Act::Start | Act::StartProtected => {
                    let policy = if *act == Act::Start { policy } else { policy.protected() };
                    if cases.insert(who, now.start(policy)).is_some() {
                        let fault = format!("\"{who}\" has already started. Name each case apart");
                        return Err((*line, fault));
                    }
                }
                Act::Read(definition) => {
                    let case = cases.get_mut(&**who).ok_or_else(|| {
                        (*line, format!("\"{who}\" reads before it starts. Add a start above"))
                    })?;
                    let [version, latest] = [now.read(case, definition), now.current(definition)]
                        .map(|it| it.map_or(1, |it| it.number));
                    let held_by = case.stopped_by().filter(|_| version < latest);
                    let (definition, held_by) =
                        (self.name(definition), held_by.map(|it| self.name(it)));
                    reads.push(ScriptRead { who, definition, version, latest, held_by });
                }
                Act::Write(..) | Act::Commit | Act::Abort => writers.ask(step)?,
            }
        }
        Ok(Replayed { reads, remarks: writers.finish() })
    }

    fn name(&self, definition: Definition) -> &str {
        self.definitions.get_index(definition).map_or("", String::as_str)
    }
}

impl<'a> OpenChanges<'a> {
    fn ask(&mut self, step: &'a ScriptStep) -> Result<(), Remark> {
        let (ScriptStep { line, who, act }, store) = (step, self.store);
        if !matches!(act, Act::Write(..)) && !self.open.contains_key(&**who) {
            self.remarks
                .push((*line, format!("\"{who}\" has written nothing, so nothing changes")));
            return Ok(());
        }
        let writer = self.open.entry(who).or_insert_with(|| OpenChange {
            change: Some(store.change()),
            backlog: VecDeque::new(),
            line: *line,
            waited: None,
        });
        if *act == Act::Abort && writer.backlog.iter().all(|it| it.act != Act::Commit) {
            // Giving up needs no lock.
            writer.backlog.clear();
        }
        writer.backlog.push_back(step);
        writer.line = *line;
        if self.open.len() > MAX_OPEN {
            let fault = "over 1,000 changes are under way at once. Commit or abort some first";
            return Err((*line, fault.to_owned()));
        }
        while (0..self.open.len()).any(|index| self.step(index)) {}
        Ok(())
    }

    /// Runs a writer's next step, if it has one that need not wait.
    fn step(&mut self, index: usize) -> bool {
        let writer = &mut self.open[index];
        let Some(&&ScriptStep { line, ref who, act }) = writer.backlog.front() else {
            return false;
        };
        if let (Act::Write(definition, relation), Some(change)) = (act, &mut writer.change) {
            let name = self.script.name(definition);
            let locked = change.try_lock(definition);
            if locked == Ok(false) {
                if writer.waited.replace(line) != Some(line) {
                    self.remarks
                        .push((line, format!("\"{who}\" waits for the lock on \"{name}\"")));
                }
                return false;
            } else if change.write(definition, (), relation).is_err() {
                let remark = format!("\"{who}\" is aborted: to wait for \"{name}\" is a deadlock");
                self.remarks.push((line, remark));
                writer.change = None;
            }
        }
        writer.backlog.pop_front();
        if matches!(act, Act::Commit | Act::Abort) {
            let ended = writer.change.replace(self.store.change());
            // A deadlock has been reported where it arose.
            if let (Some(change), Act::Commit) = (ended, act) {
                _ = change.commit();
            }
            if writer.backlog.is_empty() {
                self.open.shift_remove_index(index);
            }
        }
        true
    }

    fn finish(mut self) -> Vec<Remark> {
        let unfinished = self.open.iter().filter(|(_, writer)| writer.change.is_some());
        self.remarks.extend(unfinished.map(|(who, writer)| {
            (writer.line, format!("\"{who}\" has not committed by the end, so no case saw it"))
        }));
        self.remarks
    }
}
