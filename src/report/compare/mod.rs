//! A comparison in its three forms. `docs/experiments.md` defines the terms.

pub(crate) mod html;
pub(crate) mod json;
mod ranking;
pub(crate) mod table;

use super::text::printable;
use super::units::{count, counted, duration, percent};
use crate::experiment::{Breach, Candidate, Change, Comparison, FIGURES, Kind, QueueChange, Sample, Verdict};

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

impl Breach {
    fn message(&self) -> String {
        format!("{}: in {}, {}", self.candidate, self.queue, self.change.sentence())
    }
}

impl Comparison {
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

    /// What the threshold decided, and why, if one was set.
    fn gate_lines(&self) -> Vec<String> {
        let Some(breaches) = &self.breaches else { return Vec::new() };
        let heading = if breaches.is_empty() { "Passed: no loss is over the threshold." } else { "Failed:" };
        std::iter::once(heading.to_owned()).chain(breaches.iter().map(|breach| printable(&breach.message()))).collect()
    }
}

impl Candidate {
    /// The figures worth a column: those that are not zero throughout.
    fn columns(&self) -> Vec<usize> {
        let changes = |column: usize| self.queues.iter().map(move |queue| &queue.changes[column]);
        let has_news = |column: usize| match FIGURES[column].kind {
            Kind::Jobs => changes(column).any(|change| change.verdict != Verdict::Same),
            _ => changes(column).flat_map(|change| [change.before, change.after]).flatten().any(|side| side.max > 0.0),
        };
        (0..FIGURES.len()).filter(|&column| has_news(column)).collect()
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
        format!("{} goes from {before} to {after} ({})", self.figure.title, self.difference_text())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        let changes = [(&FIGURES[0], Verdict::Noise), (&FIGURES[7], Verdict::Loss)].map(change).into();
        let queues = vec![QueueChange { name: "root.a".to_owned(), verdict: Verdict::Noise, changes }];
        let candidate = Candidate { name: "new.xml".to_owned(), queues };
        assert_eq!(table::fate(&candidate.queues[0]), "more preempted");
        assert_eq!(ranking::verdict(&candidate), "Under new.xml, 1 queue loses in part and none gains.");
    }

    #[test]
    fn a_change_that_rounds_to_nothing_has_no_sign() {
        let before = Some(Sample { mean: 1e5, min: 1e5, max: 1e5 });
        let texts = |size: f64| {
            let (figure, difference, noise) = (&FIGURES[0], Some(-size), Some(size));
            let change = Change { figure, before, after: before, difference, noise, verdict: Verdict::Noise };
            [change.difference_text(), change.noise_text()]
        };
        assert_eq!([texts(1.0), texts(100.0)], [["0", ""], ["-0.1%", "±0.1%"]]);
    }
}
