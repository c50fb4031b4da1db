//! `--hadoop`: each release is followed as its published jars answered, and as it ran.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use serde_json::{Value, json};
use snapbox::cmd::{Command, cargo_bin};
use yarn_fair::config::{Allocations, Assignment, Config, Limit, QueueConfig, Release, Settings};
use yarn_fair::formats::Source;
use yarn_fair::formats::allocations::{Strictness, read};
use yarn_fair::formats::site::Site;
use yarn_fair::{AppSpec, FairScheduler, NodeSpec, Resources};

#[derive(Deserialize)]
struct Cases {
    site: BTreeMap<String, String>,
    cases: BTreeMap<String, Case>,
}

#[derive(Deserialize)]
struct Case {
    #[serde(default)]
    site: BTreeMap<String, String>,
    steps: Vec<Vec<String>>,
}

#[derive(Deserialize)]
struct Recorded {
    case: String,
    releases: String,
    answers: Vec<Value>,
}

fn fixture<T: for<'a> Deserialize<'a>>(name: &str) -> T {
    serde_json::from_slice(&fs::read(format!("fixtures/releases/{name}.json")).unwrap()).unwrap()
}

/// Our answers to the steps, in the words of `benches/releases/Probe.java`.
fn answers(settings: &Settings, steps: &[Vec<String>]) -> Vec<Value> {
    let mut running: Option<FairScheduler> = None;
    let mut answer = |step: &Vec<String>| match (step[0].as_str(), &mut running) {
        ("load", running) => {
            let Ok(loaded) = read(&Source::new("file", &step[1]), settings, Strictness::Hadoop) else {
                return json!("refused");
            };
            if let Some(yarn) = running {
                yarn.reload(0, loaded.config.allocations().clone()).unwrap();
                return describe(yarn);
            }
            let yarn = running.insert(FairScheduler::new(loaded.config));
            yarn.add_node(0, NodeSpec::new("node", Resources::new(65_536, 64))).unwrap();
            describe(yarn)
        }
        (_, None) => Value::Null,
        ("submit", Some(yarn)) => {
            let Ok(app) = yarn.submit(0, AppSpec::new("app").user(&step[1]).queue(&step[2])) else {
                return json!("rejected");
            };
            let queue = json!(yarn.app(app).unwrap().queue().name());
            yarn.finish(0, app).unwrap();
            queue
        }
        (_, Some(yarn)) => {
            yarn.remove_empty_queues(0).unwrap();
            describe(yarn)
        }
    };
    steps.iter().map(&mut answer).collect()
}

fn describe(yarn: &FairScheduler) -> Value {
    let amounts = |amounts: &Resources| {
        let shown = |amount: i64| if amount >= i32::MAX.into() { "-".to_owned() } else { amount.to_string() };
        format!("{},{}", shown(amounts.memory()), shown(amounts.vcores()))
    };
    let (settings, declared) = (yarn.config().settings(), &yarn.config().allocations().queues);
    let mut rows = json!({});
    for queue in yarn.queues() {
        let path = || {
            std::iter::successors(Some(queue), |queue| queue.parent()).filter_map(|queue| declared.get(queue.name()))
        };
        let limit = path().find_map(|queue| queue.max_container_allocation.clone()).unwrap_or_default();
        let spares_masters = settings
            .preemption
            .as_ref()
            .is_some_and(|preemption| !preemption.masters_by_queue.get(queue.name()).unwrap_or(&preemption.masters));
        rows[queue.name()] = json!(format!(
            "{} {} min={} max={} steady={} largest={}{}{}",
            if queue.is_leaf() { "leaf" } else { "parent" },
            queue.policy(),
            amounts(queue.min_resources()),
            amounts(queue.max_resources()),
            queue.steady_fair_share().memory(),
            amounts(&limit.resolve(&Resources::ZERO, 2).min(&settings.maximum_allocation())),
            if path().all(|queue| queue.allow_preemption_from) { "" } else { " safe" },
            if spares_masters { " masters-safe" } else { "" },
        ));
    }
    rows["settings"] = json!(format!(
        "smallest={} increment={}{}",
        amounts(&settings.minimum_allocation()),
        amounts(&settings.resource_types.iter().map(|kind| kind.increment).collect()),
        if settings.assignment == Assignment::Dynamic { " dynamic" } else { "" },
    ));
    rows
}

