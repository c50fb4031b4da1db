//! The policy that is in force in one queue.

use std::sync::Arc;

use super::Policy;
use crate::config::PolicyName;

#[derive(Clone, Debug)]
pub(crate) struct Order {
    pub(crate) policy: PolicyName,
    /// Orders the members in place of `policy`, which still divides the shares.
    pub(crate) custom: Option<Arc<dyn Policy>>,
    pub(crate) resource_count: usize,
}

impl Order {
    /// Whether keys need [`Wide`](super::key::Wide).
    pub(crate) fn is_wide(&self) -> bool {
        self.custom.is_some() || self.policy == PolicyName::Drf && self.resource_count > 2
    }

    /// Whether keys depend on the size of the cluster.
    pub(crate) fn follows_cluster(&self) -> bool {
        self.custom.is_some() || self.policy == PolicyName::Drf
    }

    /// How many components of a share the policy divides. The others keep their values.
    pub(crate) fn divided_resources(&self) -> usize {
        match self.policy {
            PolicyName::Fair => 1,
            PolicyName::Drf => self.resource_count,
            PolicyName::Fifo => 0,
        }
    }
}
