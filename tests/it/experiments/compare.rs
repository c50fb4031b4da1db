//! `yarn-fair compare`.

use serde_json::{Value, json};

use super::Lab;

const DAY: &str = "--trace day.tsv --nodes 2";

fn as_json(lab: &Lab, words: &str, code: i32) -> Value {
    serde_json::from_str(&lab.run(&format!("{words} {DAY} --json"), code).0).unwrap()
}

fn lab() -> Lab {
    let lab = Lab::new();
    lab.allocations("tight.xml", "<maxRunningApps>1</maxRunningApps>");
    lab
}

#[test]
fn each_side_is_what_simulate_gives_and_the_limited_queue_loses() {
    let lab = lab();
    let compared = as_json(&lab, "compare even.xml tight.xml even.xml --seed 7", 0);
    assert_eq!((&compared["version"], &compared["seeds"], &compared["gate"]), (&json!(1), &json!([7]), &Value::Null));
    let queues = &compared["candidates"][0]["queues"];
    for (side, file) in [("before", "even.xml"), ("after", "tight.xml")] {
        let alone = as_json(&lab, &format!("simulate --allocations {file} --seed 7"), 0);
        let wait = &queues["root.a"]["figures"]["waiting_time_p95_ms"][side]["mean"];
        assert_eq!(wait.as_f64().unwrap(), alone["queues"]["root.a"]["waiting_time_ms"]["p95"].as_f64().unwrap());
    }
    assert_eq!(queues["root.a"]["verdict"], "loss");
    assert_eq!(queues["root.b"]["verdict"], "gain");
    assert_eq!(compared["candidates"][1]["queues"]["root"]["verdict"], "same");
}

#[test]
fn a_file_with_more_queues_gets_the_same_jobs() {
    let lab = lab();
    lab.write("more.xml", &lab.read("even.xml").replace("</allocations>", r#"<queue name="c"/></allocations>"#));
    let compared = as_json(&lab, "compare even.xml more.xml --seeds 3", 0);
    let queues = compared["candidates"][0]["queues"].as_object().unwrap();
    assert_eq!(Vec::from_iter(queues.keys()), ["root", "root.a", "root.b"]);
    assert!(queues.values().all(|queue| queue["verdict"] == "same"));
    let jobs = &queues["root.a"]["figures"]["finished"]["before"];
    assert_ne!(jobs["min"], jobs["max"], "each seed draws its own workload");
}

#[test]
fn seeds_show_the_noise_and_threads_change_nothing() {
    let lab = lab();
    let table = |threads| lab.run(&format!("compare even.xml tight.xml {DAY} --seeds 4 --threads {threads}"), 0).0;
    assert_eq!(table(1), table(3));
    assert!(table(2).contains('±'));
}

#[test]
fn the_gate_shuts_on_losses_over_every_threshold_and_on_stuck_jobs() {
    let lab = lab();
    lab.allocations("shut.xml", "<maxRunningApps>0</maxRunningApps>");
    let gate = |words: &str, code| as_json(&lab, &format!("compare even.xml {words}"), code)["gate"].clone();
    assert_eq!(gate("even.xml --threshold 0%", 0), json!({"passed": true, "breaches": []}));
    assert_eq!(gate("tight.xml --threshold 10%", 1)["passed"], false);
    assert_eq!(gate("tight.xml --threshold 30s", 1)["passed"], false);
    assert_eq!(gate("tight.xml --threshold 10% --threshold 5h", 0)["passed"], true);
    assert_eq!(gate("shut.xml --threshold 5h", 1)["breaches"][0]["figure"], "stuck");

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let unread = lab.command(&format!("compare even.xml shut.xml {DAY} --threshold 5h")).stdout(writer).output();
    assert_eq!(unread.unwrap().status.code(), Some(1));
}

#[test]
fn the_report_has_charts_and_keeps_names_as_text() {
    let lab = lab();
    let words = format!("compare even.xml tight.xml {DAY} --queues a,<img> --json --out r");
    assert_eq!(lab.run(&words, 0).0, lab.read("r/compare.json"));
    let page = lab.read("r/report.html");
    assert!(page.contains("<figure>") && page.contains("root.&#60;img&#62;") && !page.contains("<img"), "{page}");
}

#[test]
fn one_file_is_compared_with_the_demo() {
    let lab = lab();
    lab.write("copy.xml", include_str!("../../../fixtures/demo/fair-scheduler.xml"));
    let (table, _) = lab.run("compare --demo copy.xml --threshold 0%", 0);
    assert!(table.contains("From the demo's queues to copy.xml") && table.contains("preempted"), "{table}");
    assert!(!table.contains("after"), "{table}");
}

#[test]
fn bad_input_is_refused_before_anything_is_written() {
    let lab = lab();
    for (words, complaint) in [
        ("even.xml", "give the baseline"),
        ("even.xml absent.xml", "absent.xml"),
        ("even.xml tight.xml --threshold 10", "such as 10%"),
        ("even.xml tight.xml --threshold NaN%", "such as 10%"),
        ("even.xml tight.xml --seeds 0", "--seeds"),
    ] {
        let (out, said) = lab.run(&format!("compare {words} {DAY} --out r"), 2);
        assert!(out.is_empty() && said.contains(complaint) && !lab.0.path().join("r").exists(), "{words}: {said}");
    }
}

#[test]
fn a_warning_about_the_site_is_given_once() {
    let flags = "--trace day.tsv --nodes 2 --set yarn.scheduler.fair.preemptoin=true";
    let (_, said) = Lab::new().run(&format!("compare even.xml even.xml even.xml {flags}"), 0);
    assert_eq!(said.matches("[unknown_property]").count(), 1, "{said}");
}
