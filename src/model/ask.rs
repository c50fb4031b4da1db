//! What an application asks for.

use serde::{Deserialize, Serialize};

use super::Resources;

/// Names one request of an application. Requests are served in ascending order of key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RequestKey {
    /// Smaller numbers are served first.
    pub priority: i32,
    /// Hadoop's `allocationRequestId`, which keeps requests of one priority apart.
    pub allocation_id: i64,
}

impl RequestKey {
    /// The key under which the scheduler asks for a managed master.
    pub const MASTER: Self = Self { priority: 0, allocation_id: -1 };
}

/// Sets, rather than adds to, the number of containers still wanted under one [`RequestKey`].
///
/// ```
/// use yarn_fair::{Ask, Resources};
///
/// let maps = Ask::new(Resources::new(2_048, 1)).count(100).priority(20).node("n1").rack("/r1");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ask {
    pub(crate) size: Resources,
    pub(crate) count: u32,
    pub(crate) key: RequestKey,
    /// Preferred places, each with its own count or `None` for that of the ask.
    pub(crate) nodes: Vec<(String, Option<u32>)>,
    pub(crate) racks: Vec<(String, Option<u32>)>,
    pub(crate) strict: bool,
}

impl Ask {
    /// One container of this size, anywhere, at priority 0 with allocation id 0.
    pub fn new(size: Resources) -> Self {
        Self { size, count: 1, key: RequestKey::default(), nodes: Vec::new(), racks: Vec::new(), strict: false }
    }

    /// How many containers are still wanted. Zero cancels the request and its preferences.
    #[must_use]
    pub fn count(mut self, count: u32) -> Self {
        self.count = count;
        self
    }

    /// Smaller numbers are served first. A managed master is asked for at 0.
    #[must_use]
    pub fn priority(mut self, priority: i32) -> Self {
        self.key.priority = priority;
        self
    }

    /// Keeps this request apart from others of the same priority.
    #[must_use]
    pub fn allocation_id(mut self, id: i64) -> Self {
        self.key.allocation_id = id;
        self
    }

    /// Prefers this node for all the containers. As in Hadoop, its rack must be named as well.
    #[must_use]
    pub fn node(mut self, name: impl Into<String>) -> Self {
        self.nodes.push((name.into(), None));
        self
    }

    /// Prefers this node for `count` of the containers.
    #[must_use]
    pub fn node_count(mut self, name: impl Into<String>, count: u32) -> Self {
        self.nodes.push((name.into(), Some(count)));
        self
    }

    /// Prefers this rack for all the containers.
    #[must_use]
    pub fn rack(mut self, name: impl Into<String>) -> Self {
        self.racks.push((name.into(), None));
        self
    }

    /// Prefers this rack for `count` of the containers.
    #[must_use]
    pub fn rack_count(mut self, name: impl Into<String>, count: u32) -> Self {
        self.racks.push((name.into(), Some(count)));
        self
    }

    /// The size asked for, before rounding.
    pub fn size(&self) -> &Resources {
        &self.size
    }

    /// The request that it sets.
    pub fn key(&self) -> RequestKey {
        self.key
    }

    /// How many containers are still wanted.
    pub fn container_count(&self) -> u32 {
        self.count
    }

    /// The preferred nodes in the order given, each with its number of containers.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, u32)> {
        self.nodes.iter().map(|(name, count)| (name.as_str(), count.unwrap_or(self.count)))
    }

    /// The preferred racks in the order given, each with its number of containers.
    pub fn racks(&self) -> impl Iterator<Item = (&str, u32)> {
        self.racks.iter().map(|(name, count)| (name.as_str(), count.unwrap_or(self.count)))
    }

    /// Whether it was made [`strict`](Self::strict).
    pub fn is_strict(&self) -> bool {
        self.strict
    }

    /// Whether it cancels its request.
    pub fn cancels(&self) -> bool {
        self.count == 0
    }

    /// Accepts only the named nodes or, if none is named, only the named racks.
    #[must_use]
    pub fn strict(mut self) -> Self {
        self.strict = true;
        self
    }
}
