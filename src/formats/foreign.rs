//! Files that are easily given by mistake: what each is, and how to get the right one.

use super::number::excerpt;
use super::{InputError, Source};

const FETCH_APPS: &str = "save the applications with \
    curl -L -H 'Accept: application/json' -o apps.json http://RESOURCEMANAGER:8088/ws/v1/cluster/apps";
const FETCH_NODES: &str = "save the nodes with \
    curl -L -H 'Accept: application/json' -o nodes.json http://RESOURCEMANAGER:8088/ws/v1/cluster/nodes";

/// How a line near the top starts, what that shows the file to be, and the remedy.
const OPENINGS: [(&str, &str, &str); 10] = [
    ("Total number of applications (", "the output of `yarn application -list`, which has no times", FETCH_APPS),
    ("Application-Id\t    Application-Name", "the output of `yarn application -list`, which has no times", FETCH_APPS),
    ("JobId\t             JobName", "the output of `mapred job -list`, which has no ends", FETCH_APPS),
    ("JobId\t     State", "the output of `mapred job -list`, which has no ends", FETCH_APPS),
    ("Application Report :", "the output of `yarn application -status`", FETCH_APPS),
    ("Node-Id\t     Node-State", "the output of `yarn node -list`", FETCH_NODES),
    ("Node Report :", "the output of `yarn node -status`", FETCH_NODES),
    (
        "This is standby RM",
        "the answer of a standby ResourceManager",
        "fetch it again with curl -L, which follows the redirect to the active one",
    ),
    ("This XML file does not appear to have", "a reply as a browser shows it", "save it with curl -L instead"),
    ("HTTP/1.1 ", "a reply with its HTTP headers", "fetch it again with curl -L, and without -i"),
];
/// The `yarn` command may log some lines before its output.
const MAX_OPENING_LINES: usize = 10;

/// Refuses what the `yarn` command prints, and what a server says in place of a reply.
pub(super) fn refuse(source: &Source) -> Result<(), InputError> {
    for (line, number) in source.text().lines().take(MAX_OPENING_LINES).zip(1..) {
        if let Some((_, what, remedy)) = OPENINGS.iter().find(|(start, ..)| line.trim_start().starts_with(start)) {
            return Err(InputError::new(source.name(), format_args!("this is {what}"), *remedy).at_line(number));
        }
    }
    Ok(())
}

/// The error for a text in no format that is wanted here.
pub(super) fn unrecognised(source: &Source, wanted: &str, remedy: &str) -> InputError {
    if let Err(named) = refuse(source) {
        return named;
    }
    let Some(start) = source.text().trim_start().split(['\r', '\n']).next().filter(|line| !line.is_empty()) else {
        return InputError::new(source.name(), "it is empty", remedy);
    };
    if !start.starts_with('<') {
        let cause = format_args!("it starts with {:?}, and is not {wanted}", excerpt(start));
        return InputError::new(source.name(), cause, remedy);
    }
    let (what, remedy) = if source.text().contains("</allocations>") {
        ("an allocation file", "give it as --allocations")
    } else if source.text().contains("</configuration>") {
        ("a site file", "give it as --site")
    } else {
        ("XML or HTML", "if it came from the ResourceManager, fetch it again with curl -L, from under /ws/v1/cluster")
    };
    InputError::new(source.name(), format_args!("this is {what}, not {wanted}"), remedy)
}
