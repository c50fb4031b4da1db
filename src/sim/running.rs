//! The containers that one application holds now.

use std::collections::VecDeque;

use crate::model::{Container, ContainerId, Millis, PackedResources};

/// What the simulator must remember of a container until it ends.
#[derive(Clone, Debug)]
pub(super) struct Held {
    pub(super) id: ContainerId,
    /// What its master calls the task that it runs.
    pub(super) task: Option<u64>,
    pub(super) since: Millis,
    pub(super) size: PackedResources,
}

/// Tasks mostly end in the order of their grants, so they are kept in that order and memory is read
/// in sequence. A table by container handle costs a cache miss for each.
#[derive(Clone, Debug, Default)]
pub(super) struct Running {
    master: Option<Held>,
    /// By container number. Those that have ended are `None`, and never much more than half.
    tasks: VecDeque<(u32, Option<Held>)>,
    live_tasks: usize,
}

impl Running {
    #[inline]
    pub(super) fn insert(&mut self, container: &Container, since: Millis) {
        let held = Some(Held { id: container.id, task: None, since, size: PackedResources::new(&container.size) });
        if container.is_master {
            self.master = held;
        } else {
            self.tasks.push_back((container.number, held));
            self.live_tasks += 1;
        }
    }

    pub(super) fn has_master(&self) -> bool {
        self.master.is_some()
    }

    pub(super) fn remove_master(&mut self) -> Option<Held> {
        self.master.take()
    }

    #[inline]
    fn position(&self, number: u32) -> Option<usize> {
        let first = self.tasks.front()?.0;
        let offset = |number: u32| number.wrapping_sub(first) as usize;
        match self.tasks.get(offset(number)) {
            Some(&(found, _)) if found == number => Some(offset(number)),
            _ => self.tasks.binary_search_by_key(&offset(number), |&(other, _)| offset(other)).ok(),
        }
    }

    /// `None` if the container has ended already.
    #[inline]
    pub(super) fn task_mut(&mut self, number: u32) -> Option<&mut Held> {
        // A master mostly runs a task in the container that it has just got.
        let at = if self.tasks.back()?.0 == number { self.tasks.len() - 1 } else { self.position(number)? };
        self.tasks[at].1.as_mut()
    }

    pub(super) fn task_numbers(&self) -> impl Iterator<Item = u32> {
        self.tasks.iter().filter(|(_, held)| held.is_some()).map(|&(number, _)| number)
    }

    /// `None` if the container has ended already.
    #[inline]
    pub(super) fn remove_task(&mut self, number: u32) -> Option<Held> {
        let at = self.position(number)?;
        let held = self.tasks[at].1.take()?;
        self.live_tasks -= 1;
        while self.tasks.pop_front_if(|(_, held)| held.is_none()).is_some() {}
        if self.tasks.len() > 2 * self.live_tasks + 16 {
            self.tasks.retain(|(_, held)| held.is_some());
        }
        Some(held)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Held> {
        self.master.iter().chain(self.tasks.iter().flat_map(|(_, held)| held))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{AppId, Locality, NodeId, RequestKey, Resources};

    #[test]
    fn a_straggler_keeps_nothing_else_in_memory_even_as_numbers_wrap() {
        let task = |number| Container {
            id: ContainerId::default(),
            app: AppId::default(),
            node: NodeId::default(),
            number,
            size: Resources::ZERO,
            request: RequestKey::default(),
            is_master: false,
            locality: Locality::Any,
        };
        let (mut running, number) = (Running::default(), |group: u32| group.wrapping_sub(500));
        for group in 0..1_000 {
            running.insert(&task(number(group)), group.into());
            if group > 3 {
                assert_eq!(running.remove_task(number(group - 3)).map(|held| held.since as u32), Some(group - 3));
                assert!(running.remove_task(number(group - 3)).is_none() && running.tasks.len() < 30);
            }
        }
        assert!(running.iter().map(|held| held.since).eq([0, 997, 998, 999]));
    }
}
