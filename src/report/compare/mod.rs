//! A comparison as plain data, and its three forms. `docs/experiments.md` defines the terms.

pub(crate) mod figure;
pub(crate) mod html;
pub(crate) mod json;
mod ranking;
pub(crate) mod table;

use figure::{Figure, Kind};

use super::text::printable;
use super::units::counted;

/// One workload under a baseline and some candidates.
pub(crate) struct Comparison {
    pub(crate) baseline: String,
    /// `None` is the workload's own seed.
    pub(crate) seeds: Vec<Option<u64>>,
    pub(crate) candidates: Vec<Candidate>,
    /// What broke the threshold, if one was set.
    pub(crate) breaches: Option<Vec<Breach>>,
    pub(crate) notes: Vec<String>,
}

pub(crate) struct Candidate {
    pub(crate) file: String,
    /// Each queue that had a job under this file or the baseline: depth first, by name.
    pub(crate) queues: Vec<QueueChange>,
}

pub(crate) struct QueueChange {
    pub(crate) name: String,
    pub(crate) verdict: Verdict,
    /// In the order of [`figure::FIGURES`].
    pub(crate) changes: Vec<Change>,
}

/// One figure of one queue, under the baseline and under a candidate.
pub(crate) struct Change {
    pub(crate) figure: &'static Figure,
    pub(crate) before: Option<Sample>,
    pub(crate) after: Option<Sample>,
    /// The mean of after less before, over the seeds that have both.
    pub(crate) difference: Option<f64>,
    /// Half the 95% confidence interval of that mean.
    pub(crate) noise: Option<f64>,
    pub(crate) verdict: Verdict,
}

/// A figure over the seeds that have it.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) mean: f64,
    pub(crate) min: f64,
    pub(crate) max: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Same,
    Noise,
    Gain,
    Loss,
    /// Of a queue: some times gain, and some lose.
    Mixed,
    /// A real change that is neither good nor bad, or is not between like and like.
    Differs,
}

pub(crate) struct Breach {
    pub(crate) file: String,
    pub(crate) queue: String,
    pub(crate) figure: &'static str,
    pub(crate) message: String,
}

impl Verdict {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Noise => "noise",
            Self::Gain => "gain",
            Self::Loss => "loss",
            Self::Mixed => "mixed",
            Self::Differs => "differs",
        }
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
        std::iter::once(heading.to_owned()).chain(breaches.iter().map(|breach| printable(&breach.message))).collect()
    }
}

impl Candidate {
    /// The figures worth a column: those that are not zero throughout.
    fn columns(&self) -> Vec<usize> {
        let changes = |column: usize| self.queues.iter().map(move |queue| &queue.changes[column]);
        let has_news = |column: usize| match figure::FIGURES[column].kind {
            Kind::Jobs => changes(column).any(|change| change.verdict != Verdict::Same),
            _ => changes(column).flat_map(|change| [change.before, change.after]).flatten().any(|side| side.max > 0.0),
        };
        (0..figure::FIGURES.len()).filter(|&column| has_news(column)).collect()
    }
}

impl QueueChange {
    fn has(&self, verdict: Verdict) -> bool {
        self.changes.iter().any(|change| change.verdict == verdict)
    }
}

impl Change {
    /// The difference as a part of the baseline, unless that is zero.
    pub(crate) fn ratio(&self) -> Option<f64> {
        Some(self.difference? / self.before.filter(|before| before.mean > 0.0)?.mean)
    }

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
        let changes = [(&figure::FIGURES[0], Verdict::Noise), (&figure::FIGURES[7], Verdict::Loss)].map(change).into();
        let queues = vec![QueueChange { name: "root.a".to_owned(), verdict: Verdict::Noise, changes }];
        let candidate = Candidate { file: "new.xml".to_owned(), queues };
        assert_eq!(table::fate(&candidate.queues[0]), "more preempted");
        assert_eq!(ranking::verdict(&candidate), "Under new.xml, 1 queue loses in part and none gains.");
    }

    #[test]
    fn a_change_that_rounds_to_nothing_has_no_sign() {
        let before = Some(Sample { mean: 1e5, min: 1e5, max: 1e5 });
        let texts = |size: f64| {
            let (figure, difference, noise) = (&figure::FIGURES[0], Some(-size), Some(size));
            let change = Change { figure, before, after: before, difference, noise, verdict: Verdict::Noise };
            [change.difference_text(), change.noise_text()]
        };
        assert_eq!([texts(1.0), texts(100.0)], [["0", ""], ["-0.1%", "±0.1%"]]);
    }
}
