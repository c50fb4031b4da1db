//! A comparison in its three forms. `docs/experiments.md` defines the terms.

mod gate;
pub(crate) mod html;
pub(crate) mod json;
mod ranking;
pub(crate) mod table;

use std::collections::BTreeMap;

use super::text::printable;
use super::units::{count, counted, duration, percent};
use crate::experiment::{Candidate, Change, Comparison, Figure, Kind, MovedJobs, QueueChange, Sample, Verdict};

impl Kind {
    fn show(self, amount: f64) -> String {
        match self {
            Self::Time => duration(amount.round() as u64),
            Self::Use => percent(amount),
            Self::Waste => format!("{:.2} GB·h", amount / 1_024.0 / 3_600.0),
            Self::Jobs | Self::Failures | Self::Late if amount.fract() == 0.0 => count(amount),
            Self::Jobs | Self::Failures | Self::Late => format!("{amount:.2}"),
        }
    }
}

impl Comparison {
    /// The columns that any candidate has.
    fn columns(&self) -> BTreeMap<usize, &Figure> {
        self.candidates.iter().flat_map(Candidate::columns).collect()
    }

    /// How to read the figures.
    fn method(&self) -> String {
        match self.seeds.len() {
            1 => "One seed cannot tell a change from chance: give --seeds 5 to see the noise.".to_owned(),
            seeds => format!(
                "Figures are means over {}. A change is a gain or a loss only beyond its noise (95% confidence).",
                counted(seeds, "seed")
            ),
        }
    }
}

impl Candidate {
    /// The figures worth a column, each with its place: those that are not zero throughout.
    fn columns(&self) -> Vec<(usize, &Figure)> {
        let changes = |column: usize| self.groups().map(move |(_, group)| &group.changes[column]);
        let has_news = |&(column, figure): &(usize, &Figure)| match figure.kind {
            Kind::Jobs => changes(column).any(|change| change.verdict != Verdict::Same),
            _ => changes(column).flat_map(|change| [change.before, change.after]).flatten().any(|side| side.max > 0.0),
        };
        self.queues[0].changes.iter().map(|change| &change.figure).enumerate().filter(has_news).collect()
    }

    /// Each queue, then the jobs of each move, with a label.
    fn groups(&self) -> impl Iterator<Item = (String, &QueueChange)> {
        let label = |jobs: &MovedJobs| format!("{} → {}", jobs.from, jobs.destination());
        let moves = self.moves.iter().map(move |moved| (label(&moved.jobs), &moved.outcome));
        self.queues.iter().map(|queue| (queue.name.clone(), queue)).chain(moves)
    }
}

impl QueueChange {
    fn has(&self, verdict: Verdict) -> bool {
        self.changes.iter().any(|change| change.verdict == verdict)
    }
}

impl Change {
    fn side_text(&self, side: Option<Sample>) -> String {
        side.map_or("-".to_owned(), |side| self.figure.kind.show(side.mean))
    }

    /// Times and waste change by a part of the baseline, use by percentage points, and all else by an amount.
    fn size_text(&self, size: f64) -> String {
        match (self.figure.kind, self.before) {
            (Kind::Time | Kind::Waste, Some(before)) if before.mean > 0.0 => {
                format!("{:.1}%", 100.0 * size / before.mean)
            }
            (Kind::Use, _) => format!("{:.2}pt", size * 100.0),
            (kind, _) => kind.show(size),
        }
    }

    /// `None` for a size that rounds to nothing, which would show as `-0.0%`.
    fn visible_size(&self, size: f64) -> Option<String> {
        Some(self.size_text(size)).filter(|text| *text != self.size_text(0.0))
    }

    fn difference_text(&self) -> String {
        match self.difference {
            None => "-".to_owned(),
            Some(size) => match self.visible_size(size.abs()) {
                Some(text) => format!("{}{text}", if size < 0.0 { '-' } else { '+' }),
                None => "0".to_owned(),
            },
        }
    }

    fn noise_text(&self) -> String {
        self.noise.and_then(|noise| self.visible_size(noise)).map(|text| format!("±{text}")).unwrap_or_default()
    }

    /// Such as `wait p95 goes from 4.0s to 9.0s (+125.0%)`.
    pub(crate) fn sentence(&self) -> String {
        let [before, after] = [self.before, self.after].map(|side| self.side_text(side));
        format!("{} goes from {before} to {after} ({})", printable(&self.figure.title), self.difference_text())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::experiment::FIGURES;

    #[test]
    fn a_queue_that_only_loses_more_work_is_not_called_noise() {
        let change = |(figure, verdict)| Change {
            figure,
            before: None,
            after: None,
            difference: Some(1.0),
            noise: None,
            verdict,
        };
        let changes = [(FIGURES[0].clone(), Verdict::Noise), (FIGURES[7].clone(), Verdict::Loss)].map(change).into();
        let queues = vec![QueueChange { name: "root.a".to_owned(), verdict: Verdict::Noise, changes }];
        let (refusals, moves, goals) = Default::default();
        let candidate = Candidate { name: "new.xml".to_owned(), queues, refusals, moves, goals };
        assert_eq!(table::fate(&candidate.queues[0]), "more preempted");
        assert_eq!(ranking::verdict(&candidate), "Under new.xml, 1 queue loses in part and none gains.");
    }

    #[test]
    fn a_change_that_rounds_to_nothing_has_no_sign() {
        let before = Some(Sample { mean: 1e5, min: 1e5, max: 1e5 });
        let texts = |size: f64| {
            let (figure, difference, noise) = (FIGURES[0].clone(), Some(-size), Some(size));
            let change = Change { figure, before, after: before, difference, noise, verdict: Verdict::Noise };
            [change.difference_text(), change.noise_text()]
        };
        assert_eq!([texts(1.0), texts(100.0)], [["0", ""], ["-0.1%", "±0.1%"]]);
    }
}
