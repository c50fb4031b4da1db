//! Everything outside an application that its key and signature depend on.

use crate::config::{PolicyName, Settings};
use crate::model::Resources;
use crate::policy::calculator::Calculator;
use crate::policy::order::Order;
use crate::queue::app::FSAppAttempt;

#[derive(Clone, Debug)]
pub(crate) struct LeafRules {
    pub(crate) order: Order,
    /// The size of the cluster when the keys were worked out. It lags behind after a resize.
    pub(super) cluster: Resources,
    pub(super) size_based_weight: bool,
    /// The least size that may reserve a node.
    pub(crate) reservation_threshold: Resources,
    pub(super) has_reservable_nodes: bool,
}

impl LeafRules {
    pub(in crate::queue) fn new(order: Order, cluster: Resources, settings: &Settings) -> Self {
        let multiple = f64::from(settings.reservation_threshold);
        let increments = settings.resource_types.iter().map(|kind| kind.increment);
        Self {
            order,
            cluster,
            size_based_weight: settings.size_based_weight,
            reservation_threshold: increments.map(|increment| (increment as f64 * multiple) as i64).collect(),
            has_reservable_nodes: settings.reservable_nodes > 0.0,
        }
    }

    /// `FSAppAttempt.getWeight`.
    pub(super) fn weight_for(&self, demand: &Resources) -> f32 {
        if self.size_based_weight {
            ((demand.memory().max(0) as f64).ln_1p() / std::f64::consts::LN_2) as f32
        } else {
            1.0
        }
    }

    #[inline]
    pub(super) fn gives_share_by_weight(&self, app: &FSAppAttempt) -> bool {
        app.is_in_division && self.order.policy != PolicyName::Fifo
    }

    pub(super) fn calculator(&self) -> Calculator<'_> {
        Calculator { policy: self.order.policy, cluster: &self.cluster }
    }
}
