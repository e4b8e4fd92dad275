use slackline::{formats, samples::Sample};
use slackline_simulation::queueing::Analysis;
use slackline_workflow::diagram::diagram;

use crate::support::{program::PROGRAM, *};

#[test]
fn samples_are_sound_and_saving_keeps_the_layout_of_the_file() {
    for sample in Sample::ALL {
        let mut project = sample.project().unwrap();
        // A saved deployment keeps what was measured, and not the traces.
        project.deployments.update(|_| true, |it| it.traced = None);
        for workflow in project.workflows.iter() {
            assert_eq!(project.lower(workflow).problems, [], "{}", sample.name);
        }
        assert_eq!(slackline_project::file::read(&project_text(&project)), Ok(project));
    }
    assert_eq!(
        project_text(&Sample::ORDER.project().unwrap()),
        repository_text("samples/order.ron")
    );
}

#[test]
fn a_project_saved_by_windows_reads_the_same() {
    let windows = repository_text("samples/help-desk.ron").replace('\n', "\r\n");
    let utf16: Vec<u8> =
        format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let bare = windows.replace('\n', "").into_bytes();
    for bytes in [format!("\u{feff}{windows}").into_bytes(), utf16, bare] {
        assert_eq!(open_as("a.ron", bytes).unwrap().project, Sample::HELP_DESK.project().unwrap());
    }
}

#[test]
fn a_wrong_project_is_refused_with_the_file_the_place_and_the_cause() {
    let good = repository_text("samples/help-desk.ron");
    for (from, to, words) in [
        ("format: 2", "format: 3", "format 3 is newer"),
        ("servers: 3", "servers: 3, colour: 1", "line 5, column"),
        ("servers: 3", "servers: 3, colour: 1", "`colour`"),
        ("servers: 3", "servers: 3000000", "at most 1,000,000"),
        ("\"6 min\"", "\"6 moons\"", "\"6 moons\" is not a duration"),
        ("to: \"end\"", "to: \"finish\"", "no node has the id \"finish\""),
        ("id: \"known\"", "id: \"triage\"", "two nodes have the id \"triage\""),
        ("kind: End", "kind: End, at: (x: inf, y: 0)", "out of range"),
        (&good, "", "is empty"),
        (&good, "{\"other\": 1}", "is no kind of model that Slackline reads"),
    ] {
        let message = open_as("desk.ron", good.replace(from, to)).unwrap_err();
        assert!(message.contains("desk.ron: ") && message.contains(words), "{message}");
    }
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for name in ["samples/help-desk.ron", "benches/cases/order13.bpmn"] {
        let whole = repository_text(name);
        for end in (1..whole.trim_end().len()).step_by(7) {
            assert!(open_as("cut", &whole[..end]).is_err(), "{name} cut at {end}");
        }
    }
    assert!(
        open_as("deep.bpmn", "<a>".repeat(100_000)).unwrap_err().contains("limit of 200 levels")
    );
    assert!(open_as("deep.ron", "(".repeat(100_000)).is_err());
    assert!(
        open_as("deep.json", "{\"a\":".repeat(200)).unwrap_err().contains("limit of 128 levels")
    );
}

#[test]
fn bpmn_is_decoded_as_it_declares() {
    let named = repository_text("benches/cases/order13.bpmn").replace("\"a1\"", "\"Prüfung\"");
    let latin1 = |text: &str| text.chars().map(|it| it as u8).collect::<Vec<u8>>();
    let opened = open_as("a.bpmn", latin1(&named.replace("UTF-8", "ISO-8859-1"))).unwrap();
    assert_eq!(opened.project.workflows[0].nodes[1].name, "Prüfung");
    assert!(open_as("a.bpmn", latin1(&named)).unwrap_err().contains("the bytes are not UTF-8"));
}

#[test]
fn what_cannot_be_simulated_is_listed_with_its_effect() {
    let model =
        repository_text("benches/cases/order13.bpmn").replace("parallelGateway", "complexGateway");
    assert_eq!(
        open_as("a.bpmn", model).unwrap().notes,
        ["Complex gateways that join (1) act as inclusive ones."]
    );
}

#[test]
fn bpmn_with_prosimos_parameters_comes_back_as_it_went() {
    let mut project = Recipe { shared_pools: 3, ..Recipe::MIXED }.make(2);
    let rename =
        |node: &mut slackline_workflow::Node| node.name = "<b>\"R&D\"</b>\n주문".to_owned();
    project.workflows.update(
        |_| true,
        |workflow| workflow.nodes.update(|node| node.activity().is_some(), rename),
    );
    let folder = tempfile::tempdir().unwrap();
    let [model, parameters] = peer::export(&project, folder.path());
    let back = open_with_parameters(&model, &parameters);
    assert_eq!(back.workflows[0].nodes, project.workflows[0].nodes);
    let routes = |it: &slackline_project::Project| {
        diagram(&it.workflows[0]).connectors.into_iter().map(|it| it.points).collect::<Vec<_>>()
    };
    assert_eq!(routes(&back), routes(&project));
    let [before, after] =
        [&project, &back].map(|it| Analysis::of(&network(it)).critical_path.unwrap().length.0);
    assert!((before - after).abs() < 1e-9);
}

