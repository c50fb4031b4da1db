//! Why a leaf turns a container away because its maximum allows none of a resource, and what to set.

use super::change::{Change, Setting};
use super::element::Element;
use super::obstacle::{Obstacle, Shortfall};
use super::result::Reason;
use super::sizing::raised_maximum;
use crate::model::{Rejection, Resources};
use crate::scheduler::FairScheduler;

impl FairScheduler {
    /// `None` for any other rejection. The change allows all that the cluster has of those resources.
    pub(crate) fn explain_zero_maximum(&self, rejection: &Rejection) -> Option<String> {
        let Rejection::ZeroMaximum { queue: name, size } = rejection else { return None };
        let (state, settings) = (&self.state, self.config().settings());
        let queue = &state.tree()[state.tree().find(name)?];
        let mut short = Shortfall::of_maximum(settings, queue, &Resources::ZERO, size);
        short.retain(|short| short.limit == 0);
        let all = |needed: Resources, short: &Shortfall| {
            needed.with(short.index, self.capacity().get(short.index).max(short.needed))
        };
        let raised = raised_maximum(state, queue, &short.iter().fold(Resources::ZERO, all));
        let element = Element::max_resources(self.config().allocations(), name);
        let reason = Reason::hard(Obstacle::QueueMaxResources { queue: name.clone(), short, element })
            .lifted_by(Some(Change::of_queue(queue, Setting::MaxResources(raised), settings)));
        Some(format!("{reason}; to lift it, {}", reason.remedy()?))
    }
}
