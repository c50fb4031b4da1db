//! The live containers, each on a list of its application and a list of its node.
//!
//! This is a slab rather than a `SlotMap` because the lists run through it by four-byte index, and
//! because it grows by a quarter at a time: containers are most of a large scheduler's memory.

use std::num::NonZeroU32;

use slotmap::{Key, KeyData};

use crate::model::{AppId, Container, ContainerId, Locality, NodeId, RequestKey, Resources};
use crate::queue::Seat;

/// An index into the slab, plus one.
pub(crate) type Link = Option<NonZeroU32>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum List {
    OfApp,
    OfNode,
}

#[derive(Clone, Debug)]
pub(crate) struct Held {
    pub(crate) app: AppId,
    /// Kept here so that a release need not look the application up.
    pub(crate) seat: Seat,
    pub(crate) node: NodeId,
    pub(crate) number: u32,
    pub(crate) size: Resources,
    pub(crate) request: RequestKey,
    pub(crate) locality: Locality,
    pub(crate) is_master: bool,
    pub(crate) is_marked: bool,
}

impl Held {
    #[inline]
    pub(crate) fn describe(&self, id: ContainerId) -> Container {
        let Self { app, node, number, request, locality, is_master, .. } = *self;
        Container { id, app, node, number, size: self.size.clone(), request, is_master, locality }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Neighbours {
    newer: Link,
    older: Link,
}

#[derive(Clone, Debug)]
struct Cell {
    held: Held,
    lists: [Neighbours; 2],
    /// Odd while it is live.
    version: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Containers {
    cells: Vec<Cell>,
    /// The free cells, linked through `older` of the first list.
    free: Link,
}

impl Containers {
    #[inline]
    pub(crate) fn get(&self, id: ContainerId) -> Option<&Held> {
        let cell = self.cells.get(id.index().wrapping_sub(1))?;
        (u64::from(cell.version) == id.data().as_ffi() >> 32).then_some(&cell.held)
    }

    /// Only for a live container.
    pub(super) fn held_mut(&mut self, id: ContainerId) -> &mut Held {
        &mut self.cells[id.index() - 1].held
    }

    /// Stores a container at the head of its two lists.
    #[inline]
    pub(super) fn insert(&mut self, held: Held, of_app: &mut Link, of_node: &mut Link) -> ContainerId {
        let lists = [Neighbours { newer: None, older: *of_app }, Neighbours { newer: None, older: *of_node }];
        let link = match self.free {
            Some(link) => {
                let cell = self.cell_mut(link);
                let next_free = cell.lists[0].older;
                *cell = Cell { held, lists, version: cell.version.wrapping_add(1) };
                self.free = next_free;
                link
            }
            None => self.push(Cell { held, lists, version: 1 }),
        };
        self.put_first(link, List::OfApp, of_app);
        self.put_first(link, List::OfNode, of_node);
        self.id_of(link)
    }

    #[inline]
    fn put_first(&mut self, link: NonZeroU32, list: List, head: &mut Link) {
        if let Some(older) = head.replace(link) {
            self.cell_mut(older).lists[list as usize].newer = Some(link);
        }
    }

    /// Takes a live container off its two lists, and frees its cell.
    #[inline]
    pub(super) fn remove(&mut self, id: ContainerId, of_app: &mut Link, of_node: &mut Link) {
        let Some(link) = NonZeroU32::new(id.index() as u32) else { return };
        let next_free = self.free.replace(link);
        let cell = self.cell_mut(link);
        let [in_app, in_node] = cell.lists;
        (cell.version, cell.lists[0].older) = (cell.version.wrapping_add(1), next_free);
        self.join(in_app, List::OfApp, of_app);
        self.join(in_node, List::OfNode, of_node);
    }

    #[inline]
    fn join(&mut self, Neighbours { newer, older }: Neighbours, list: List, head: &mut Link) {
        *newer.map_or(head, |newer| &mut self.cell_mut(newer).lists[list as usize].older) = older;
        if let Some(older) = older {
            self.cell_mut(older).lists[list as usize].newer = newer;
        }
    }

    /// One list, newest first.
    pub(crate) fn list(&self, head: Link, list: List) -> impl Iterator<Item = (ContainerId, &Held)> {
        std::iter::successors(head, move |&link| self.cell(link).lists[list as usize].older)
            .map(|link| (self.id_of(link), &self.cell(link).held))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Held> {
        self.cells.iter().filter(|cell| cell.version % 2 == 1).map(|cell| &cell.held)
    }

    #[cold]
    fn push(&mut self, cell: Cell) -> NonZeroU32 {
        if self.cells.len() == self.cells.capacity() {
            self.cells.reserve_exact(self.cells.len() / 4 + 16);
        }
        self.cells.push(cell);
        NonZeroU32::MIN.saturating_add(self.cells.len() as u32 - 1)
    }

    #[inline]
    fn id_of(&self, link: NonZeroU32) -> ContainerId {
        KeyData::from_ffi(u64::from(self.cell(link).version) << 32 | u64::from(link.get())).into()
    }

    #[inline]
    fn cell(&self, link: NonZeroU32) -> &Cell {
        &self.cells[link.get() as usize - 1]
    }

    #[inline]
    fn cell_mut(&mut self, link: NonZeroU32) -> &mut Cell {
        &mut self.cells[link.get() as usize - 1]
    }
}
