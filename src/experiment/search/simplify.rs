//! Makes what was found as few and as small edits as still serve.

use super::parameter::Parameter;
use super::proposals::Proposal;
use super::value::Value;
use super::{Candidate, Search, better};
use crate::config::Config;

/// How far from the value in force each is tried, as parts of the way to the one that is known to serve.
const PARTS: [f64; 3] = [0.75, 0.5, 0.25];

impl Search<'_> {
    /// Drops edits, one at a time, while what is left serves.
    pub(in crate::experiment) fn drop_edits(
        &mut self,
        mut found: Candidate,
        serves: impl Fn(&Candidate) -> bool,
    ) -> Candidate {
        let mut doubtful: Vec<_> = found.plan.values.keys().cloned().collect();
        loop {
            let plans = doubtful.iter().map(|parameter| found.plan.without(parameter, self.config())).collect();
            let judged = doubtful.into_iter().zip(self.judge_all(plans));
            // An edit that was needed among many is needed among fewer.
            let (needless, lesser): (Vec<_>, Vec<_>) =
                judged.filter_map(|(parameter, lesser)| Some((parameter, lesser.filter(&serves)?))).unzip();
            let Some(best) = lesser.into_iter().reduce(better) else { return found };
            doubtful = needless.into_iter().filter(|parameter| best.plan.values.contains_key(parameter)).collect();
            found = best;
        }
    }

    /// Moves each value in turn back towards the one in `least`, as far as still serves.
    pub(in crate::experiment) fn shrink_edits(
        &mut self,
        mut found: Candidate,
        least: &Config,
        rounds: usize,
        serves: impl Fn(&Candidate) -> bool,
    ) -> Candidate {
        // Each parameter with the nearest value that is known not to serve, or else the least.
        let start = |parameter: &Parameter| Some((parameter.clone(), parameter.start_in(least)?));
        let mut bounds: Vec<(Parameter, Value)> = found.plan.values.keys().filter_map(start).collect();
        for _ in 0..rounds {
            for (parameter, bound) in &mut bounds {
                let Some(known) = found.plan.values.get(parameter) else { continue };
                let mut values: Vec<Value> =
                    PARTS.iter().filter_map(|&part| known.part_way_from(bound, part)).collect();
                values.dedup();
                values.retain(|value| value != bound && value != known);
                let is_untried = parameter.value_in(least).as_ref() == Some(bound)
                    && parameter.value_in(self.config()).as_ref() != Some(bound);
                values.extend((is_untried && bound != known).then(|| bound.clone()));
                let plan = |value: &Value| found.plan.with(vec![(parameter.clone(), value.clone())], self.config());
                let judged = self.judge_all(values.iter().map(plan).collect());
                // A value that serves where a larger edit does not has only been lucky.
                for (value, lesser) in values.into_iter().zip(judged) {
                    let Some(lesser) = lesser.filter(&serves) else {
                        *bound = value;
                        break;
                    };
                    found = lesser;
                }
            }
        }
        found
    }

    /// The same with each value half way from the one in force.
    pub(super) fn halved(&self, mut proposal: Proposal) -> Proposal {
        for (parameter, value) in &mut proposal.values {
            let half = parameter.start_in(self.config()).and_then(|start| value.part_way_from(&start, 0.5));
            *value = half.unwrap_or(value.clone());
        }
        Proposal { promise: proposal.promise / 2.0, ..proposal }
    }
}
