//! `yarn-fair sweep`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::{Value, json};
use yarn_fair::experiment::{Grid, Knob, Sweep};
use yarn_fair::scenario::{Diagnostics, Scenario};
use yarn_fair::workload::{Job, Workload};
use yarn_fair::{NodeSpec, Resources};

use super::Lab;

const BASE: &str = "version = 1\n[base]\ntrace = 'day.tsv'\nallocations = 'even.xml'\nnodes = 2\n";
const GRID: &str = "[grid]\nnodes = [2, 3]\nseeds = 2\n[grid.queues.a]\nweight = [1, 4.5]\n\
                    [grid.site]\nyarn.scheduler.fair.assignmultiple = [false, true]\n";

fn lab(grid: &str) -> Lab {
    let lab = Lab::new();
    lab.write("sweep.toml", &format!("{BASE}{grid}"));
    lab
}

fn finished(lab: &Lab) -> Vec<PathBuf> {
    let files = fs::read_dir(lab.0.path().join("sweep.results/cases")).into_iter().flatten();
    files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "json")).collect()
}

#[test]
fn a_case_is_what_simulate_gives_on_any_threads_and_from_any_folder() {
    let lab = lab(GRID);
    let (csv, _) = lab.run("sweep sweep.toml --threads 1", 0);
    assert_eq!(csv, lab.read("sweep.results/sweep.csv"));
    assert_eq!(csv, lab.run("sweep sweep.toml --threads 3 --out other", 0).0);
    assert!(csv.starts_with("case,nodes,seed,root.a.weight,yarn.scheduler.fair.assignmultiple,simulated_ms,queue,"));
    assert_eq!(csv.lines().count(), 1 + 16 * 3);

    lab.allocations("heavy.xml", "<weight>4.5</weight>");
    let flags = "--nodes 3 --seed 1 --allocations heavy.xml --set yarn.scheduler.fair.assignmultiple=true";
    lab.run(&format!("simulate --trace day.tsv {flags} --out alone"), 0);
    let last = csv.lines().filter_map(|row| Some(row.strip_prefix("16,3,1,4.5,true,")?.split_once(',')?.1));
    assert_eq!(Vec::from_iter(last), Vec::from_iter(lab.read("alone/queues.csv").lines().skip(1)));

    let from_below = lab.command("sweep ../sweep.toml --merge").current_dir(lab.0.path().join("alone")).output();
    assert_eq!(from_below.unwrap().stdout, csv.as_bytes());
}

