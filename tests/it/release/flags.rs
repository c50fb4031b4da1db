//! The commands and flags, as `-h` lists them.

use super::{Facts, hold};

#[test]
fn every_released_command_and_flag_is_still_offered() {
    hold("flags.txt", |lab| {
        let overview = lab.output("-h");
        let mut facts = flags("yarn-fair", &overview);
        let listed = overview.lines().skip_while(|&line| line != "Commands:").skip(1);
        for command in listed.map_while(|line| line.split_whitespace().next()).filter(|&name| name != "help") {
            facts.extend(flags(command, &lab.output(&format!("{command} -h"))));
        }
        facts
    });
}

/// From lines such as `  -e, --engine <ENGINE>  Which engine [default: indexed] [possible values: indexed, naive]`.
fn flags(command: &str, help: &str) -> Facts {
    let mut facts = Facts::new();
    for line in help.lines().map(str::trim_start) {
        let (syntax, description) = line.split_once("  ").unwrap_or((line, ""));
        let words: Vec<&str> = syntax.split([',', ' ']).filter(|word| !word.is_empty()).collect();
        let subject = match words.iter().position(|word| word.starts_with("--")) {
            Some(place) if syntax.starts_with('-') => {
                let subject = format!("{command} {}", words[place]);
                let takes = match words.get(place + 1) {
                    None => "no value",
                    Some(value) if value.starts_with('[') => "any number of values",
                    Some(_) => "a value",
                };
                facts.insert(format!("{subject} takes {takes}"));
                facts.extend(words[..place].iter().map(|short| format!("{subject} is also {short}")));
                subject
            }
            _ => command.to_owned(),
        };
        let noted = |label| Some(description.split_once(label)?.1.split_once(']')?.0);
        // A default of several words is a description, which may be reworded.
        let default = noted("[default: ").filter(|value| !value.contains(' '));
        facts.extend(default.map(|value| format!("{subject} defaults to {value}")));
        let values = noted("[possible values: ").into_iter().flat_map(|values| values.split(", "));
        facts.extend(values.map(|value| format!("{subject} accepts {value}")));
    }
    facts
}