#[test]
fn a_failed_save_leaves_the_old_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kept.ron");
    formats::save(&path, &Sample::HELP_DESK.project().unwrap(), None).unwrap();
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&path, permissions).unwrap();
    assert!(
        formats::save(&path, &Sample::ORDER.project().unwrap(), None)
            .unwrap_err()
            .to_string()
            .contains("kept.ron")
    );
    assert_eq!(open_project(&path), Sample::HELP_DESK.project().unwrap());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

/// A limit on the size of files stops a write as a full disk does, or kills the writer in its middle.
#[test]
#[cfg(unix)]
fn a_full_disk_or_a_kill_in_mid_save_leaves_the_old_file_whole() {
    for (signal, code) in [("trap '' XFSZ", Some(2)), (":", None)] {
        let folder = folder_of(&[("kept.ron", "(format: 1)")]);
        let output = std::process::Command::new("sh")
            .args([
                "-c",
                &format!("{signal}; ulimit -c 0; ulimit -f 1; exec \"$@\" kept.ron"),
                "sh",
            ])
            .args([PROGRAM, "convert"])
            .arg(repository("samples/order.ron"))
            .current_dir(folder.path())
            .output()
            .unwrap();
        assert_eq!(output.status.code(), code, "{output:?}");
        assert_eq!(std::fs::read(folder.path().join("kept.ron")).unwrap(), b"(format: 1)");
        assert!(code.is_none() || folder.path().read_dir().unwrap().count() == 1);
    }
}

#[test]
fn a_file_is_known_by_what_it_holds() {
    assert!(!slackline_mining::logs::is_log(&repository("samples/bank.jsonl.gz")));
    assert!(!open_as("bank.jsonl.ron", "(format: 1)").unwrap().imported);
    let [pipeline, parameters] =
        ["samples/party.ron", "benches/cases/order13.json"].map(repository);
    let message = formats::open(&pipeline, Some(&parameters)).unwrap_err().to_string();
    assert!(message.contains("Open its BPMN model"), "{message}");
}

#[test]
fn what_a_message_quotes_stays_on_its_line() {
    let message = open_as("a.csv", "job,after\na,\"\u{1b}[2J\nb\"").unwrap_err();
    assert!(message.contains(r"\u{1b}[2J\nb"), "{message}");
}

#[test]
fn a_bpsim_scenario_inherits_and_selects_resources() {
    let value = |name: &str, value: &str| format!("<s:{name}>{value}</s:{name}>");
    let of = |element: &str, group: &str, values: String| {
        format!(
            r#"<s:ElementParameters elementRef="{element}">{}</s:ElementParameters>"#,
            value(group, &values)
        )
    };
    let number =
        |name, number: u32| value(name, &format!(r#"<s:NumericParameter value="{number}"/>"#));
    let selection =
        value("Selection", r#"<s:ExpressionParameter value="bpsim:getResource('Clerks', 1)"/>"#);
    let base = [
        of("clerks", "ResourceParameters", number("Quantity", 2)),
        of("a", "TimeParameters", number("ProcessingTime", 3)),
        of("a", "ResourceParameters", selection),
    ];
    let model = format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:s="http://www.bpsim.org/schemas/1.0">
        <resource id="clerks" name="Clerks"/><process id="p"><task id="a"/></process>
        <relationship><extensionElements><s:BPSimData>
        <s:Scenario id="busy" inherits="base">{}</s:Scenario>
        <s:Scenario id="base"><s:ScenarioParameters baseTimeUnit="hour"/>{}</s:Scenario>
        </s:BPSimData></extensionElements></relationship></definitions>"#,
        of("clerks", "ResourceParameters", number("Quantity", 5)),
        base.concat(),
    );
    let project = open_as("a.bpmn", model).unwrap().project;
    let (_, activity) = project.workflows[0].activities().next().unwrap();
    let pool = project.pools.get(activity.pool.as_ref().unwrap()).unwrap();
    assert_eq!((&*pool.name, pool.servers, &activity.time), ("Clerks", 5, &fixed(3.0 * 3600.0)));
}

#[test]
fn prosimos_histograms_and_scipy_triangles_keep_their_means() {
    let folder = tempfile::tempdir().unwrap();
    let [model, parameters] = peer::export(&case("order13"), folder.path());
    let mut document: serde_json::Value =
        serde_json::from_slice(&std::fs::read(&parameters).unwrap()).unwrap();
    for (distribution, mean) in [
        (
            r#"{"distribution_name": "histogram_sampling", "histogram_data": {"cdf": [0.25, 1], "bin_midpoints": [2, 10]}}"#,
            8.0,
        ),
        (
            r#"{"distribution_name": "triang", "distribution_params": [0.25, 2, 8]}"#,
            (2.0 + 4.0 + 10.0) / 3.0,
        ),
    ] {
        document["arrival_time_distribution"] = serde_json::from_str(distribution).unwrap();
        std::fs::write(&parameters, document.to_string()).unwrap();
        let project = open_with_parameters(&model, &parameters);
        assert!(
            (project.workflows[0].arrivals.every.moments().mean - mean).abs() < 0.01,
            "{distribution}"
        );
    }
}
