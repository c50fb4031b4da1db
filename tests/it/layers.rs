//! A module imports only from the layers above it.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 14] = [
    "model",
    "config",
    "policy",
    "demand",
    "queue",
    "scheduler",
    "reference",
    "verify",
    "workload",
    "sim",
    "formats",
    "report",
    "experiment",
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
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            for path in code.flat_map(|line| line.split("crate::").skip(1)) {
                let module = path.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
                assert!(LAYERS[..=depth].contains(&module), "{} imports crate::{path}", file.display());
            }
        }
    }
}
