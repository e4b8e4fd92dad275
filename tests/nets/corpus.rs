//! Public nets with known answers, in the folder that `SLACKLINE_CORPUS` names.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use slackline::formats;
use slackline_base::progress::Progress;
use slackline_petri::{Behaviour, Net, SearchMethod, Settings, TransitionIndex};
use slackline_project::file::Opened;
use slackline_workflow::soundness::{Soundness, net_of};

use super::{
    brute_force::{fire, play, start},
    models::{net, search},
    pnml::write,
};
use crate::support::{
    Recipe, corpus, open_project, peer,
    program::{answer_on, run_on},
    temporary_file,
};

fn expected(folder: &str) -> Vec<(PathBuf, HashMap<String, String>)> {
    let mut table = csv::Reader::from_path(corpus(folder).join("expected.csv")).unwrap();
    let rows = table.deserialize::<HashMap<String, String>>().map(Result::unwrap);
    rows.map(|row| (corpus(folder).join(&row["file"]), row)).collect()
}

fn open(path: &Path) -> Net {
    open_project(path).nets[0].clone()
}

#[test]
#[ignore = "needs the corpus"]
fn every_expected_answer_matches_and_every_witness_plays() {
    let all = expected("pnml");
    assert!(all.len() >= 43);
    for (path, row) in all {
        if row["answer_source"] == "none: coloured" {
            let (code, _, message) = run_on("check", &path, &[]);
            assert!(code == 2 && message.contains("coloured"), "{message}");
            continue;
        }
        let (counts, found) =
            (answer_on("info", &path, &[]), answer_on("check", &path, &["--liveness"]));
        let known = row
            .iter()
            .filter(|it| !it.1.is_empty() && !["file", "answer_source"].contains(&it.0.as_str()));
        for (name, value) in known {
            match serde_json::from_str::<Value>(value) {
                Ok(value) => {
                    assert_eq!(*counts.get(name).unwrap_or(&found[name]), value, "{path:?} {name}")
                }
                Err(_) => {
                    assert_eq!((value.as_str(), &found["bounded"]), ("unbounded", &json!(false)))
                }
            }
        }
        if found["deadlock"] == true {
            let net = open(&path);
            let position =
                |id: &Value| net.transitions.position(&id.as_str().unwrap().into()).unwrap();
            let witness: Vec<TransitionIndex> = found["witness"]
                .as_array()
                .unwrap()
                .iter()
                .map(position)
                .map(TransitionIndex::new)
                .collect();
            let end = play(&net, start(&net), &witness).unwrap();
            assert!(
                (0..net.transitions.len()).all(|it| fire(&net, it, &end).is_none()),
                "{path:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn both_methods_give_the_same_answer_before_and_after_an_export() {
    let is_small =
        |row: &HashMap<String, String>| row["states"].parse::<u32>().is_ok_and(|it| it < 20_000);
    for (path, _) in expected("pnml").into_iter().filter(|it| is_small(&it.1)) {
        let net = open(&path);
        let copy = temporary_file("copy.pnml", write(&net));
        let [listed, sets] = [(net, SearchMethod::Listing), (open(&copy), SearchMethod::Symbolic)]
            .map(|(net, method)| Behaviour {
                listed: 0,
                ..search(&net, method, Settings::default().memory)
            });
        assert!(listed.size.is_some() && listed == sets, "{path:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_public_workflow_gets_a_verdict() {
    let opened =
        expected("bpmn").into_iter().filter_map(|(path, _)| formats::open(&path, None).ok());
    let check = |opened: Opened| Soundness::of(&opened.project.workflows[0], &Progress::default());
    let verdicts: Vec<bool> = opened.map(|it| check(it).unwrap().is_sound().unwrap()).collect();
    assert!(verdicts.iter().filter(|&&sound| sound).count() * 2 > verdicts.len());
}

#[test]
#[ignore = "needs Spin and Python"]
fn spin_counts_the_same_states_in_exported_nets() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.pnml");
    let mut workflow = net_of(&Recipe::MIXED.make(3).workflows[0]).unwrap();
    // The peer would take the entry of a final marking for a place.
    workflow.places.update(|_| true, |place| place.goal = 0);
    for net in [net("a=4 on=1", "s: ?on 2*a > b, t: b > 2*a, off: on >"), workflow] {
        std::fs::write(&path, write(&net)).unwrap();
        assert_eq!(
            peer::python("spin_peer.py", [&path])["states"],
            answer_on("check", &path, &[])["states"]
        );
    }
}
