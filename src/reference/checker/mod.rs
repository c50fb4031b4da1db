//! A checker that sees only a configuration, calls, replies and events.
//!
//! It knows nothing of how a scheduler decides, and imports only `model` and `config`. From the calls
//! it keeps [`books`] of its own: what each node, queue and application holds, what is still asked for,
//! who may run, and what is reserved or marked. Each event must be one that its call can cause, and
//! must be allowed by the books as the events before it left them. It is then entered in the books.
//!
//! No sum or limit is taken from the scheduler. A queue may be over its maximum after a reload, and a
//! node over its capacity after a resize, so the rules judge each grant and never a state. Where a
//! decision hangs on something that no event shows, such as a fair share, all outcomes are allowed.

mod app;
mod books;
mod breach;
mod heartbeat;
mod nodes;
mod preemption;
mod queues;
mod record;
mod refusals;
mod requests;
mod table;
mod visit;

use app::{App, Attempt};
use books::Books;
pub use breach::Breach;
pub use record::{Call, Record, Reply};

use crate::config::{Config, names};
use crate::model::{AppId, Error, Event, MAX_TIME, Millis, NodeId};

/// Judges a scheduler by its calls and events alone.
///
#[doc = include_str!("../../../docs/checker.md")]
#[derive(Clone, Debug)]
pub struct Checker {
    books: Books,
    /// The time of the latest accepted call.
    clock: Millis,
    breach: Option<Breach>,
}

impl Checker {
    /// A checker for a new scheduler with this configuration.
    pub fn new(config: Config) -> Self {
        Self { books: Books::new(config), clock: 0, breach: None }
    }

    /// Checks the next call. It must be shown every accepted call, in order.
    ///
    /// # Errors
    /// The first rule that was broken. The books are of no use after that, so later checks repeat it.
    pub fn check(&mut self, record: &Record) -> Result<(), Breach> {
        if self.breach.is_none() {
            self.breach = self.judge(record).err();
        }
        self.breach.clone().map_or(Ok(()), Err)
    }

    fn judge(&mut self, Record { time, call, result, events }: &Record) -> Result<(), Breach> {
        let reply = match result {
            Ok(reply) => reply,
            Err(error) => return expect_none(events).and(refusals::check_refusal(&mut self.books, call, error)),
        };
        if !(self.clock..=MAX_TIME).contains(time) {
            return Err(Breach::NotRefused(Error::InvalidTime { given: *time, earliest: self.clock }));
        }
        refusals::check_call(&mut self.books, call)?;
        self.enter_call(call, reply)?;
        self.enter_events(call, events, *time)?;
        self.clock = *time;
        Ok(())
    }

    /// Enters what a call itself changes, before its events.
    fn enter_call(&mut self, call: &Call, reply: &Reply) -> Result<(), Breach> {
        let books = &mut self.books;
        match (call, reply) {
            (Call::AddNode(spec), Reply::Node(node)) => books.nodes.add(*node, spec)?,
            (Call::Submit(spec), Reply::App { app, queue }) => {
                let leaf = books.queues.enter(&names::qualified(queue), &books.config);
                let (user, master) = (spec.user.clone(), spec.master.clone());
                books.apps.insert(*app, App { leaf, user, master, last_number: 0, attempt: Attempt::default() })?;
                books.begin_attempt(*app)?;
            }
            (Call::Ask { app, ask }, Reply::Size(size)) => {
                let expected = books.rounded(ask.size(), books.app(*app)?.leaf);
                if *size != expected {
                    return Err(Breach::WrongSize { app: *app, size: size.clone(), expected });
                }
                books.app_mut(*app)?.attempt.requests.set(ask, &expected);
            }
            (Call::AddNode(_) | Call::Submit(_) | Call::Ask { .. }, _)
            | (_, Reply::Node(_) | Reply::App { .. } | Reply::Size(_)) => {
                return Err(Breach::WrongReply(reply.clone()));
            }
            (Call::ResizeNode { node, capacity }, _) => books.nodes.resize(*node, capacity)?,
            (Call::Blacklist { app, add, remove }, _) => books.app_mut(*app)?.attempt.change_blacklist(add, remove),
            (Call::Release(container), _) => books.end_container(*container)?,
            (Call::MoveApp { app, queue }, _) => {
                let leaf = books.queues.enter(&names::qualified(queue), &books.config);
                books.move_app(*app, leaf)?;
            }
            (Call::NewAttempt(app) | Call::Finish(app), _) => books.end_attempt(*app)?,
            (Call::Reload(allocations), _) => {
                let config = Config::new(books.config.settings().clone(), (**allocations).clone());
                books.config = config.map_err(Breach::NotRefused)?;
                books.queues.reload(&books.config);
            }
            _ => {}
        }
        Ok(())
    }

