use serde_json::{Value, json};
use slackline::formats;
use slackline_base::units::Seconds;
use slackline_pipeline::{JobTask, Pipeline};
use slackline_project::file::Opened;

use crate::support::{folder_of, open_as, project_text};

/// Writes files into one folder, and opens the first.
fn open(files: &[(&str, &str)]) -> Result<Opened, String> {
    let folder = folder_of(files);
    formats::open(&folder.path().join(files[0].0), None).map_err(|error| error.to_string())
}

fn table(text: &str) -> Result<Pipeline, String> {
    open(&[("jobs.csv", text)]).map(|opened| opened.project.pipelines[0].clone())
}

#[test]
fn a_job_table_reads_the_same_however_it_was_saved() {
    let clean =
        table("job,after,duration,command,memory\nA,,90s,x,1500\nb,,30s,,\nc,A|b,2min,y,2000\n")
            .unwrap();
    assert_eq!(clean.plan().unwrap().critical_path(), Seconds(210.0));
    assert_eq!(
        (&clean.jobs[0].task, clean.resources[0].capacity),
        (&JobTask::Command("x".into()), 3500)
    );
    for text in [
        "\u{feff}Nightly load\r\n\r\nJob;After;Duration;Command;memory\r\nA;;1,5 min;x;1,5 GB\r\n;;;;\r\nb;;30;;\r\nc; a | B |;0:02:00;y;2000 MB\r\n",
        "memory\tjob\tDuration (min)\tafter\tcommand\tnotes\n1500\tA\t1.5\t\tx\tslow\n0\tb\t0.5\t\t\t\n2000.0\tc\t2\tA|b\ty\t\n3500\tTotal\t4\t\t\t\n",
    ] {
        assert_eq!(table(text).unwrap(), clean, "{text}");
    }
}

