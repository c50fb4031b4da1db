//! `--from` and `--to`.

use super::words::duration;
use crate::explain::words::counted;
use crate::formats::{Clock, InputError, TraceTime};
use crate::model::Millis;
use crate::workload::Workload;

const HALF_DAY: i64 = 12 * 3_600_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    from: Option<TraceTime>,
    to: Option<TraceTime>,
}

impl Window {
    pub(super) fn parse(from: Option<&str>, to: Option<&str>) -> Result<Self, InputError> {
        let parse = |flag, text: &str| {
            let remedy = "write a time after the start, such as 90m, or a clock time such as 14:30 or 2026-03-01T14:30";
            text.parse().map_err(|()| InputError::new(flag, format_args!("{text:?} is not a time"), remedy))
        };
        let from = from.map(|text| parse("--from", text)).transpose()?;
        Ok(Self { from, to: to.map(|text| parse("--to", text)).transpose()? })
    }

    pub(super) fn cut(self, workload: &mut Workload, clock: Option<Clock>) -> Result<(), InputError> {
        if self.from.is_none() && self.to.is_none() {
            return Ok(());
        }
        let submissions = || workload.jobs.iter().map(|job| job.submit);
        let (first, last) = (submissions().min().unwrap_or(0), submissions().max().unwrap_or(0));
        let show = |time: Millis| clock.map_or_else(|| duration(time), |clock| clock.show(time));
        let remedy = format!("the submissions run from {} to {}", show(first), show(last));
        let resolve = |flag, time: TraceTime, day_start| {
            let remedy = "give a time after the start, such as 90m";
            let time = time
                .resolve(clock, day_start)
                .ok_or_else(|| InputError::new(flag, "the workload has no dates", remedy))?;
            Ok::<_, InputError>(time.max(0).unsigned_abs())
        };
        // A time of day is the one nearest to a short trace, and the first in a long one.
        let day_start = (last as i64 / 2 - HALF_DAY).min(0);
        let from = self.from.map_or(Ok(0), |from| resolve("--from", from, day_start))?;
        let to = self.to.map(|to| resolve("--to", to, if from > 0 { from as i64 } else { day_start })).transpose()?;
        if to.is_some_and(|to| to <= from) {
            return Err(InputError::new("--to", format_args!("it is not after the start, {}", show(from)), remedy));
        }
        workload.cut(from, to);
        if workload.jobs.is_empty() {
            return Err(InputError::new(
                if from > 0 { "--from" } else { "--to" },
                "no job runs in this window",
                remedy,
            ));
        }
        if from > 0 {
            workload.notes.retain(|note| !note.starts_with("time 0 is"));
            workload.notes.push(format!(
                "time 0 is {}{}",
                show(from),
                if clock.is_some() { "" } else { " into the workload" }
            ));
        }
        let running = || workload.jobs.iter().filter(|job| job.is_running_at_start());
        if from > 0 && running().next().is_some() {
            let has_guess = running().any(|job| job.observed().is_none());
            let guess = if has_guess { ", which is reckoned as if they had never waited" } else { "" };
            let note =
                format!("running at time 0, with the work then left{guess}: {}", counted(running().count(), "job"));
            workload.notes.push(note);
        }
        Ok(())
    }
}
