//! Applies decisions: the only code that grants, frees, reserves and unreserves.

use super::containers::{Held, List};
use super::nodes::Reservation;
use super::state::State;
use super::visit::{Action, Choice, Counted};
use crate::model::{Container, ContainerId, Event, NodeId, Resources};
use crate::queue::{Master, Seat};

impl State {
    /// Applies the effects of the visits in `counted`, and empties it.
    #[inline]
    pub(super) fn count_visits(&mut self, counted: &mut Vec<Counted>) {
        // Last first, so that a visit overrules the count of its class.
        while let Some(count) = counted.pop() {
            match count {
                Counted::Visit { seat, key, patience } => self.tree.set_patience(seat, key, patience),
                Counted::Class { leaf, class, terms } => self.tree.count_for_class(leaf, class, terms),
            }
        }
    }

    /// Returns whether a container was granted.
    #[inline]
    pub(super) fn carry_out(&mut self, node: NodeId, choice: &Choice) -> bool {
        match choice.action {
            Action::Grant => self.grant(node, choice, &choice.size),
            Action::Reserve => self.reserve(node, choice.clone()),
        }
        choice.action == Action::Grant
    }

    /// `size` is that of the choice, unless a reservation fixed another.
    #[inline]
    pub(super) fn grant(&mut self, node: NodeId, choice: &Choice, size: &Resources) {
        let Choice { seat, key, locality, .. } = *choice;
        let node = &mut self.nodes.all[node];
        node.free -= size;
        let (is_tested_size, is_master) = self.tree.change(seat, |app| {
            // Maxima are tested against the `*` entry, whichever entry or reservation gives the size.
            let is_tested_size = app.requests.get(key).is_some_and(|request| request.anywhere.size == *size);
            app.usage += size;
            app.requests.take_one(key, locality, node.host, node.rack);
            app.notes.tighten_patience(key, locality);
            app.notes.granted = app.notes.granted.wrapping_add(1);
            let is_master = app.master == Master::Awaited;
            if is_master {
                app.master = Master::Granted;
            }
            let (owner, number) = (app.id, app.notes.granted);
            let held = Held {
                app: owner,
                seat,
                node: node.id,
                number,
                size: size.clone(),
                request: key,
                locality,
                is_master,
                is_marked: false,
            };
            let id = self.containers.insert(held, &mut app.notes.newest_container, &mut node.newest_container);
            let granted = Container {
                id,
                app: owner,
                node: node.id,
                number,
                size: size.clone(),
                request: key,
                is_master,
                locality,
            };
            self.events.push(Event::Allocated(granted));
            (is_tested_size, is_master)
        });
        if !node.earmarks.is_empty() {
            node.draw_on_earmark(self.apps[self.tree.app(seat).id].attempt, size);
        }
        if !is_tested_size {
            self.tree.excuse_usage(seat.queue);
        }
        if is_master {
            self.start_master(seat, &choice.size);
        }
    }

    #[cold]
    fn start_master(&mut self, seat: Seat, size: &Resources) {
        self.apps[self.tree.app(seat).id].master_held = size.clone();
        self.tree.add_master_usage(seat.queue, size);
        if self.tree.app(seat).notes.rare().blacklists.is_some()
            && let Some(blacklists) = &mut self.tree.notes_mut(seat).rare_mut().blacklists
        {
            blacklists.master_heartbeat = Some(self.heartbeats);
        }
    }

    /// Ends a container, if it is live.
    #[inline]
    pub(super) fn free(&mut self, id: ContainerId) {
        let Some(held) = self.containers.get(id) else { return };
        let (seat, size, is_marked) = (held.seat, held.size.clone(), held.is_marked);
        let node = &mut self.nodes.all[held.node];
        node.free += &size;
        self.tree.change(seat, |app| {
            app.usage -= &size;
            if is_marked {
                app.notes.rare_mut().marked -= &size;
            }
            self.containers.remove(id, &mut app.notes.newest_container, &mut node.newest_container);
        });
    }

    /// Ends a container against its application's will, and says so.
    pub(super) fn take_away(&mut self, id: ContainerId, event: fn(Container) -> Event) {
        self.events.extend(self.containers.get(id).map(|held| event(held.describe(id))));
        self.free(id);
    }

    /// The containers of an application, newest first.
    pub(crate) fn containers_of(&self, seat: Seat) -> impl Iterator<Item = (ContainerId, &Held)> {
        self.containers.list(self.tree.app(seat).notes.newest_container, List::OfApp)
    }

    #[cold]
    fn reserve(&mut self, id: NodeId, Choice { seat, key, size, .. }: Choice) {
        self.unreserve(id);
        let (app, node) = (self.tree.app(seat).id, &mut self.nodes.all[id]);
        node.reservation = Some(Reservation { app, key, size });
        self.tree.notes_mut(seat).rare_mut().reservations.push((id, node.rack));
        self.events.push(Event::Reserved { app, node: id });
    }

    /// Drops a node's reservation, if it has one.
    pub(super) fn unreserve(&mut self, node: NodeId) {
        let Some(Reservation { app, .. }) = self.nodes.all[node].reservation.take() else { return };
        self.tree.notes_mut(self.apps[app].seat).rare_mut().reservations.retain(|reserved| reserved.0 != node);
        self.events.push(Event::Unreserved { app, node });
    }
}
