//! `yarn-fair completions`: a script that lets a shell complete commands and flags.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Arguments;
use super::outcome::{Answer, print};
use crate::scenario::ScenarioError;

#[derive(Args)]
#[command(after_help = "Example, for ~/.bashrc:  source <(yarn-fair completions bash)")]
pub(super) struct CompletionsArgs {
    /// The shell that will read it
    shell: Shell,
}

pub(super) fn run(arguments: &CompletionsArgs) -> Result<Answer, ScenarioError> {
    // The generator panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Arguments::command(), "yarn-fair", &mut script);
    print(|out| out.write_all(&script))?;
    Ok(Answer::Yes)
}