#[test]
fn a_job_table_is_read_in_the_encodings_that_excel_saves() {
    use encoding_rs::{EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
    let filler: String = (0..12_000).map(|number| format!("job {number};;1\r\n")).collect();
    for (encoding, first, second) in [
        (WINDOWS_1252, "Müller laden", "Prüfung"),
        (SHIFT_JIS, "顧客データの読み込み", "売上の集計"),
        (EUC_KR, "고객 데이터 적재", "매출 집계"),
        (GBK, "加载客户数据", "汇总销售数据"),
        (WINDOWS_1251, "Загрузка клиентов", "Проверка"),
    ] {
        for filler in ["", &filler] {
            let text =
                format!("job;after;duration\r\n{filler}{first};;30\r\n{second};{first};20\r\n");
            let opened = open_as("jobs.csv", encoding.encode(&text).0).unwrap();
            let pipeline = &opened.project.pipelines[0];
            let last = pipeline.jobs.iter().next_back().unwrap();
            assert_eq!((last.id.as_str(), last.after[0].as_str()), (second, first));
        }
    }
}

#[test]
fn wfformat_1_6_is_read_with_dependencies_from_either_end() {
    let text = json!({ "schemaVersion": "1.6", "workflow": {
        "specification": { "tasks": [{ "id": "a", "children": ["b"] }, { "id": "b" }, { "id": "c", "parents": ["b"] }] },
        "execution": { "makespanInSeconds": 7, "tasks": [
            { "id": "a", "runtimeInSeconds": 1 }, { "id": "b", "runtimeInSeconds": 2 }, { "id": "c", "runtimeInSeconds": 4 },
        ] },
    } });
    let pipeline = &open(&[("run.json", &text.to_string())]).unwrap().project.pipelines[0];
    assert_eq!(pipeline.plan().unwrap().critical_path(), Seconds(7.0));
    assert_eq!(pipeline.doubts(), []);
}

#[test]
fn a_bad_job_table_is_refused_by_its_place() {
    for (text, words) in [
        ("job,duration\na,1\na,2", r#"row 3, column "job": "a" is also in row 2"#),
        ("job,after\na,\nb,c", r#"row 3, column "after": there is no job "c""#),
        ("job,duration\na,soon", r#"row 2, column "duration""#),
        ("job,sql,command\na,x,y", "SQL and a command"),
        ("job,duration,cpu,CPU\na,1,1,1", "twice"),
        ("job;duration\na;1.200", r#""1.200" could be a fraction or thousands"#),
        ("job,command\na,\"echo\nb,x\n", "line 2: a quote opens here"),
        ("task,time\na,1", "job"),
        ("job,duration\n", "has no jobs"),
    ] {
        let error = table(text).unwrap_err();
        assert!(error.contains("jobs.csv") && error.contains(words), "{error}");
    }
}

#[test]
fn headings_give_units_and_numbered_jobs_are_no_demands() {
    let text = "Job;Depends on;duration_ms;Timeout (min);command\r\n1;;1,125;2;\"a\r\nb\"\r\n2;1;1.200,5;;\r\n";
    let clean = "job,after,duration,timeout,command\n1,,1.125 ms,120,\"a\nb\"\n2,1,1200.5 ms,,\n";
    assert_eq!(table(text).unwrap(), table(clean).unwrap());
}

/// The workbook has a hidden draft, a title, times as 0:01:30, and a blank in its last column.
#[test]
fn a_workbook_reads_as_its_visible_sheet_does() {
    let opened = formats::open(&crate::support::repository("tests/fixtures/jobs.xlsx"), None);
    let clean = table("job,after,duration,cpu\na,,90,2\nb,a,45,1\n").unwrap();
    assert_eq!(opened.unwrap().project.pipelines[0], clean);
}

#[test]
fn a_pipeline_survives_saving() {
    let text = "job,duration,sd,sql,reads,writes,retries,timeout,cpu\na,1h,5min,\"select \"\"x\"\"\",in,mid,2,3h,1\nb,,,,MID,out,,,2";
    let project = open(&[("jobs.csv", text)]).unwrap().project;
    assert_eq!(project.pipelines[0].plan().unwrap().before(1.into()), [0]);
    let saved = project_text(&project);
    assert_eq!(open(&[("saved.ron", &saved)]).unwrap().project, project);
}

/// A source, a model on it with a test, an ephemeral model, and a last model.
fn dbt(command: &str) -> Opened {
    let node = |name: &str, kind: &str, materialized: &str, parents: Value| json!({ "name": name, "resource_type": kind, "config": { "materialized": materialized }, "depends_on": { "nodes": parents } });
    let manifest = json!({
        "metadata": { "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json" },
        "sources": { "s": { "name": "raw", "source_name": "shop", "resource_type": "source" } },
        "nodes": {
            "m": node("first", "model", "table", json!(["s"])),
            "t": node("unique", "test", "test", json!(["m", "m"])),
            "e": node("inlined", "model", "ephemeral", json!(["m"])),
            "l": node("last", "model", "view", json!(["e"])),
        },
    });
    let result = |(id, time): (&str, f64)| json!({ "unique_id": id, "status": "success", "execution_time": time, "thread_id": id });
    let results = json!({
        "metadata": { "dbt_schema_version": "https://schemas.getdbt.com/dbt/run-results/v6.json" },
        "args": { "which": command },
        "results": ([("m", 1.0), ("t", 2.0), ("l", 4.0)].map(result)),
    });
    open(&[("run_results.json", &results.to_string()), ("manifest.json", &manifest.to_string())])
        .unwrap()
}

#[test]
fn dbt_build_waits_for_tests_and_compile_times_are_never_durations() {
    let path = |command| dbt(command).project.pipelines[0].plan().unwrap().critical_path();
    assert_eq!([path("build"), path("run")], [7.0, 5.0].map(Seconds));
    for command in ["generate", "compile"] {
        let Opened { project, notes, .. } = dbt(command);
        assert!(project.pipelines[0].jobs.iter().all(|job| job.duration.is_none()));
        assert!(notes.concat().contains("compile times"));
    }
}

#[test]
fn a_psplib_file_that_is_cut_short_or_has_modes_is_refused() {
    let text = "***\nPRECEDENCE RELATIONS:\njobnr.\n1 1 1 2\n2 1 0\n***\nREQUESTS/DURATIONS:\n---\n1 1 3 2\n2 1 4 1\n***\nRESOURCEAVAILABILITIES:\nR 1\n2\n***";
    let read =
        |text: &str| open(&[("a.sm", text)]).map(|it| it.project.pipelines[0].plan().unwrap());
    assert_eq!(read(text).unwrap().critical_path(), Seconds(7.0));
    assert!(read(&text[..60]).unwrap_err().contains("cut short"));
    assert!(
        read(&text.replace("2 1 0", "2 3 0"))
            .unwrap_err()
            .contains("line 5: this job has several modes")
    );
    assert!(read(&text.replace("1 1 1 2", "1 1 1 9")).unwrap_err().contains("job 9 has no row"));
}
