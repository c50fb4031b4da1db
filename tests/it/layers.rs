//! A module imports only from the layers above it, and the core's files import each other in no circle.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 16] = [
    "model",
    "config",
    "demand",
    "policy",
    "queue",
    "scheduler",
    "explain",
    "reference",
    "verify",
    "workload",
    "sim",
    "formats",
    "scenario",
    "experiment",
    "report",
    "cli",
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => {
            path.extension().filter(|&extension| extension == "rs").map(|_| path.to_owned()).into_iter().collect()
        }
    }
}

#[test]
fn no_import_goes_against_the_layers() {
    for (depth, layer) in LAYERS.iter().enumerate() {
        let files = sources(&Path::new("src").join(layer));
        assert!(!files.is_empty(), "there is no module {layer}");
        for file in files {
            let text = fs::read_to_string(&file).unwrap();
            // A `pub use` keeps a released path alive, and is no dependency.
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//") && !line.starts_with("pub use"));
            for path in code.flat_map(|line| line.split("crate::").skip(1)) {
                let module = path.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
                assert!(LAYERS[..=depth].contains(&module), "{} imports crate::{path}", file.display());
            }
        }
    }
}

/// `src/a/b/mod.rs` and `src/a/b.rs` are both `["a", "b"]`.
fn module_of(file: &Path) -> Vec<String> {
    let stem = file.with_extension("");
    stem.iter().skip(1).map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect()
}

/// The full paths that a file's private `use` lines name.
fn imports(file: &Path) -> Vec<Vec<String>> {
    let text = fs::read_to_string(file).unwrap();
    let mut paths = Vec::new();
    for tree in text.split("\nuse ").skip(1).map(|rest| rest.split(';').next().unwrap()) {
        let (prefix, list) = tree.split_once('{').unwrap_or(("", tree));
        for item in list.trim_end_matches('}').split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let mut path = module_of(file);
            for part in format!("{prefix}{item}").split("::") {
                match part {
                    "crate" => path.clear(),
                    "super" => path.truncate(path.len() - 1),
                    "self" => {}
                    _ => path.push(part.to_owned()),
                }
            }
            paths.push(path);
        }
    }
    paths
}

#[test]
fn the_files_of_the_scheduler_and_its_explanations_form_no_circle() {
    let files = ["src/scheduler", "src/explain"].into_iter().flat_map(|layer| sources(Path::new(layer)));
    let mut left: BTreeMap<_, _> = files.map(|file| (module_of(&file), imports(&file))).collect();
    let modules: Vec<Vec<String>> = left.keys().cloned().collect();
    let owner = |path: &Vec<String>| modules.iter().rfind(|module| path.starts_with(module)).cloned();
    for (module, imported) in &mut left {
        *imported = imported.iter().filter_map(owner).filter(|owner| owner != module).collect();
    }
    assert!(left.values().map(Vec::len).sum::<usize>() > 100, "the imports were not understood");
    // Take away the files that import nothing that is left. Only a circle, and what rests on it, can remain.
    while let Some(done) = left.keys().find(|module| left[*module].iter().all(|other| !left.contains_key(other))) {
        left.remove(&done.clone());
    }
    assert!(left.is_empty(), "there is a circle among {:?}", left.keys());
}