#[test]
fn killed_again_and_again_it_loses_nothing_and_gives_the_same_bytes() {
    let lab = lab(&GRID.replace("seeds = 2", "seeds = 6"));
    for enough in [1, 4, 9] {
        let mut sweep = lab.command("sweep sweep.toml --threads 2");
        let mut child = sweep.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while finished(&lab).len() < enough && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let kept = finished(&lab).len();
    assert!((9..48).contains(&kept), "{kept} cases were finished, so it was not killed midway");
    let (csv, said) = lab.run("sweep sweep.toml", 0);
    assert!(said.contains(&format!("48 cases: {} run, {kept} found", 48 - kept)), "{said}");
    assert_eq!(csv, lab.run("sweep sweep.toml --out fresh", 0).0);
}

#[test]
fn equal_cases_count_as_run_on_any_threads() {
    let lab = lab("[grid]\nnodes = ['one.json', 'same.json', 'again.json']\n");
    ["one.json", "same.json", "again.json"].into_iter().for_each(|name| lab.write(name, &node_file(&[4, 16])));
    for (flags, tally) in
        [("--threads 1", "3 run, 0 found"), ("--threads 2 --out other", "3 run, 0 found"), ("", "0 run, 3 found")]
    {
        let (_, said) = lab.run(&format!("sweep sweep.toml {flags}"), 0);
        assert!(said.contains(tally), "{said}");
    }
}

#[test]
fn only_results_of_the_same_inputs_are_reused() {
    let lab = lab("[grid]\nseeds = 3\n");
    let expect_runs = |runs: u32| {
        let (csv, said) = lab.run("sweep sweep.toml", 0);
        assert!(said.contains(&format!(": {runs} run,")), "{said}");
        csv
    };
    let first = expect_runs(3);
    assert_eq!(expect_runs(0), first);

    let [cut, altered, renamed] = finished(&lab).try_into().unwrap();
    fs::copy(&cut, renamed).unwrap();
    fs::write(&cut, &fs::read(&cut).unwrap()[..100]).unwrap();
    fs::write(&altered, fs::read_to_string(&altered).unwrap().replace(r#""submitted":40,"#, r#""submitted":41,"#))
        .unwrap();
    assert_eq!(expect_runs(3), first);

    lab.write("sweep.toml", &format!("{BASE}[grid]\nseeds = 4\n"));
    assert!(expect_runs(1).starts_with(&first));
    lab.allocations("even.xml", "<weight>2</weight>");
    expect_runs(4);
    lab.write("day.tsv", &lab.read("day.tsv").replace("job0\t10\t", "job0\t9\t"));
    expect_runs(4);
    lab.write("sweep.toml", &format!("{BASE}set = 'yarn.sls.am.heartbeat.interval.ms=9'\n[grid]\nseeds = 4\n"));
    expect_runs(4);
}

#[test]
fn shards_in_folders_of_their_own_merge_to_the_same_bytes() {
    let lab = lab(GRID);
    for (part, cases) in [(1, "6 cases"), (2, "5 cases"), (3, "5 cases")] {
        let (out, said) = lab.run(&format!("sweep sweep.toml --shard {part}/3 --out part{part}"), 0);
        assert!(out.is_empty() && said.contains(cases), "{said}");
    }
    let (out, said) = lab.run("sweep sweep.toml --merge part1 part3", 2);
    assert!(out.is_empty() && said.contains("case 2 (") && said.contains("and 4 more"), "{said}");
    let merged = lab.run("sweep sweep.toml --merge part1 part2 part3", 0).0;
    assert_eq!(merged, lab.run("sweep sweep.toml --out whole", 0).0);
    for shard in ["0/3", "4/3", "1/0", "2"] {
        assert!(lab.run(&format!("sweep sweep.toml --shard {shard}"), 2).1.contains("write I/N"));
    }
}

#[test]
#[ignore = "needs GNU parallel"]
fn the_documented_gnu_parallel_recipe_gives_the_same_bytes() {
    let manual = include_str!("../../../docs/experiments.md");
    let recipe =
        manual.split("```").find_map(|block| block.strip_prefix("sh\n").filter(|sh| sh.starts_with("parallel")));
    let lab = lab(GRID);
    let program = Path::new(env!("CARGO_BIN_EXE_yarn-fair")).parent().unwrap();
    let path = format!("{}:{}", program.display(), env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    let output = shell.args(["-ec", recipe.unwrap()]).env("PATH", path).current_dir(&lab.0).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(lab.read("sweep.csv"), lab.run("sweep sweep.toml --out whole", 0).0);
}

#[test]
fn names_are_no_formulas_and_negative_numbers_stay_numbers() {
    let lab = lab("[grid.queues.a]\nmaxAMShare = -1\naclSubmitApps = '=cmd()'\n[grid.site]\n'@key' = '+1+1'\n");
    let (csv, _) = lab.run("sweep sweep.toml", 0);
    assert!(csv.contains(",'@key,") && csv.contains("\n1,-1,'=cmd(),'+1+1,"), "{csv}");
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_a_remedy_before_any_case_runs() {
    let lab = lab("");
    let after_base = [
        ("sead = 1", 6, "write seed"),
        ("seed = 'x'", 6, "invalid value"),
        ("seed = [1, 2]", 6, "goes under [grid]"),
        ("demo = 1", 6, "write true or false"),
        ("[gird]", 6, "is unknown"),
        ("[grid]\nnode = [1]", 7, "the keys are"),
        ("[grid]\nnodes = [1,", 7, "not TOML"),
        ("[grid]\nnodes = []", 7, "no plain value"),
        ("[grid]\nnodes = [2, 0]", 7, "whole numbers"),
        ("[grid]\nnodes = [2, 2]", 7, "remove one"),
        ("[grid]\nnodes = [2.5]", 7, "or files of nodes"),
        ("[grid]\nload = [1, 0]", 7, "give factors"),
        ("[grid]\nhadoop = ['new']", 7, "give releases"),
        ("[grid]\nseeds = [-1]", 7, "whole numbers"),
        ("[grid]\nseeds = 0", 7, "number of seeds"),
        ("[grid]\nseeds = 100000\nnodes = [1, 2]", 8, "fewer values"),
        ("[grid]\nnode-size = ['big']", 7, "big"),
        ("[grid.queues.aa]\nweight = 1", 7, "write root.a"),
        ("[grid.queues.a]\nwieght = 1", 7, "use one of weight"),
        ("[grid.queues.a]\nweight = [1, 'heavy']", 7, "not a number"),
        ("[grid.queues.a]\nweight = 1\n[grid.queues.'root.a']\nweight = 2", 9, "varied twice"),
        ("[grid.site]\nyarn.scheduler.fair.preemtion = true", 7, "write yarn.scheduler.fair.preemption"),
        ("[grid.site]\nyarn.scheduler.minimum-allocation-mb = [1, 'x']", 7, "digits"),
        ("[grid.site]\nyarn.resource-types = 'gpu'", 7, "cannot vary"),
    ];
    let whole = [("[base]\ndemo = true", 1, "version = 1"), ("\nversion = 2\nnew = 1", 2, "version = 1")];
    let files = after_base.map(|(text, line, remedy)| (format!("{BASE}{text}"), line, remedy)).into_iter();
    for (text, line, remedy) in files.chain(whole.map(|(text, line, remedy)| (text.to_owned(), line, remedy))) {
        lab.write("sweep.toml", &text);
        let (_, said) = lab.run("sweep sweep.toml", 2);
        assert!(said.contains(&format!("error: sweep.toml:{line}: ")) && said.contains(remedy), "{text}: {said}");
        assert!(!lab.0.path().join("sweep.results").exists());
    }
}

#[test]
fn the_notes_of_runs_are_given_once_and_outlast_a_resume() {
    let lab = lab("reload = 'even.xml@100h'\n[grid]\nseeds = 2\n");
    for tally in ["2 run", "0 run"] {
        let (_, said) = lab.run("sweep sweep.toml", 0);
        assert!(said.contains(tally) && said.contains("and 1 more, --reload"), "{said}");
        assert_eq!(said.matches("had no effect").count(), 1, "{said}");
    }
}

#[test]
fn a_queue_made_on_demand_keeps_its_kind_and_the_maximum_from_its_parent() {
    let lab = Lab::new();
    lab.write("even.xml", "<allocations><queue name='p' type='parent'><maxChildResources>4096 mb, 4 vcores</maxChildResources></queue></allocations>");
    for (asked, varied) in [("p.x", "p.x"), ("p.x.y", "p.x")] {
        lab.write("sweep.toml", &format!("{BASE}queues = '{asked}'\n[grid.queues.{varied}]\nweight = [1]\n"));
        let (csv, _) = lab.run("sweep sweep.toml", 0);
        lab.run(&format!("simulate --trace day.tsv --allocations even.xml --nodes 2 --queues {asked} --out alone"), 0);
        // The sweep declares the queue, which then has a steady share even while it is empty.
        let before_shares = |row: &str| row.rsplitn(9, ',').last().map(String::from);
        let rows = csv.lines().filter_map(|row| row.splitn(4, ',').last()).map(before_shares);
        let alone = Vec::from_iter(lab.read("alone/queues.csv").lines().map(before_shares));
        assert_eq!(Vec::from_iter(rows), alone, "{asked}");
    }
}

/// An SLS nodes file with nodes of so many GB.
fn node_file(sizes: &[u32]) -> String {
    let node = |(index, size)| json!({"node": format!("n{index}"), "memory-mb": size * 1_024, "vcores": 16});
    json!({"rack": "r", "nodes": Value::from_iter(sizes.iter().enumerate().map(node))}).to_string()
}

/// The rows of a case, less the columns of the grid, are those of `simulate` with these flags.
#[track_caller]
fn assert_case_is(lab: &Lab, csv: &str, case: &str, flags: &str) {
    lab.run(&format!("simulate {flags} --out alone"), 0);
    let rows = csv.lines().filter_map(|row| Some(row.strip_prefix(case)?.split_once(',')?.1));
    assert_eq!(Vec::from_iter(rows), Vec::from_iter(lab.read("alone/queues.csv").lines().skip(1)), "{case}");
}

#[test]
fn load_and_files_of_nodes_are_axes_and_a_changed_file_runs_again() {
    let lab = lab("[grid]\nnodes = ['mixed.json', 3]\nload = [0.5, 2]\n");
    assert!(lab.run("sweep sweep.toml", 2).1.contains("mixed.json"));
    lab.write("mixed.json", &node_file(&[]));
    assert!(lab.run("sweep sweep.toml", 2).1.contains("mixed.json: the node list is empty"));
    assert!(!lab.0.path().join("sweep.results").exists());

    lab.write("mixed.json", &node_file(&[4, 16]));
    let (csv, _) = lab.run("sweep sweep.toml", 0);
    assert!(csv.starts_with("case,nodes,load,simulated_ms,"));
    assert_case_is(&lab, &csv, "2,mixed.json,2,", "--trace day.tsv --allocations even.xml --nodes mixed.json --load 2");
    assert_case_is(&lab, &csv, "3,3,0.5,", "--trace day.tsv --allocations even.xml --nodes 3 --load 0.5");
    let from_below = lab.command("sweep ../sweep.toml --merge").current_dir(lab.0.path().join("alone")).output();
    assert_eq!(from_below.unwrap().stdout, csv.as_bytes());

    lab.write("mixed.json", &node_file(&[4, 8]));
    assert!(lab.run("sweep sweep.toml", 0).1.contains("2 run, 2 found"));
}

#[test]
fn a_number_scales_the_machines_of_the_base() {
    let lab = Lab::new();
    let base = BASE.replace("nodes = 2", "nodes = 'mixed.json'");
    lab.write("mixed.json", &node_file(&[4, 4, 16, 16]));
    lab.write("sweep.toml", &format!("{base}[grid]\nnodes = [2, 4, 6]\n"));
    let (csv, said) = lab.run("sweep sweep.toml", 0);
    assert!(said.contains("scales the cluster of 4 nodes"), "{said}");
    for (case, sizes) in [("1,2,", &[4, 16][..]), ("2,4,", &[4, 4, 16, 16]), ("3,6,", &[4, 4, 16, 16, 4, 16])] {
        lab.write("scaled.json", &node_file(sizes));
        assert_case_is(&lab, &csv, case, "--trace day.tsv --allocations even.xml --nodes scaled.json");
    }

    lab.write("sweep.toml", &format!("{base}[grid]\nnodes = [2]\nnode-size = ['8192mb,16vcores']\n"));
    let flags = "--trace day.tsv --allocations even.xml --nodes 2 --node-size 8192mb,16vcores";
    assert_case_is(&lab, &lab.run("sweep sweep.toml", 0).0, "1,2,\"8192mb,16vcores\",", flags);
}

#[test]
fn a_case_is_labelled_with_a_node_size_only_if_its_nodes_take_it() {
    let sizes = "node-size = ['8192mb,16vcores']\n";
    let lab = lab(&format!("[grid]\nnodes = ['mixed.json', 'bare.json', 2]\n{sizes}"));
    lab.write("mixed.json", &node_file(&[4, 16]));
    lab.write("bare.json", r#"{"rack": "r", "nodes": [{"node": "a"}, {"node": "b"}]}"#);
    let (csv, said) = lab.run("sweep sweep.toml", 0);
    assert!(said.contains("the nodes of mixed.json have sizes of their own") && !said.contains("bare.json"), "{said}");
    for (case, nodes) in [
        ("1,mixed.json,,", "mixed.json"),
        ("2,bare.json,\"8192mb,16vcores\",", "bare.json --node-size 8192mb,16vcores"),
        ("3,2,\"8192mb,16vcores\",", "2 --node-size 8192mb,16vcores"),
    ] {
        assert_case_is(&lab, &csv, case, &format!("--trace day.tsv --allocations even.xml --nodes {nodes}"));
    }

    lab.write("sweep.toml", &format!("{}[grid]\n{sizes}", BASE.replace("nodes = 2", "nodes = 'mixed.json'")));
    let (csv, said) = lab.run("sweep sweep.toml", 0);
    assert!(said.contains("the nodes of the base have sizes of their own"), "{said}");
    assert_case_is(&lab, &csv, "1,,", "--trace day.tsv --allocations even.xml --nodes mixed.json");
}

#[test]
fn a_number_scales_the_nodes_that_a_workload_brings() {
    let node = |(name, vcores)| NodeSpec::new(name, Resources::new(8_192, vcores));
    let mut workload = Workload::new(vec![Job::new("job", 0)]);
    workload.nodes = [("small", 2), ("large", 32)].map(node).into();
    let mut scenario = Scenario::default();
    scenario.workload.given = Some(workload.into());
    let sweep = Sweep::new(scenario, Grid::default().vary(Knob::Nodes, [4]));
    let trial = sweep.prepare(&mut Diagnostics::default()).unwrap().trial(0).unwrap();
    assert_eq!(trial.workload.nodes, [("small", 2), ("large", 32), ("small-copy1", 2), ("large-copy1", 32)].map(node));
}

#[test]
fn each_release_reads_the_files_in_its_own_way() {
    let lab = lab("[grid]\nhadoop = [2.10, 3.5]\n");
    lab.allocations("even.xml", "<maxContainerAllocation>512 mb, 1 vcores</maxContainerAllocation>");
    let (csv, said) = lab.run("sweep sweep.toml", 0);
    assert!(said.contains("Hadoop 2.10 ignores"), "{said}");
    for (case, release) in [("1,2.10,", "2.10"), ("2,3.5,", "3.5")] {
        assert_case_is(
            &lab,
            &csv,
            case,
            &format!("--trace day.tsv --allocations even.xml --nodes 2 --hadoop {release}"),
        );
    }
}