    /// Checks and enters a call's events, and then what the call changes after them.
    fn enter_events(&mut self, call: &Call, events: &[Event], now: Millis) -> Result<(), Breach> {
        match *call {
            Call::Heartbeat(node) => heartbeat::check(&mut self.books, node, None, events),
            Call::Offer { node, app } => heartbeat::check(&mut self.books, node, Some(app), events),
            Call::ServeReservation(node) => match events {
                [] | [Event::Unreserved { .. }] => heartbeat::check(&mut self.books, node, None, events),
                [Event::Unreserved { app, .. }, Event::Allocated(granted)] if granted.app == *app => {
                    heartbeat::check(&mut self.books, node, None, events)
                }
                [.., last] => Err(Breach::unexpected(last)),
            },
            Call::RemoveNode(node) => self.node_leaves(node, events),
            Call::NewAttempt(app) => {
                self.attempt_ends(app, events)?;
                self.books.begin_attempt(app)
            }
            Call::Finish(app) => {
                self.attempt_ends(app, events)?;
                self.books.apps.remove(app);
                Ok(())
            }
            Call::MoveApp { .. } | Call::Reload(_) => events.iter().try_for_each(|event| match *event {
                Event::Admitted(app) => self.books.admit(app),
                _ => Err(Breach::unexpected(event)),
            }),
            Call::AdvanceTo | Call::Preempt | Call::KillDue => self.time_passes(call, events, now),
            _ => expect_none(events),
        }
    }

    fn node_leaves(&mut self, id: NodeId, events: &[Event]) -> Result<(), Breach> {
        for event in events {
            match *event {
                Event::Lost(ref container) if container.node == id => {
                    self.books.container_mut(container)?;
                    self.books.end_container(container.id)?;
                }
                Event::Unreserved { app, node } if node == id => {
                    self.books.unreserve(app, node)?;
                }
                _ => return Err(Breach::unexpected(event)),
            }
        }
        let node = self.books.nodes.remove(id)?;
        match (node.containers, node.reservation) {
            (0, None) => Ok(()),
            (0, Some(reservation)) => Err(Breach::ReservationKept { app: reservation.app, node: id }),
            (count, _) => Err(Breach::ContainersKept { node: id, count }),
        }
    }

    fn attempt_ends(&mut self, id: AppId, events: &[Event]) -> Result<(), Breach> {
        for event in events {
            match *event {
                Event::Unreserved { app, node } if app == id => {
                    self.books.unreserve(app, node)?;
                }
                Event::Admitted(app) if app != id => self.books.admit(app)?,
                _ => return Err(Breach::unexpected(event)),
            }
        }
        match self.books.app(id)?.attempt.reserved_nodes.first() {
            Some(&node) => Err(Breach::ReservationKept { app: id, node }),
            None => Ok(()),
        }
    }

    fn time_passes(&mut self, call: &Call, events: &[Event], now: Millis) -> Result<(), Breach> {
        let (marks, kills) = (!matches!(call, Call::KillDue), !matches!(call, Call::Preempt));
        let since = if matches!(call, Call::AdvanceTo) { self.clock } else { now };
        for event in events {
            match event {
                Event::Marked { container, for_app } if marks => {
                    preemption::mark(&mut self.books, container, *for_app, &(since..=now))?;
                }
                Event::Preempted(container) if kills => preemption::kill(&mut self.books, container, now)?,
                _ => return Err(Breach::unexpected(event)),
            }
        }
        if kills { preemption::check_none_overdue(&mut self.books, now) } else { Ok(()) }
    }
}

fn expect_none(events: &[Event]) -> Result<(), Breach> {
    events.first().map_or(Ok(()), |event| Err(Breach::unexpected(event)))
}
