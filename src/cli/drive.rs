//! `yarn-fair drive`.

use std::io::{self, BufRead, Read, Write};

use super::outcome::{Answer, print, say};
use super::values;
use crate::formats::recording::Driver;
use crate::reference::Engine;
use crate::scenario::ScenarioError;

/// The longest line that is read. An allocation file travels in one.
const MAX_LINE_BYTES: u64 = 64 << 20;

/// Run the scheduler for another program: one JSON operation in, one answer out, a line each
#[derive(clap::Args)]
pub(super) struct DriveArgs {
    /// Which engine decides; the decisions are the same
    #[arg(long, value_parser = values::engine(), default_value = "indexed")]
    engine: Engine,
}

pub(super) fn run(args: &DriveArgs) -> Result<Answer, ScenarioError> {
    print(|output| serve(Driver::new(args.engine), output))?;
    Ok(Answer::Yes)
}

fn serve(mut driver: Driver, output: &mut dyn Write) -> io::Result<()> {
    let (mut input, mut bytes) = (io::stdin().lock(), Vec::new());
    while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? > 0 {
        if bytes.len() as u64 == MAX_LINE_BYTES && !bytes.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            writeln!(output, r#"{{"error":"the line is longer than 64 MiB"}}"#)?;
        } else {
            match str::from_utf8(&bytes).map(|line| line.trim_start_matches('\u{feff}').trim()) {
                Ok("") => {}
                Ok(line) => {
                    let answer = driver.answer(line);
                    driver.refusal().into_iter().for_each(|reason| say("rejected", reason));
                    writeln!(output, "{answer}")?;
                }
                Err(_) => writeln!(output, r#"{{"error":"the line is not UTF-8"}}"#)?,
            }
        }
        output.flush()?;
        bytes.clear();
    }
    Ok(())
}
