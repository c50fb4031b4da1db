//! Reads the TOML file of a sweep. `docs/experiments.md` defines the keys.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::config::names;
use crate::experiment::{Axis, Grid, Knob, MAX_CASES};
use crate::formats::finding::quoted;
use crate::formats::{InputError, Source};

const KEYS: &str = "the keys are version, the flags of simulate under [base], nodes, node-size, load, policy, hadoop \
                    and seeds under [grid], and settings under [grid.site] and [grid.queues.NAME]";

pub(super) struct SweepFile {
    pub(super) source: Source,
    /// Where its paths start from.
    pub(super) folder: PathBuf,
    pub(super) base: Vec<Flag>,
    pub(super) grid: Grid,
}

/// A key of `[base]`.
pub(super) struct Flag {
    pub(super) name: String,
    pub(super) values: Vec<String>,
    pub(super) offset: usize,
}

/// A value that is no table, or an empty table, with all the keys that lead to it.
struct Leaf<'a> {
    path: Vec<&'a str>,
    value: &'a DeValue<'a>,
    offset: usize,
}

impl SweepFile {
    pub(super) fn read(path: &Path) -> Result<Self, InputError> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Self::parse(Source::read(path)?, folder)
    }

    pub(super) fn parse(source: Source, folder: &Path) -> Result<Self, InputError> {
        let document = DeTable::parse(source.text()).map_err(|error| {
            let cause = format_args!("this is not TOML: {}", error.message());
            source.error_at(error.span().map_or(0, |span| span.start), cause, "mend it, and put text in quotes")
        })?;
        let mut leaves = Vec::new();
        flatten(document.get_ref(), &[], &mut leaves);
        leaves.sort_by_key(|leaf| leaf.offset);
        // First, since the keys of another version may well be unknown.
        match leaves.iter().find(|leaf| leaf.path == ["version"]) {
            Some(leaf) if scalar(leaf.value).as_deref() == Some("1") => {}
            Some(leaf) => return Err(leaf.error(&source, "is not one that this program reads", "write version = 1")),
            None => return Err(source.error_at(0, "there is no version", "begin the file with version = 1")),
        }
        let (mut base, mut grid) = (Vec::new(), Grid::default());
        for leaf in &leaves {
            let knob = match leaf.path[..] {
                ["version"] => continue,
                ["base"] | ["grid"] | ["grid", "site"] | ["grid", "queues", ..] if leaf.value.is_table() => continue,
                ["base", name] => {
                    base.push(Flag { name: name.to_owned(), values: leaf.values(&source)?, offset: leaf.offset });
                    continue;
                }
                ["grid", "nodes"] => Knob::Nodes,
                ["grid", "node-size"] => Knob::NodeSize,
                ["grid", "load"] => Knob::Load,
                ["grid", "hadoop"] => Knob::Hadoop,
                ["grid", "policy"] => Knob::Policy,
                ["grid", "seeds"] => Knob::Seed,
                ["grid", "site", ref key @ ..] if !key.is_empty() => Knob::Site(key.join(".").trim().to_owned()),
                ["grid", "queues", ref queue @ .., element] if !queue.is_empty() => {
                    Knob::Queue { queue: names::qualified(&queue.join(".")), element: element.to_owned() }
                }
                _ => return Err(leaf.error(&source, "is unknown", KEYS)),
            };
            if grid.axes.iter().any(|axis| axis.knob == knob) {
                return Err(leaf.error(&source, "is varied twice", "put all its values in one list"));
            }
            grid.axes.push(leaf.axis(knob, &source, folder)?);
            if grid.cases() > MAX_CASES {
                return Err(leaf.error(
                    &source,
                    &format!("takes the grid past {MAX_CASES} cases"),
                    "give fewer values",
                ));
            }
        }
        drop(leaves);
        drop(document);
        Ok(Self { source, folder: folder.into(), base, grid })
    }
}

/// So a name with dots in it means the same with quotes and without.
fn flatten<'a>(table: &'a DeTable<'a>, above: &[&'a str], leaves: &mut Vec<Leaf<'a>>) {
    for (key, value) in table {
        let path = [above, &[key.get_ref().as_ref()]].concat();
        match value.get_ref() {
            DeValue::Table(inner) if !inner.is_empty() => flatten(inner, &path, leaves),
            value => leaves.push(Leaf { path, value, offset: key.span().start }),
        }
    }
}

fn scalar(value: &DeValue<'_>) -> Option<String> {
    match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Integer(whole) => i128::from_str_radix(whole.as_str(), whole.radix()).ok().map(|n| n.to_string()),
        DeValue::Float(real) => Some(real.as_str().to_owned()),
        DeValue::Boolean(flag) => Some(flag.to_string()),
        _ => None,
    }
}

impl Leaf<'_> {
    fn error(&self, source: &Source, fault: &str, remedy: &str) -> InputError {
        source.error_at(self.offset, format_args!("{} {fault}", quoted(&self.path.join("."))), remedy)
    }

    fn values(&self, source: &Source) -> Result<Vec<String>, InputError> {
        let values = match self.value {
            DeValue::Array(list) => list.iter().map(|value| scalar(value.get_ref())).collect(),
            one => scalar(one).map(|value| vec![value]),
        };
        let remedy = "give a number, true, false or text in quotes, or a list of them such as [1, 2]";
        values.filter(|values| !values.is_empty()).ok_or_else(|| self.error(source, "has no plain value", remedy))
    }

    fn axis(&self, knob: Knob, source: &Source, folder: &Path) -> Result<Axis, InputError> {
        let mut values = self.values(source)?;
        if knob == Knob::Seed && !self.value.is_array() {
            let count = values[0].parse().ok().filter(|count| (1..=MAX_CASES).contains(count));
            let remedy = format!("give 1 to {MAX_CASES}, or a list of seeds such as [1, 2]");
            let count = count.ok_or_else(|| self.error(source, "is not a number of seeds", &remedy))?;
            values = (0..count).map(|seed| seed.to_string()).collect();
        }
        let mut seen = BTreeSet::new();
        if let Some(again) = values.iter().find(|&value| !seen.insert(value)) {
            return Err(self.error(source, &format!("has {} twice", quoted(again)), "remove one"));
        }
        let InputError { file, line, .. } = source.error_at(self.offset, "", "");
        Ok(Axis { knob, values, origin: Some((file, line.unwrap_or(1))), folder: folder.into() })
    }
}
