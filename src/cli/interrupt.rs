//! Ctrl-C and `kill`.

use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::report::output::between_commits;

/// From now on a signal still ends the process, but not halfway through replacing a set of files.
pub(super) fn wait_for_output() -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    let watch = move || signals.forever().try_for_each(|signal| between_commits(|| emulate_default_handler(signal)));
    thread::Builder::new().spawn(watch).map(drop)
}
