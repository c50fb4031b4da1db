//! The live containers, each on a list of its application and a list of its node.
//!
//! Containers are most of a large scheduler's memory. So the `SlotMap` holds only their handles, and
//! they lie in a slab that grows by a quarter at a time and is linked by four-byte indexes.

use std::num::NonZeroU32;

use slotmap::SlotMap;

use crate::model::{AppId, Container, ContainerId, Locality, NodeId, PackedResources, RequestKey};
use crate::queue::AppLocation;

/// An index into the slab, plus one.
type CellNumber = NonZeroU32;

/// `None` ends a list.
pub(super) type Link = Option<CellNumber>;

#[derive(Clone, Copy, Debug)]
pub(super) enum List {
    OfApp,
    OfNode,
}

#[derive(Clone, Debug)]
pub(crate) struct LiveContainer {
    pub(crate) id: ContainerId,
    pub(crate) app: AppId,
    /// Kept here so that a release need not look the application up.
    pub(crate) location: AppLocation,
    pub(crate) node: NodeId,
    pub(crate) number: u32,
    pub(crate) size: PackedResources,
    /// The two halves of its `RequestKey`, which together would bring four bytes of padding.
    pub(super) priority: i32,
    pub(super) allocation_id: i64,
    pub(crate) locality: Locality,
    pub(crate) is_master: bool,
    /// Whether preemption is going to kill it.
    pub(crate) is_marked: bool,
}

impl LiveContainer {
    #[inline]
    pub(crate) fn to_public(&self) -> Container {
        let Self { id, app, node, number, priority, allocation_id, locality, is_master, .. } = *self;
        let request = RequestKey { priority, allocation_id };
        Container { id, app, node, number, size: self.size.unpack(), request, is_master, locality }
    }
}

#[derive(Clone, Copy, Debug)]
struct Neighbours {
    newer: Link,
    older: Link,
}

#[derive(Clone, Debug)]
struct Cell {
    container: LiveContainer,
    /// By [`List`].
    lists: [Neighbours; 2],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Containers {
    handles: SlotMap<ContainerId, CellNumber>,
    cells: Vec<Cell>,
    vacant: Vec<CellNumber>,
}

impl Containers {
    #[inline]
    pub(crate) fn get(&self, id: ContainerId) -> Option<&LiveContainer> {
        self.handles.get(id).map(|&number| &self.cell(number).container)
    }

    /// Only for a live container.
    pub(super) fn get_mut(&mut self, id: ContainerId) -> &mut LiveContainer {
        &mut self.cell_mut(self.handles[id]).container
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &LiveContainer> {
        self.handles.values().map(|&number| &self.cell(number).container)
    }

    /// One list, newest first.
    pub(super) fn list(&self, head: Link, list: List) -> impl Iterator<Item = &LiveContainer> {
        std::iter::successors(head, move |&number| self.cell(number).lists[list as usize].older)
            .map(|number| &self.cell(number).container)
    }

    /// Stores a new container at the head of its two lists. `build` is given its handle.
    #[inline]
    pub(super) fn insert(
        &mut self,
        of_app: &mut Link,
        of_node: &mut Link,
        build: impl FnOnce(ContainerId) -> LiveContainer,
    ) -> &LiveContainer {
        let reused = self.vacant.pop();
        let number = reused.unwrap_or(CellNumber::MIN.saturating_add(self.cells.len() as u32));
        let lists = [*of_app, *of_node].map(|older| Neighbours { newer: None, older });
        let cell = Cell { container: build(self.handles.insert(number)), lists };
        match reused {
            Some(number) => *self.cell_mut(number) = cell,
            None => self.push(cell),
        }
        self.put_first(number, List::OfApp, of_app);
        self.put_first(number, List::OfNode, of_node);
        &self.cell(number).container
    }

    /// Takes a container off its two lists, and frees its handle and its cell.
    #[inline]
    pub(super) fn remove(&mut self, id: ContainerId, of_app: &mut Link, of_node: &mut Link) {
        let Some(number) = self.handles.remove(id) else { return };
        let [in_app, in_node] = self.cell(number).lists;
        self.join(in_app, List::OfApp, of_app);
        self.join(in_node, List::OfNode, of_node);
        self.vacant.push(number);
    }

    #[inline]
    fn put_first(&mut self, number: CellNumber, list: List, head: &mut Link) {
        if let Some(older) = head.replace(number) {
            self.cell_mut(older).lists[list as usize].newer = Some(number);
        }
    }

    /// Links two neighbours to each other, which takes out the cell that was between them.
    #[inline]
    fn join(&mut self, Neighbours { newer, older }: Neighbours, list: List, head: &mut Link) {
        match newer {
            Some(newer) => self.cell_mut(newer).lists[list as usize].older = older,
            None => *head = older,
        }
        if let Some(older) = older {
            self.cell_mut(older).lists[list as usize].newer = newer;
        }
    }

    #[cold]
    fn push(&mut self, cell: Cell) {
        if self.cells.len() == self.cells.capacity() {
            self.cells.reserve_exact(self.cells.len() / 4 + 16);
        }
        self.cells.push(cell);
    }

    #[inline]
    fn cell(&self, number: CellNumber) -> &Cell {
        &self.cells[number.get() as usize - 1]
    }

    #[inline]
    fn cell_mut(&mut self, number: CellNumber) -> &mut Cell {
        &mut self.cells[number.get() as usize - 1]
    }
}
