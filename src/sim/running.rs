//! The containers that run now, by handle and by application.

use super::Tally;
use crate::model::{AppId, Container, ContainerId, Millis, NodeId};

const NONE: u32 = u32::MAX;

/// What the simulator must remember of a container until it ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Held {
    pub(super) id: ContainerId,
    pub(super) app: AppId,
    pub(super) node: NodeId,
    /// The place of its task's group in the stage. Of no meaning for a master.
    pub(super) group: u32,
    since: Millis,
    memory: i64,
    vcores: i64,
}

impl Held {
    /// This one container, held until `end`.
    #[inline]
    pub(super) fn tally(&self, end: Millis) -> Tally {
        Tally::of_container(self.memory, self.vcores, end.saturating_sub(self.since))
    }
}

/// The containers of one application form a list, so that the loss of a master costs no scan.
#[derive(Clone, Copy, Debug)]
struct Link {
    held: Held,
    newer: u32,
    older: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Running {
    by_container: Vec<Option<Link>>,
    newest_by_app: Vec<u32>,
}

impl Running {
    #[inline]
    pub(super) fn insert(&mut self, container: &Container, group: u32, since: Millis) {
        let &Container { id, app, node, ref size, .. } = container;
        if id.index() >= self.by_container.len() {
            self.by_container.resize(id.index() + 1, None);
        }
        if app.index() >= self.newest_by_app.len() {
            self.newest_by_app.resize(app.index() + 1, NONE);
        }
        let older = std::mem::replace(&mut self.newest_by_app[app.index()], id.index() as u32);
        if let Some(link) = self.link(older) {
            link.newer = id.index() as u32;
        }
        let held = Held { id, app, node, group, since, memory: size.memory(), vcores: size.vcores() };
        self.by_container[id.index()] = Some(Link { held, newer: NONE, older });
    }

    /// `None` if the container has ended already.
    #[inline]
    pub(super) fn remove(&mut self, id: ContainerId) -> Option<Held> {
        let Link { held, newer, older } = self.by_container.get_mut(id.index())?.take_if(|link| link.held.id == id)?;
        if let Some(link) = self.link(older) {
            link.newer = newer;
        }
        match self.link(newer) {
            Some(link) => link.older = older,
            None => self.newest_by_app[held.app.index()] = older,
        }
        Some(held)
    }

    pub(super) fn remove_any_of(&mut self, app: AppId) -> Option<Held> {
        let id = self.link(*self.newest_by_app.get(app.index())?)?.held.id;
        self.remove(id)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Held> {
        self.by_container.iter().flatten().map(|link| &link.held)
    }

    #[inline]
    fn link(&mut self, at: u32) -> Option<&mut Link> {
        self.by_container.get_mut(at as usize)?.as_mut()
    }
}
