//! What each release offered must still be there. `docs/compatibility.md` says how to add a release.

mod flags;
mod lab;
mod outputs;
mod stored;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use lab::Lab;

const FIXTURES: &str = "fixtures/release";

/// Statements about a program, such as `simulate --seed takes a value`. A later version may add to them.
type Facts = BTreeSet<String>;

/// The path of `name` in the folder of each release.
///
/// If `YARN_FAIR_RELEASE` names a released program, `record` first writes the file with it.
fn released(name: &str, record: impl FnOnce(&Lab, &Path)) -> Vec<PathBuf> {
    if let Some(program) = env::var_os("YARN_FAIR_RELEASE") {
        let lab = Lab::with_program(fs::canonicalize(program).unwrap());
        let folder = Path::new(FIXTURES).join(lab.output("--version").split_whitespace().last().unwrap());
        fs::create_dir_all(&folder).unwrap();
        record(&lab, &folder.join(name));
    }
    let folders = entries(Path::new(FIXTURES)).into_iter().filter(|folder| !folder.ends_with("inputs"));
    let paths: Vec<PathBuf> = folders.map(|folder| folder.join(name)).collect();
    assert!(!paths.is_empty(), "there is no release in {FIXTURES}");
    paths
}

/// Requires of this version every fact that `observe` found in a release.
fn hold(name: &str, observe: impl Fn(&Lab) -> Facts) {
    let record = |lab: &Lab, path: &Path| write_lines(path, observe(lab));
    let paths = released(name, record);
    let facts = observe(&Lab::new());
    for path in paths {
        let text = read(&path);
        let lost: Vec<&str> = text.lines().filter(|fact| !still_holds(fact, &facts)).collect();
        assert!(lost.is_empty(), "this version lacks what {} has:\n{}", path.display(), lost.join("\n"));
    }
}

/// A JSON key that was only seen as null is listed without a type, and may have any.
fn still_holds(fact: &str, facts: &Facts) -> bool {
    let typed = format!("{fact}: ");
    facts.contains(fact) || facts.iter().any(|other| other.starts_with(&typed))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn read(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()));
    assert!(!text.is_empty(), "{} is empty", path.display());
    text
}

fn write_lines(path: &Path, lines: impl IntoIterator<Item = String>) {
    fs::write(path, lines.into_iter().map(|line| line + "\n").collect::<String>()).unwrap();
}
