//! The configuration folder that is written.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Map, Value, json};

use super::{Lab, NARROW, RUN, SIX_JOBS, edits};

const GOAL: &str = "--goal 'root.a wait.max <= 90s'";

fn property(key: &str, value: &str) -> String {
    format!("<property><name>{key}</name><value>{value}</value></property>")
}

#[test]
fn the_file_differs_only_in_the_edit_however_it_was_saved() {
    let text = |encoding: &str, limit: u8| {
        format!(
            "<?xml version='1.0' encoding='{encoding}'?>\r\n<!-- Zoë's queues -->\r\n<allocations>\r\n\t<pool name = 'a'>\r\n\t\t\
             <maxRunningApps> {limit} </maxRunningApps> <!-- ask first -->\r\n\t</pool>\r\n</allocations>"
        )
    };
    type Save = fn(&str) -> Vec<u8>;
    let savers: [(&str, Save); 3] = [
        ("UTF-8", |text| format!("\u{feff}{text}").into()),
        ("ISO-8859-1", |text| text.chars().map(|letter| letter as u8).collect()),
        ("UTF-16", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ];
    let lab = Lab::new("", SIX_JOBS);
    for (encoding, save) in savers {
        lab.write("conf/fair-scheduler.xml", save(&text(encoding, 1)));
        lab.run(&format!("tune {RUN} {GOAL} --out tuned"), 0);
        assert_eq!(lab.read("tuned/fair-scheduler.xml"), save(&text(encoding, 3)), "{encoding}");
    }
}

#[test]
fn the_folder_alone_gives_what_files_and_flags_gave() {
    let lab = Lab::new("", SIX_JOBS);
    let named = property("yarn.scheduler.fair.allocation.file", "/etc/hadoop/queues.xml");
    let include = "<xi:include xmlns:xi='http://www.w3.org/2001/XInclude' href='more.xml'/>";
    let core = format!(
        "<configuration><!-- ours -->{}</configuration>",
        property("yarn.scheduler.increment-allocation-mb", "${step}")
    );
    lab.write("conf/queues.xml", format!("<allocations>{NARROW}</allocations>"));
    lab.write("conf/core-site.xml", &core);
    lab.write("conf/yarn-site.xml", format!("<configuration>{named}{include}</configuration>"));
    lab.write("conf/more.xml", format!("<configuration>{}</configuration>", property("step", "1536")));
    let flags = "--node-size '30720 mb, 30 vcores' --set yarn.scheduler.fair.assignmultiple=true";
    let tuning = lab.json(&format!("tune {RUN} {flags} {GOAL} --out tuned"), 0);

    assert!(tuning["notes"][0].as_str().unwrap().contains("read /etc/hadoop/queues.xml"));
    assert_eq!(lab.read("tuned/core-site.xml"), core.as_bytes());
    let alone = lab.json("simulate --conf-dir tuned --trace jobs.csv --nodes 2", 0);
    assert_eq!(alone["waiting_time_ms"]["max"], tuning["goals"][0]["after"]);
    assert_eq!(alone, lab.json(&format!("simulate {RUN} {flags} --allocations tuned/queues.xml"), 0));
}

#[test]
fn a_site_file_with_includes_keeps_its_name_and_its_final_properties() {
    let lab = Lab::new(NARROW, SIX_JOBS);
    let locked = |key: &str| property(key, "512").replace("</property>", "<final>true</final></property>");
    let (least, step) =
        (locked("yarn.scheduler.minimum-allocation-mb"), locked("yarn.scheduler.increment-allocation-mb"));
    let include = "<xi:include xmlns:xi='http://www.w3.org/2001/XInclude' href='more.xml'/>";
    lab.write("conf/core-site.xml", format!("<configuration>{include}</configuration>"));
    lab.write("conf/more.xml", format!("<configuration>{least}</configuration>"));
    lab.write("conf/yarn-site.xml", "<configuration>\n</configuration>\n");
    lab.write("extra.xml", format!("<configuration>{step}</configuration>"));
    let tuning = lab.json(&format!("tune {RUN} --site extra.xml --node-size 10240mb,10vcores {GOAL} --out tuned"), 0);

    let [core, yarn] =
        ["core", "yarn"].map(|name| String::from_utf8(lab.read(&format!("tuned/{name}-site.xml"))).unwrap());
    assert!(core.contains(&least) && yarn.contains(&step) && !yarn.contains(&least), "{core}{yarn}");
    assert!(tuning["notes"][0].as_str().unwrap().starts_with("core-site.xml is written as a plain list"));
    let added =
        tuning["diff"].as_str().unwrap().lines().filter(|line| line.starts_with('+') && line.contains("<property>"));
    assert_eq!(added.count(), yarn.matches("<property>").count(), "the diff has all that the user's file lacks");
}

#[test]
fn it_refuses_to_replace_an_input_to_mix_folders_or_to_tune_what_hadoop_refuses() {
    let lab = Lab::new(NARROW, SIX_JOBS);
    assert!(lab.run(&format!("tune {RUN} {GOAL} --out conf/."), 2)[1].contains("this is an input"));
    lab.write("sized/nodes.json", r#"{"rack": "r", "nodes": [{"node": "n"}]}"#);
    let line = format!("tune --trace jobs.csv --nodes sized/nodes.json {GOAL} --minimize nodes --out sized");
    assert!(lab.run(&line, 2)[1].contains("nodes.json: this is an input"));
    lab.write("sized/tune.json", "{}");
    assert!(lab.run(&format!("tune {RUN} {GOAL} --out sized"), 2)[1].contains("nodes.json: this would pass for"));
    lab.run(&line.replace("--minimize nodes", ""), 0);
    lab.write("other/core-site.xml", "<configuration/>");
    assert!(lab.run(&format!("tune {RUN} {GOAL} --out other"), 2)[1].contains("would be read with the tuned files"));
    let refused = Lab::new("<queue name='a'><weight></weight></queue>", SIX_JOBS);
    assert!(refused.run(&format!("tune {RUN} {GOAL}"), 2)[1].contains("error: conf/fair-scheduler.xml:1"));
}

/// Files that need each way of writing a value, with the flags that call for it.
fn awkward_cases() -> Vec<(Lab, String, &'static str)> {
    let on_demand = "<queue name='u' type='parent'><maxChildResources>50%</maxChildResources></queue>";
    let gpus = Lab::new("<queue name='a'><maxResources>8192 mb, 8 vcores</maxResources></queue>", "");
    gpus.write("jobs.csv", "job,queue,count,yarn.io/gpu\nfit,a,2,1\n");
    let with_gpus = "--set yarn.resource-types=yarn.io/gpu --node-size 'memory-mb=8192, vcores=8, yarn.io/gpu=2'";
    let six_wide = SIX_JOBS.replace(",a,", ",u.x,");
    vec![
        (Lab::new("<userMaxAppsDefault>1</userMaxAppsDefault>", SIX_JOBS), GOAL.to_owned(), "maxRunningApps default"),
        (Lab::new("<queueMaxAppsDefault>1</queueMaxAppsDefault>", SIX_JOBS), GOAL.to_owned(), "queueMaxAppsDefault"),
        (
            Lab::new(on_demand, "w,0,u.x,18,600"),
            "--goal 'root run.max <= 11m'".to_owned(),
            "maxChildResources root.u 9",
        ),
        (
            Lab::new(&format!("<queueMaxAMShareDefault>0.1</queueMaxAMShareDefault>{on_demand}"), &six_wide),
            "--goal 'root wait.max <= 90s' --pin queueMaxAppsDefault --pin 'root.u maxChildResources' --max-edits 2"
                .to_owned(),
            "AMShare",
        ),
        (gpus, format!("--goal 'job:fit turnaround.max <= 2m' {with_gpus}"), "yarn.io/gpu=2"),
        (
            Lab::new("", "hog,0,b,19,3600 quick,60,a,2,30"),
            "--goal 'root.a wait.max <= 2m' --pin root.b".to_owned(),
            "Timeout",
        ),
    ]
}

#[test]
fn each_kind_of_edit_is_written_so_that_check_accepts_it() {
    for (lab, flags, expected) in awkward_cases() {
        let tuning = lab.json(&format!("tune {RUN} {flags} --out tuned"), 0);
        assert!(edits(&tuning).contains(expected), "{flags}: {}", edits(&tuning));
        lab.run("check --conf-dir tuned --nodes 2", 0);
    }
}

#[test]
#[ignore = "needs JDK 17 and Maven"]
fn hadoop_loads_the_tuned_files_and_reads_them_as_we_do() {
    let mut script = String::new();
    for (lab, flags, _) in awkward_cases() {
        lab.run(&format!("tune {RUN} {flags} --out tuned"), 0);
        let [allocations, site] = ["fair-scheduler", "yarn-site"]
            .map(|name| String::from_utf8(lab.read(&format!("tuned/{name}.xml"))).unwrap());
        let texts = |tag: &'static str| site.split(tag).skip(1).map(|rest| rest.split('<').next().unwrap().to_owned());
        let site: Map<String, Value> = texts("<name>").zip(texts("<value>").map(Value::from)).collect();
        let node = json!({"op": "add_node", "node": "n", "rack": "/r", "memory": 20_480, "vcores": 20});
        script += &format!(
            "{}\n{node}\n{}\n",
            json!({"op": "configure", "allocations": allocations, "site": site}),
            json!({"op": "update"})
        );
    }
    let answers = |command: &mut Command| {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
        let lines = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>()
    };
    let hadoop = answers(&mut Command::new("benches/hadoop/run"));
    assert!(
        hadoop.len() == script.lines().count() && hadoop.iter().step_by(3).all(|answer| *answer == json!({})),
        "{hadoop:?}"
    );
    assert_eq!(hadoop, answers(Command::new(env!("CARGO_BIN_EXE_yarn-fair")).arg("drive")));
}