/// The cases that a release before 2.10 answers otherwise than we do. `docs/versions.md` lists the causes.
const NOT_FOLLOWED_BEFORE_2_10: &str = "default_queue_drf drf_under_fair rules_declared_and_never_created fifo_default \
    child_maximum maximum_pair_capitals maximum_pair_with_fractions reservation name_with_dot name_padded rules_implied \
    rules_padded_default default_queue_under_child_maximum";

#[test]
fn from_2_10_on_every_answer_is_that_of_the_published_jars_but_for_an_overflow() {
    let (cases, recorded): (Cases, Vec<Recorded>) = (fixture("cases"), fixture("answers"));
    let mut compared = 0;
    for Recorded { case: name, releases, answers: theirs } in recorded {
        let case = &cases.cases[&name];
        for release in releases.split(' ').map(|release| release.parse::<Release>().unwrap()) {
            let mut site = Site::from_pairs(cases.site.clone().into_iter().chain(case.site.clone()));
            site.set_release(release);
            let settings = site.settings().unwrap();
            let ours = answers(&settings, &case.steps);
            compared += 1;
            if name == "default_queue_under_child_maximum" && ["3.0.3", "3.1.1"].contains(&&*release.to_string()) {
                let loaded = read(&Source::new("file", &case.steps[0][1]), &settings, Strictness::Hadoop).unwrap();
                assert!(ours != theirs && site.findings(&loaded.config)[0].message().contains("has an overflow"));
            } else if release >= "2.10.0".parse().unwrap()
                || !NOT_FOLLOWED_BEFORE_2_10.split(' ').any(|known| known == name)
            {
                assert_eq!(ours, theirs, "{name} in {release}");
            }
        }
    }
    assert_eq!(compared, 19 * cases.cases.len());
}

fn program(words: &str) -> Command {
    Command::new(cargo_bin!("yarn-fair")).current_dir("fixtures/releases/shares").args(words.split(' '))
}

fn check(flags: &str, allocations: &str) -> Value {
    let command =
        program(&format!("check - --json {flags}")).stdin(format!("<allocations>{allocations}</allocations>"));
    serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
}

fn codes(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap()).collect()
}

#[test]
fn queues_and_steady_shares_are_those_of_a_live_resource_manager() {
    for release in ["2.10.2", "3.0.3", "3.3.6", "3.5.0"] {
        let outcome = program(&format!("check --conf-dir . --nodes {release}-nodes.json --hadoop {release} --json"));
        let report: Value = serde_json::from_slice(&outcome.output().unwrap().stdout).unwrap();
        let leaves = report["queues"].as_object().unwrap().iter().skip(1);
        let ours: BTreeMap<_, _> =
            leaves.map(|(name, queue)| (name.as_str(), &queue["steady_fair_share"][0])).collect();

        let reply: Value = fixture(&format!("shares/{release}-sched"));
        let leaves = reply["scheduler"]["schedulerInfo"]["rootQueue"]["childQueues"]["queue"].as_array().unwrap();
        let theirs =
            leaves.iter().map(|queue| (queue["queueName"].as_str().unwrap(), &queue["steadyFairResources"]["memory"]));
        assert_eq!(ours, theirs.collect(), "{release}");
        assert_eq!(report["hadoop"], release);
    }
}

#[test]
fn amounts_by_name_stop_an_older_release_with_the_reason() {
    let queue = "<queue name='a'><maxResources>memory-mb=8192, vcores=4</maxResources></queue>";
    let report = check("--hadoop 3.0", queue);
    assert_eq!(report["hadoop_loads"], false);
    assert!(
        report["findings"][0]["message"].as_str().unwrap().ends_with("cannot read name=amount, which came with 3.2")
    );
    assert_eq!(check("--hadoop 3.2", queue)["hadoop_loads"], true);
    // A flag is ours, so its syntax is the same for all.
    let report = check("--hadoop 2.10 --node-size memory-mb=4096,vcores=2", "");
    assert_eq!(report["cluster"]["capacity"], json!([4_096, 2]));
}

