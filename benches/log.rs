//! Streams generated logs of 1 GB and 10 GB through `yarn-fair simulate`, for its time and its peak memory.
//!
//! It needs GNU time. `cargo bench --bench log -- 0.1` begins at another size, in GB.

use std::error::Error;
use std::fmt::Write as _;
use std::io::Write;
use std::process::{Command, Stdio};

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use yarn_fair::formats::Source;

/// Gives the text of the piece of a log that has this number.
type Piece = Box<dyn Fn(u64) -> String>;

fn stamp(time: DateTime, later: u64) -> String {
    (time + SignedDuration::from_millis(later as i64)).strftime("%Y-%m-%d %H:%M:%S,%3f").to_string()
}

/// A live run over and over, every ten minutes, with other ids: many small applications.
fn live() -> Result<Piece, Box<dyn Error>> {
    let source = Source::read(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/live/base/rm.log.gz"))?;
    let cluster = source.text().split("application_").nth(1).and_then(|id| id.split('_').next());
    let cluster = cluster.ok_or("it has no application")?.to_owned();
    let lines = source.text().lines().filter_map(|line| Some((line.get(..23)?.parse().ok()?, line[23..].to_owned())));
    let lines: Vec<(DateTime, String)> =
        lines.filter(|(_, rest): &(_, String)| !rest.contains("Removed node")).collect();
    Ok(Box::new(move |number| {
        let later = number * 600_000;
        let moved = |field: &str| match field.split_once("Time=").map(|(key, time)| (key, time.parse::<u64>())) {
            Some((key, Ok(time))) => format!("{key}Time={}", time + later),
            _ => field.to_owned(),
        };
        let mut piece = String::new();
        for (time, rest) in lines.iter().filter(|(_, rest)| number == 0 || rest.contains(&cluster)) {
            let is_summary = rest.contains("ApplicationSummary");
            let summary = is_summary.then(|| rest.split(',').map(moved).collect::<Vec<_>>().join(","));
            piece.extend([&stamp(*time, later), summary.as_ref().unwrap_or(rest), "\n"]);
        }
        piece.replace(&format!("{cluster}_00"), &format!("{cluster}_{:02}", number))
    }))
}

/// Jobs of 500 maps, with only the six lines of each container: as many containers as a log can hold.
fn dense(number: u64) -> String {
    const LOGGER: &str = "INFO org.apache.hadoop.yarn.server.resourcemanager";
    let at = |millis: u64| stamp(date(2030, 1, 1).into(), number * 5_000 + millis);
    let (app, queue) = (format!("1900000000000_{:04}", number + 1), format!("root.team{}", number % 20));
    let mut piece = format!(
        "{} {LOGGER}.scheduler.fair.FairScheduler: Accepted application application_{app} from user: ann, in queue: \
         {queue}, currently num of applications: 20\n",
        at(0)
    );
    let mut random = fastrand::Rng::with_seed(number);
    for container in 1..=501 {
        let held = if container == 1 { [500, 95_000] } else { [4_000 + container * 20, random.u64(30_000..90_000)] };
        let (id, [granted, ended]) = (format!("container_{app}_01_{container:06}"), held.map(at));
        for (time, change) in [
            (&granted, "NEW to ALLOCATED"),
            (&granted, "ALLOCATED to ACQUIRED"),
            (&granted, "ACQUIRED to RUNNING"),
            (&ended, "RUNNING to COMPLETED"),
        ] {
            _ = writeln!(
                piece,
                "{time} {LOGGER}.rmcontainer.RMContainerImpl: {id} Container Transitioned from {change}"
            );
        }
        for (time, operation) in [(&granted, "Allocated"), (&ended, "Released")] {
            _ = writeln!(
                piece,
                "{time} {LOGGER}.RMAuditLogger: USER=ann\tOPERATION=AM {operation} Container\tTARGET=SchedulerApp\t\
                 RESULT=SUCCESS\tAPPID=application_{app}\tCONTAINERID={id}\tRESOURCE=<memory:2048, vCores:1>\tQUEUENAME={queue}"
            );
        }
    }
    piece
        + &format!(
            "{} {LOGGER}.rmapp.RMAppImpl: application_{app} State change from RUNNING to FINAL_SAVING\n",
            at(94_000)
        )
}

/// The program's CPU seconds, its peak MB, and its summary.
fn measure(piece: &Piece, bytes: f64, flags: &[&str]) -> Result<(f64, f64, serde_json::Value), Box<dyn Error>> {
    let figures = tempfile::NamedTempFile::new()?;
    let mut command = Command::new("/usr/bin/time");
    command.args(["-f", "%U %S %M", "-o"]).arg(figures.path()).arg(env!("CARGO_BIN_EXE_yarn-fair"));
    command.args(["simulate", "--json", "--trace", "-"]).args(flags);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (mut input, mut written) = (child.stdin.take().ok_or("no standard input")?, 0);
    for text in (0..).map(piece) {
        written += text.len();
        if input.write_all(text.as_bytes()).is_err() || written as f64 >= bytes {
            break;
        }
    }
    drop(input);
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let figures = std::fs::read_to_string(figures.path())?;
    let figures: Vec<f64> = figures.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    Ok((figures[0] + figures[1], figures[2] / 1_024.0, serde_json::from_slice(&output.stdout)?))
}

fn main() -> Result<(), Box<dyn Error>> {
    let small = std::env::args().find_map(|argument| argument.parse::<f64>().ok()).unwrap_or(1.0);
    println!(
        "| Log | GB | Applications | Containers | Read | Peak | Read and simulated | Peak |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    );
    for (name, piece, nodes) in [("live", live()?, "5"), ("dense", Box::new(dense) as Piece, "2000")] {
        for size in [small, small * 10.0] {
            // A window is cut once the whole log has been turned into jobs.
            let (read, read_peak, _) = measure(&piece, size * 1e9, &["--nodes", nodes, "--to", "1s"])?;
            let (all, peak, summary) = measure(&piece, size * 1e9, &["--nodes", nodes])?;
            let (jobs, containers) = (&summary["jobs"]["finished"], &summary["containers"]);
            println!(
                "| {name} | {size} | {jobs} | {containers} | {read:.1} s | {read_peak:.0} MB | {all:.1} s | {peak:.0} MB |"
            );
        }
    }
    Ok(())
}
