//! The public pipelines in `SLACKLINE_CORPUS`.

use super::command_line::json;
use crate::support::oracle::{best, corpus, open};

fn rows(path: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(corpus(path)).unwrap();
    text.lines().map(|line| line.split(',').map(str::to_owned).collect()).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn dbt_and_wfformat_files_have_their_known_figures_and_valid_schedules() {
    let rows = rows("pipelines/expected.csv");
    assert_eq!(rows.len(), 16);
    for row in &rows[1..] {
        let file = corpus(&format!("pipelines/{}", row[0]));
        let (info, pipeline) = (json("info", &file, ""), open(&file));
        let near =
            |found: Option<f64>, column: usize| match (found, row[column].parse::<f64>().ok()) {
                (Some(found), Some(known)) => {
                    assert!((found - known).abs() < 6e-4, "{row:?}: {found}")
                }
                (found, known) => assert_eq!(found, known, "{row:?}"),
            };
        (1..5).for_each(|column| near(info[&rows[0][column]].as_f64(), column));
        if !row[5].is_empty() {
            near(Some(pipeline.plan().unwrap().critical_path().0), 5);
            near(Some(pipeline.resources[0].capacity.into()), 6);
            // What really happened is one schedule, and so cannot beat the bound.
            assert!(best(&pipeline, 20_000).lower_bound.0 <= row[7].parse().unwrap());
        } else {
            best(&pipeline, 20_000);
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn psplib_schedules_are_valid_and_no_bound_passes_a_known_schedule() {
    let (mut excess, rows) = (Vec::new(), rows("psplib/best_known.csv"));
    for row in &rows[1..] {
        let set = ["j30", "j60", "j120"].into_iter().find(|it| row[0].starts_with(it)).unwrap();
        let pipeline = open(&corpus(&format!("psplib/{set}/{}.sm", row[0])));
        let [bound, known, path] = [1, 2, 3].map(|it| row[it].parse::<f64>().unwrap());
        let found = best(&pipeline, 150_000);
        assert_eq!(pipeline.plan().unwrap().critical_path().0, path, "{row:?}");
        assert!(found.finish().0 >= bound && found.lower_bound.0 <= known, "{row:?}");
        excess.push(found.finish().0 / known - 1.0);
    }
    // This is under 1% of a second's effort.
    let mean = excess.iter().sum::<f64>() / excess.len() as f64;
    assert!(excess.len() == 156 && mean < 0.03, "{mean}");
}
