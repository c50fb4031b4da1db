//! Descriptions of a node that joins and an application that is submitted.

use serde::{Deserialize, Serialize};

use super::{Attributes, Resources};

/// A node that is to join the cluster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NodeSpec {
    /// The host name, by which asks and blacklists know the node.
    pub name: String,
    /// The rack, such as `/r1`.
    pub rack: String,
    /// All that the node offers.
    pub capacity: Resources,
}

impl NodeSpec {
    /// A node in `/default-rack`.
    pub fn new(name: impl Into<String>, capacity: Resources) -> Self {
        Self { name: name.into(), rack: "/default-rack".to_owned(), capacity }
    }

    /// Puts the node in this rack.
    #[must_use]
    pub fn rack(mut self, rack: impl Into<String>) -> Self {
        self.rack = rack.into();
        self
    }
}

/// An application that is to be submitted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AppSpec {
    /// Any name. It decides nothing.
    pub name: String,
    /// The queue asked for. As in Hadoop, `default` means that none was named.
    pub queue: String,
    /// Who submits it.
    pub user: String,
    /// The user's groups, primary first. `None` looks them up in the settings.
    pub groups: Option<Vec<String>>,
    /// The size of the master's container. `None` is an unmanaged master, which needs none.
    pub master: Option<Resources>,
    /// The sequence number in Hadoop's application id. `None` takes one above the highest so far.
    pub number: Option<u32>,
    /// What a policy of your own may read.
    #[serde(default)]
    pub attributes: Attributes,
}

impl AppSpec {
    /// An application of the user `default` that names no queue and has an unmanaged master.
    pub fn new(name: impl Into<String>) -> Self {
        let default = || "default".to_owned();
        Self {
            name: name.into(),
            queue: default(),
            user: default(),
            groups: None,
            master: None,
            number: None,
            attributes: Attributes::new(),
        }
    }

    /// Asks for this queue, with or without `root.` in front. The placement rules decide.
    #[must_use]
    pub fn queue(mut self, queue: impl Into<String>) -> Self {
        self.queue = queue.into();
        self
    }

    /// Submits as this user.
    #[must_use]
    pub fn user(mut self, user: impl Into<String>) -> Self {
        self.user = user.into();
        self
    }

    /// Gives the user's groups, primary first.
    #[must_use]
    pub fn groups(mut self, groups: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.groups = Some(groups.into_iter().map(Into::into).collect());
        self
    }

    /// Makes the first container a master of this size, which the scheduler asks for itself.
    #[must_use]
    pub fn master(mut self, size: Resources) -> Self {
        self.master = Some(size);
        self
    }

    /// Sets a value that a policy of your own may read.
    #[must_use]
    pub fn attribute(mut self, name: &str, value: i64) -> Self {
        self.attributes.set(name, value);
        self
    }

    /// Sets the number that breaks ties. It sorts as Hadoop prints it, so 10000 precedes 9999.
    #[must_use]
    pub fn number(mut self, number: u32) -> Self {
        self.number = Some(number);
        self
    }
}
