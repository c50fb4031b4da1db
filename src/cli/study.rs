//! A command that another program runs, and whose results it keeps.

use std::ffi::OsString;
use std::sync::Arc;

use clap::{Args, FromArgMatches, Subcommand};

use super::context::Context;
use super::simulation_args::SimulationArgs;
use super::{Documents, Host, StudyCommand, options};
use crate::formats::{InputError, Source};
use crate::scenario::{ScenarioError, Trials};

/// One of the commands `simulate`, `check`, `explain`, `compare`, `sweep` and `tune`, with its options.
///
/// ```
/// use yarn_fair::cli::{Document, Host, Study};
/// use yarn_fair::formats::{Diagnostic, Source};
///
/// struct Log;
///
/// impl Host for Log {
///     fn tell(&self, diagnostic: &Diagnostic) {
///         eprintln!("{}: {diagnostic}", diagnostic.severity);
///     }
/// }
///
/// let study = Study::new("simulate").option("trace", ["day"]).option("nodes", ["2"]);
/// let found = study.text(Source::new("day", "job,count\nnightly,40\n")).run(&Log)?;
/// assert!(found.has_passed() && found.get(Document::Jobs, &Log)?.contains("nightly,root.default"));
/// # Ok::<(), yarn_fair::scenario::ScenarioError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Study {
    command: String,
    options: Vec<(String, Vec<OsString>)>,
    texts: Vec<Arc<Source>>,
}

impl Study {
    /// With no option yet.
    pub fn new(command: impl Into<String>) -> Self {
        Self { command: command.into(), options: Vec::new(), texts: Vec::new() }
    }

    /// Gives a flag, by its name without the leading dashes, or the argument `file` or `files`.
    /// A switch takes `true` or `false`.
    #[must_use]
    pub fn option(mut self, name: impl Into<String>, values: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.options.push((name.into(), values.into_iter().map(Into::into).collect()));
        self
    }

    /// Gives a trace or a sweep file that is in memory, and that an option names by its name. Such a sweep keeps
    /// its cases only if it has `out`, and its paths start from the working directory.
    #[must_use]
    pub fn text(mut self, text: Source) -> Self {
        self.texts.push(text.into());
        self
    }

    /// Does all that the command does, `out` included, but prints nothing.
    ///
    /// # Errors
    /// Those for which the command exits with 2, or that the host stopped it.
    pub fn run(&self, host: &dyn Host) -> Result<Documents, ScenarioError> {
        let program = StudyCommand::augment_subcommands(clap::Command::new("yarn-fair"));
        let command = program.find_subcommand(&self.command);
        let unknown =
            || ScenarioError::usage(format!("there is no study {:?}", self.command), "see `yarn-fair --help`");
        let words = self.words(command.ok_or_else(unknown)?)?;
        let command: StudyCommand = self.parse(program, [vec![self.command.clone().into()], words].concat())?;
        command.run(self.context(host)).map(|(documents, _)| documents)
    }

    /// Reads the scenario that the options describe, and runs nothing. They must be those of any run.
    ///
    /// # Errors
    /// The first option or input that cannot be used.
    pub fn read(&self, host: &dyn Host) -> Result<Trials, ScenarioError> {
        let (command, context) = (SimulationArgs::augment_args(clap::Command::new("yarn-fair")), self.context(host));
        let words = self.words(&command)?;
        let scenario = self.parse::<SimulationArgs>(command, words)?.scenario(context)?;
        context.diagnosing(|diagnostics| scenario.read(diagnostics))
    }

    fn context<'a>(&'a self, host: &'a dyn Host) -> Context<'a> {
        Context { host, texts: &self.texts, keeps_all: true }
    }

    fn words(&self, command: &clap::Command) -> Result<Vec<OsString>, InputError> {
        // After `--`, an argument may begin with a dash.
        let (mut flags, mut arguments) = (Vec::new(), vec!["--".into()]);
        for (name, values) in &self.options {
            let refuse = |(fault, remedy)| InputError::new(name, format_args!("this option {fault}"), remedy);
            let flag = options::find(command, name).map_err(refuse)?;
            let words = options::words(flag, values, "give one").map_err(refuse)?;
            if flag.is_positional() { &mut arguments } else { &mut flags }.extend(words);
        }
        Ok([flags, arguments].concat())
    }

    fn parse<T: FromArgMatches>(&self, command: clap::Command, words: Vec<OsString>) -> Result<T, InputError> {
        let matches = command.no_binary_name(true).try_get_matches_from(words);
        matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
            let (name, cause) = options::complaint(&error);
            let is_given = self.options.iter().any(|(given, _)| *given == name);
            let remedy = format!("see `yarn-fair {} --help`", self.command);
            InputError::new(if is_given { &name } else { &self.command }, cause, remedy)
        })
    }
}
