//! What `--out` does to a folder.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

const FILES: [&str; 5] = ["jobs.csv", "queues.csv", "report.html", "summary.json", "users.csv"];

/// Starts a run of one job in the named queue, and returns when its results are about to be written.
fn start(folder: &Path, queue: &str) -> Child {
    let trace = format!("{queue}.csv");
    fs::write(folder.join(&trace), format!("job,submit_s,queue,user,duration_s,remark\nj,0,{queue},{queue},1,x\n"))
        .unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
    command.current_dir(folder).args(["simulate", "--nodes", "1", "--out", "out", "--trace", &trace]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    // The note on the ignored column follows the simulation.
    assert!(BufReader::new(child.stderr.take().unwrap()).lines().any(|line| line.unwrap().contains("remark")));
    child
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn is_whole_set_of(out: &Path, queue: &str) -> bool {
    names(out) == FILES && FILES.iter().all(|name| fs::read_to_string(out.join(name)).unwrap().contains(queue))
}

#[test]
fn runs_into_one_folder_take_turns_and_an_interrupted_one_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    assert!(start(folder.path(), "earlier").wait().unwrap().success());
    let turn = File::open(&out).unwrap();
    turn.lock().unwrap();
    let [mut interrupted, mut one, mut other] = ["halted", "alpha", "omega"].map(|queue| start(folder.path(), queue));
    sleep(Duration::from_millis(300));
    let kill = format!("kill -INT {}", interrupted.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert_eq!(interrupted.wait().unwrap().signal(), Some(2));
    assert!(is_whole_set_of(&out, "earlier"));
    turn.unlock().unwrap();
    assert!(one.wait().unwrap().success() && other.wait().unwrap().success());
    assert!(is_whole_set_of(&out, "alpha") || is_whole_set_of(&out, "omega"));
}

#[test]
fn modes_and_symbolic_links_are_kept() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("out")).unwrap();
    for private in ["out/jobs.csv", "linked.csv"] {
        File::create(at(private)).unwrap().set_permissions(Permissions::from_mode(0o600)).unwrap();
    }
    let links = [("out/queues.csv", "../linked.csv"), ("out/summary.json", "../new.json")];
    links.iter().for_each(|(link, target)| symlink(target, at(link)).unwrap());
    assert!(start(folder.path(), "alpha").wait().unwrap().success());

    assert!(is_whole_set_of(&at("out"), "alpha"));
    assert!(links.iter().all(|(link, target)| fs::read_link(at(link)).unwrap() == Path::new(target)));
    let mode = |name: &str| fs::metadata(at(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("out/jobs.csv"), mode("linked.csv"), mode("new.json")], [0o600, 0o600, mode("alpha.csv")]);
}

#[test]
fn a_file_that_only_an_earlier_run_wrote_is_pointed_out() {
    let folder = tempfile::tempdir().unwrap();
    let warns = |flags: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_yarn-fair"));
        command.current_dir(&folder).args(["simulate", "--demo", "--to", "1m", "--budget", "0", "--out", "out"]);
        String::from_utf8(command.args(flags).output().unwrap().stderr).unwrap().contains("is from an earlier run")
    };
    assert_eq!([warns(&[]), warns(&["--jobruntime"]), warns(&[])], [false, false, true]);
}