#[test]
fn what_a_release_ignores_or_misreads_gets_a_warning_there_and_not_later() {
    let in_queue = |body: &str| format!("<queue name='a'>{body}</queue>");
    let spared = "--set yarn.scheduler.fair.am.preemption=false";
    for (older, newer, flags, allocations, code) in [
        (
            "3.1",
            "3.2",
            "",
            in_queue("<maxContainerAllocation>2048 mb, 2 vcores</maxContainerAllocation>"),
            "ignored_by_release",
        ),
        ("3.3", "3.4", "", "<queue name='default'><queue name='a'/></queue>".to_owned(), "ignored_by_release"),
        ("3.3", "3.4", spared, String::new(), "ignored_by_release"),
        ("3.1", "3.2", "", in_queue("<maxResources>memory-mb=50%</maxResources>"), "surprising_value"),
        ("3.1", "3.2", "--set yarn.resource-types=gpu", String::new(), "release_not_followed"),
    ] {
        let report = |release: &str| check(format!("--hadoop {release} {flags}").trim_end(), &allocations);
        assert_eq!((codes(&report(older)), codes(&report(newer))), (vec![code], vec![]), "{allocations} {flags}");
    }
}

#[test]
fn a_run_under_2_6_or_2_7_is_warned_of_what_differs() {
    for (release, is_warned) in [("2.6", true), ("2.7.7", true), ("2.10", false)] {
        let command = program(&format!("simulate --conf-dir . --trace - --nodes 2 --hadoop {release}"));
        let output = command.stdin("job,queue,tasks,duration_s\na,s,1,10\n").assert().success().get_output().clone();
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("pass its maximum by one container"), is_warned);
    }
}

#[test]
fn a_sweep_file_names_a_release_with_no_quotes() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("jobs.csv", "job,queue,tasks,duration_s,memory_mb\na,s,1,10,4096\n");
    write("pools.xml", "<allocations><queue name='s'/></allocations>");
    let sweep = |release: &str| {
        write(
            "sweep.toml",
            &format!(
                "version = 1\n[base]\ntrace = 'jobs.csv'\nallocations = 'pools.xml'\nhadoop = {release}\n\
             [grid.queues.s]\nmaxContainerAllocation = ['2048 mb, 2 vcores']\n"
            ),
        );
        let command = Command::new(cargo_bin!("yarn-fair")).current_dir(folder.path());
        let errors = command.args(["sweep", "sweep.toml", "--out", "out"]).output().unwrap().stderr;
        (String::from_utf8(errors).unwrap(), fs::read_to_string(folder.path().join("out/sweep.csv")).unwrap())
    };
    let (older, newer) = (sweep("2.10"), sweep("3.5"));
    assert!(older.0.contains("Hadoop 2.10 ignores <maxContainerAllocation>"), "{}", older.0);
    assert_ne!(older.1, newer.1);
}

#[test]
fn before_3_2_an_ask_under_a_maximum_of_zero_waits() {
    let is_accepted = |release: &str| {
        let mut settings = Settings::default();
        settings.release = release.parse().unwrap();
        let queue = QueueConfig::default().max_resources(Limit::Amounts(vec![0, 0]));
        let mut yarn = FairScheduler::new(Config::new(settings, Allocations::default().queue("a", queue)).unwrap());
        yarn.submit(0, AppSpec::new("app").queue("a").master(Resources::new(1_024, 1))).is_ok()
    };
    assert_eq!((is_accepted("3.1"), is_accepted("3.2")), (true, false));
}

#[test]
fn a_release_is_stored_unless_it_is_the_default_and_one_out_of_range_is_refused() {
    let mut settings = Settings::default();
    assert_eq!(json!(settings).get("release"), None);
    settings.release = "3.2.2".parse().unwrap();
    assert_eq!(serde_json::from_value::<Settings>(json!(settings)).unwrap(), settings);
    for text in ["", "3", "2.5", "2.1", "3.6", "4.0", "3.3.6.1", "3.0.0-cdh6.3.2", "3.x", "3.3.999"] {
        assert!(text.parse::<Release>().unwrap_err().to_string().contains("from 2.6 to 3.5"), "{text}");
    }
}
