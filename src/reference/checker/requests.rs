//! The checker's book of what one attempt still wants.

use std::collections::BTreeMap;

use crate::model::{Ask, Locality, NodeSpec, RequestKey, Resources};

/// Hadoop's `ResourceRequest`: what is wanted on one host, in one rack, or anywhere.
#[derive(Clone, Debug)]
struct Entry {
    size: Resources,
    count: u32,
    is_strict: bool,
}

/// The entries of named hosts and racks.
type Named = BTreeMap<String, Entry>;

/// A key under which containers are still wanted.
#[derive(Clone, Debug)]
pub(super) struct Request {
    anywhere: Entry,
    named: Named,
}

impl Request {
    /// The size asked for anywhere. Hadoop tests nodes and maxima against it, whatever size it then grants.
    pub(super) fn size(&self) -> &Resources {
        &self.anywhere.size
    }

    pub(super) fn has_preferences(&self) -> bool {
        !self.named.is_empty()
    }

    /// Whether strict locality leaves this node open. Hadoop's `FSAppAttempt.hasContainerForNode`.
    pub(super) fn allows(&self, node: &NodeSpec) -> bool {
        match self.wanted_in(&node.rack) {
            Some(rack) if rack.is_strict => self.wanted_in(&node.name).is_some(),
            Some(_) => true,
            None => !self.anywhere.is_strict,
        }
    }

    /// The locality and size of a container on this node. A host counts only if its rack is named too.
    pub(super) fn match_on(&self, node: &NodeSpec) -> Option<(Locality, &Resources)> {
        let is_rack_strict = self.named.get(&node.rack).is_some_and(|rack| rack.is_strict);
        match (self.wanted_in(&node.rack), self.wanted_in(&node.name)) {
            (Some(_), Some(host)) => Some((Locality::Node, &host.size)),
            _ if is_rack_strict => None,
            (Some(rack), None) => Some((Locality::Rack, &rack.size)),
            (None, _) if self.anywhere.is_strict => None,
            (None, _) => Some((Locality::Any, &self.anywhere.size)),
        }
    }

    fn wanted_in(&self, name: &str) -> Option<&Entry> {
        self.named.get(name).filter(|entry| entry.count > 0)
    }

    fn take_from(&mut self, name: &str) {
        match self.named.get_mut(name) {
            Some(entry) if entry.count > 1 => entry.count -= 1,
            _ => {
                self.named.remove(name);
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Requests {
    live: BTreeMap<RequestKey, Request>,
    /// The hosts and racks left over from requests that were met. Hadoop keeps them for the key's next ask.
    left_over: BTreeMap<RequestKey, Named>,
}

impl Requests {
    pub(super) fn get(&self, key: RequestKey) -> Option<&Request> {
        self.live.get(&key)
    }

    /// In the order in which they are served.
    pub(super) fn iter(&self) -> impl Iterator<Item = (RequestKey, &Request)> {
        self.live.iter().map(|(&key, request)| (key, request))
    }

    /// `size` is that of the ask after rounding.
    pub(super) fn set(&mut self, ask: &Ask, size: &Resources) {
        let earlier = self.live.remove(&ask.key()).map(|request| request.named);
        let mut named = earlier.or_else(|| self.left_over.remove(&ask.key())).unwrap_or_default();
        if ask.cancels() {
            return;
        }
        let entry = |count, is_strict| Entry { size: size.clone(), count, is_strict };
        let are_racks_strict = ask.is_strict() && ask.nodes().next().is_some();
        named.extend(ask.nodes().map(|(name, count)| (name.to_owned(), entry(count, false))));
        named.extend(ask.racks().map(|(name, count)| (name.to_owned(), entry(count, are_racks_strict))));
        self.live.insert(ask.key(), Request { anywhere: entry(ask.container_count(), ask.is_strict()), named });
    }

    /// Counts a container against the entry that it matched and the wider ones.
    pub(super) fn take_one(&mut self, key: RequestKey, locality: Locality, node: &NodeSpec) {
        let Some(request) = self.live.get_mut(&key) else { return };
        if locality == Locality::Node {
            request.take_from(&node.name);
        }
        if locality <= Locality::Rack {
            request.take_from(&node.rack);
        }
        request.anywhere.count -= 1;
        if request.anywhere.count == 0
            && let Some(met) = self.live.remove(&key)
            && met.has_preferences()
        {
            self.left_over.insert(key, met.named);
        }
    }
}
