//! What a real ResourceManager knows and its scheduler does not, as reasons for waiting.

use ahash::{AHashMap, AHashSet};

use super::Explainer;
use super::advised::Advised;
use super::obstacle::Obstacle;
use super::result::{Explanation, Reason, RequestExplanation, TriedChanges};
use crate::config::Config;
use crate::model::{AppId, Error, RequestKey};
use crate::scheduler::FairScheduler;
use crate::scheduler::cause::Cause;

/// What is known beside the scheduler's state.
#[derive(Clone, Debug, Default)]
pub(crate) struct Observed {
    pub(crate) unhealthy: Option<Obstacle>,
    /// Applications whose master has a container and has not registered.
    pub(crate) unregistered: AHashMap<AppId, Obstacle>,
    /// Applications that have finished, and still hold containers.
    pub(crate) finished: AHashSet<AppId>,
    /// Once changes have been tried, only those that helped are offered.
    tried: Option<AHashMap<AppId, TriedChanges>>,
    /// The same for a simulation: its configuration, and the edits that help each leaf.
    pub(crate) advised: Option<(Config, AHashMap<String, Advised>)>,
}

impl Observed {
    pub(crate) fn new(unhealthy: Option<Obstacle>) -> Self {
        Self { unhealthy, ..Self::default() }
    }

    /// Tries changes for these applications. No change is then offered to any other.
    pub(crate) fn try_changes(&mut self, yarn: &FairScheduler, apps: &[AppId]) -> Result<(), Error> {
        let tried = self.tried.get_or_insert_default();
        for &app in apps {
            tried.extend(yarn.try_changes(app)?.map(|changes| (app, changes)));
        }
        Ok(())
    }
}

impl Explainer<'_> {
    /// As [`explain`](Self::explain), with the reasons that were observed.
    pub(crate) fn explain_observed(&mut self, app: AppId, observed: &Observed) -> Result<Explanation, Error> {
        let mut explanation = self.explain(app)?;
        if let Some(tried) = &observed.tried {
            explanation.keep_tried(tried.get(&app));
        }
        if let Some((config, advised)) = &observed.advised {
            explanation.keep_advised(config, advised.get(&explanation.queue));
        }
        if let Some(obstacle @ Obstacle::NodesUnhealthy { nodes, .. }) = &observed.unhealthy {
            let are_most = *nodes > self.yarn.state.ledger.nodes.count();
            for RequestExplanation { reasons, .. } in &mut explanation.requests {
                let is_about_nodes = |reason: &Reason| {
                    reason.cause().is_lack_of_room() || matches!(reason.cause(), Cause::NoNodes | Cause::NodeTooSmall)
                };
                if let Some(index) = reasons.iter().position(is_about_nodes) {
                    // A large cluster always has a few, and they are not why it is full.
                    let goes_first = are_most && !reasons[index].is_hard;
                    reasons.insert(index + usize::from(!goes_first), Reason::soft(obstacle.clone()));
                }
            }
        }
        if let Some(obstacle) = observed.unregistered.get(&app).filter(|_| explanation.requests.is_empty()) {
            explanation.requests.push(RequestExplanation {
                priority: RequestKey::MASTER.priority,
                allocation_id: RequestKey::MASTER.allocation_id,
                size: self.yarn.state.ledger.apps[app].master_usage.unpack(),
                count: 0,
                is_master: true,
                reasons: vec![Reason::soft(obstacle.clone())],
                nodes: Vec::new(),
            });
        }
        Ok(explanation)
    }
}
