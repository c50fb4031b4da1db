//! What the gate of `compare` fails besides slower queues: refused files, missed goals, and jobs that move.

use std::process::{Command, Output};

use serde_json::{Value, json};

use super::Lab;

const COMPANY: &str = "--site ../../company/conf/yarn-site.xml --trace small.csv --nodes ../../company/nodes.json";
const FLINK: &str = "prot.xml unprot.xml --trace flink.csv --nodes 10 --node-size 16384mb,16vcores \
                     --set yarn.scheduler.fair.preemption=true";

/// Standard output and standard error of a command that must exit with this code.
#[track_caller]
fn finish(mut command: Command, goals: &[&str], code: i32) -> (String, String) {
    let Output { status, stdout, stderr } =
        command.args(goals.iter().flat_map(|goal| ["--goal", goal])).output().unwrap();
    let [out, said] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(status.code(), Some(code), "{said}{out}");
    (out, said)
}

/// Compares files of `fixtures/advice/gate`.
#[track_caller]
fn case(words: &str, goals: &[&str], code: i32) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
    command.current_dir("fixtures/advice/gate").arg("compare").args(words.split_whitespace());
    finish(command, goals, code).0
}

fn parse(text: &str) -> Value {
    text.parse().unwrap()
}

/// The queue and the figure of each breach.
fn breaches(compared: &Value) -> Vec<String> {
    let describe = |breach: &Value| format!("{} {}", breach["queue"], breach["figure"]).replace('"', "");
    compared["gate"]["breaches"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_change_that_hadoop_refuses_fails() {
    let table = case(&format!("old.xml refused.xml {COMPANY} --threshold 10%"), &[], 1);
    assert!(table.contains("Failed:\n  refused.xml: Hadoop refuses the file: refused.xml:26: "), "{table}");
    let compared = parse(&case(&format!("old.xml refused.xml {COMPANY} --json"), &["root wait.max <= 1h"], 1));
    assert_eq!(breaches(&compared), ["root refused"]);

    assert!(case(&format!("old.xml refused.xml {COMPANY}"), &[], 0).contains("Hadoop refuses the file"));
    case(&format!("refused.xml refused.xml old.xml {COMPANY} --threshold 10%"), &[], 0);
}

#[test]
fn jobs_that_fall_into_the_default_queue_fail_unless_that_is_allowed() {
    let words = format!("old.xml rename.xml {COMPANY}");
    let compared = parse(&case(&format!("{words} --threshold 10% --json"), &[], 1));
    assert_eq!(breaches(&compared), ["root.adhoc.bi moved"]);
    let moved = &compared["candidates"][0]["moves"][0];
    let expected = [json!("root.adhoc.bi"), json!("root.default"), json!(1), json!("q1")];
    assert_eq!(["from", "to", "jobs", "first_job"].map(|key| moved[key].clone()), expected);

    for flags in ["", "--threshold 10% --allow-moves"] {
        let table = case(&format!("{words} {flags}"), &[], 0);
        assert!(table.contains("1 job goes from root.adhoc.bi to root.default: \"q1\"."), "{table}");
    }
    // Its queue is empty, so nothing shows that the goal holds.
    case(&format!("{words} --allow-moves"), &["root.adhoc.bi wait.max <= 1h"], 1);
}

#[test]
fn a_goal_forbids_new_kills() {
    let table = case(FLINK, &["root.flink preempted <= 0", "job:b* wait.max <= 1h"], 1);
    let row =
        |file| table.lines().find(|line| line.contains(file) && line.ends_with(['t', 'd']) && !line.contains("From"));
    assert!(
        row(" prot.xml").unwrap().ends_with(" 0     met") && row(" unprot.xml").unwrap().ends_with("missed"),
        "{table}"
    );
    assert!(table.contains("unprot.xml: the goal root.flink preempted <= 0 is missed"), "{table}");
    assert_eq!(table.matches("is missed").count(), 1);

    let compared = parse(&case(&format!("{FLINK} --json"), &["root preempted <= 1000"], 0));
    let goal = &compared["candidates"][0]["goals"][0];
    assert_eq!((&goal["before"]["worst"], &goal["after"]["met"]), (&json!(0), &json!(true)));
    assert!(goal["after"]["worst"].as_u64() > Some(0) && compared["gate"]["passed"] == true);
}

#[test]
fn a_goal_must_hold_under_every_seed() {
    let lab = Lab::new();
    let run = |goal: &str, code| {
        finish(lab.command("compare even.xml even.xml --trace day.tsv --nodes 2 --seeds 4 --json"), &[goal], code)
    };
    let compared = parse(&run("root.a turnaround.mean <= 5h", 0).0);
    let values = compared["candidates"][0]["goals"][0]["after"]["values"].as_array().unwrap();
    let worst = values.iter().filter_map(Value::as_u64).max().unwrap();
    run(&format!("root.a turnaround.mean <= {worst}ms"), 0);
    let (missed, _) = run(&format!("root.a turnaround.mean <= {}ms", worst - 1), 1);
    assert!(missed.contains("under 1 of 4 seeds"), "{missed}");

    for (goal, remedy) in [("root.a wait < 1s", "TARGET FIGURE <= VALUE"), ("root.aa wait.max <= 1s", "\"root.a\"")] {
        let (out, said) = run(goal, 2);
        assert!(out.is_empty() && said.contains(remedy), "{said}");
    }
}

/// These queues and `slow`, which runs one job at a time. The last rule takes the jobs that ask for any other.
fn write_queues(lab: &Lab, file: &str, queues: &str, last_rule: &str) {
    let rules =
        format!("<queuePlacementPolicy><rule name='specified' create='false'/>{last_rule}</queuePlacementPolicy>");
    let slow = "<queue name='slow'><maxRunningApps>1</maxRunningApps></queue>";
    lab.write(file, &format!("<allocations>{queues}{slow}{rules}</allocations>"));
}

#[test]
fn the_times_of_jobs_that_move_are_compared_with_their_own() {
    let lab = Lab::new();
    // The long job hides the others in the root's mean, and the many short ones hide them in its percentiles.
    let others: String = (0..80).map(|job| format!("short{job},0,b,1\n")).collect();
    lab.write("t.csv", &format!("job,submit_s,queue,duration_s\n<i>,0,a,60\ntwo,0,a,60\nlong,0,b,90000\n{others}"));
    let to_slow = "<rule name='default' queue='slow'/>";
    write_queues(&lab, "old.xml", "<queue name='a'/><queue name='b'/>", to_slow);
    write_queues(&lab, "new.xml", "<queue name='b'/>", to_slow);
    let words = "compare old.xml new.xml --trace t.csv --nodes 50 --threshold 10% --threshold 40s --allow-moves";
    let compared = parse(&lab.run(&format!("{words} --json --out r"), 1).0);
    assert_eq!(breaches(&compared), ["root.a waiting_time_p95_ms"]);
    let moved = &compared["candidates"][0]["moves"][0];
    assert_eq!((&moved["jobs"], &moved["verdict"]), (&json!(2), &json!("loss")));
    let page = lab.read("r/report.html");
    assert!(page.contains("<h1>Under new.xml, 2 jobs change queue;") && page.contains("root.a → root.slow: loses"));
    assert!(page.contains("&#60;i&#62;") && !page.contains("\"<i>"));
}

#[test]
fn jobs_that_are_turned_away_fail_even_if_as_many_others_are_let_in() {
    let lab = Lab::new();
    lab.write("t.csv", "job,submit_s,queue,duration_s\none,0,a,60\ntwo,0,b,60\n");
    write_queues(&lab, "old.xml", "<queue name='a'/>", "<rule name='reject'/>");
    write_queues(&lab, "new.xml", "<queue name='b'/>", "<rule name='reject'/>");
    let (out, _) = lab.run("compare old.xml new.xml --trace t.csv --threshold 10% --allow-moves --json", 1);
    assert_eq!(breaches(&parse(&out)), ["root.a rejected"]);
}

#[test]
fn each_custom_resource_has_a_figure() {
    let lab = Lab::new();
    lab.allocations("tight.xml", "<maxRunningApps>1</maxRunningApps>");
    lab.write("t.csv", "job,submit_s,queue,gpu,duration_s\none,0,a,1,600\ntwo,0,a,1,600\n");
    let flags = "--trace t.csv --nodes 1 --set yarn.resource-types=gpu --node-size memory-mb=8192,vcores=8,gpu=2";
    let compared = parse(&lab.run(&format!("compare even.xml tight.xml {flags} --json"), 0).0);
    let figure = &compared["candidates"][0]["queues"]["root.a"]["figures"]["gpu_use"];
    let percent = |side: &str| (figure[side]["mean"].as_f64().unwrap() * 10.0).round() * 10.0;
    assert_eq!([percent("before"), percent("after")], [100.0, 50.0]);
    assert!(lab.run(&format!("compare even.xml tight.xml {flags}"), 0).0.contains("  gpu\n"));
}
