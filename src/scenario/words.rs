//! Times within sentences, for notes and the reports.

use crate::model::Millis;

/// A time in at most two units, rounded down, such as `850ms`, `4.2s`, `3m 05s` or `26h 10m`.
pub(crate) fn duration(millis: Millis) -> String {
    let seconds = millis / 1_000;
    match millis {
        0 => "0s".to_owned(),
        1..1_000 => format!("{millis}ms"),
        1_000..60_000 => format!("{seconds}.{}s", millis % 1_000 / 100),
        60_000..3_600_000 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h {:02}m", seconds / 3_600, seconds / 60 % 60),
    }
}
