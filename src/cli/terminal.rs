//! The host of the program's own studies.

use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};

use super::outcome::say;
use super::{Host, Progress};
use crate::formats::Diagnostic;
use crate::report::units::duration;

/// Its bar shows only if standard error is a terminal.
#[derive(Default)]
pub(super) struct Terminal(Mutex<Option<ProgressBar>>);

impl Host for Terminal {
    fn tell(&self, diagnostic: &Diagnostic) {
        say(diagnostic.severity, diagnostic);
    }

    fn show(&self, progress: Option<Progress>) {
        let Ok(mut shown) = self.0.lock() else { return };
        let Some(progress) = progress else {
            return shown.take().into_iter().for_each(|bar| bar.finish_and_clear());
        };
        let bar = shown.get_or_insert_with(|| bar_for(progress));
        bar.set_position(progress.done);
        bar.set_message(progress.simulated.map(duration).unwrap_or_default());
    }
}

fn bar_for(progress: Progress) -> ProgressBar {
    let style = ProgressStyle::with_template(match progress.simulated {
        Some(_) => "{wide_bar} {human_pos}/{human_len} jobs, {msg} simulated",
        None => "{wide_bar} {human_pos}/{human_len} runs, {eta} to go",
    });
    ProgressBar::new(progress.total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
