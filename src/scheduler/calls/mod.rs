//! The public calls. Each checks its arguments, moves the clock, and only then changes anything.

mod apps;
mod asks;
mod getters;
mod heartbeat;
mod nodes;
mod queues;
#[cfg(feature = "cli")]
pub(crate) mod restore;
mod sleeping;
mod time;
pub(super) mod views;

use super::decision::Opportunity;
use super::engine::EngineImpl;
use super::indexed::Indexed;
use super::observer::Observer;
use super::state::State;
use super::wanted_nodes::WantedNodes;
use crate::config::Config;
use crate::model::{Event, Millis};

/// Hadoop YARN's Fair Scheduler as a state machine.
///
/// It has no clock, thread or file. The caller passes the time, which never decreases, and takes
/// the decisions back as [`Event`]s. A refused call changes nothing, except that a rejected
/// submission may leave its queue behind, as in Hadoop. A clone is an independent fork.
///
/// | | Methods |
/// |---|---|
/// | Nodes | [`add_node`](Self::add_node), [`resize_node`](Self::resize_node), [`remove_node`](Self::remove_node), [`heartbeat`](Self::heartbeat), [`offer`](Self::offer), [`serve_reservation`](Self::serve_reservation) |
/// | Applications | [`submit`](Self::submit), [`ask`](Self::ask), [`blacklist`](Self::blacklist), [`release`](Self::release), [`set_attribute`](Self::set_attribute), [`move_app`](Self::move_app), [`new_attempt`](Self::new_attempt), [`finish`](Self::finish) |
/// | Queues | [`reload`](Self::reload), [`set_policy`](Self::set_policy) |
/// | Time | [`advance_to`](Self::advance_to), or each of [`update`](Self::update), [`preempt`](Self::preempt), [`kill_due`](Self::kill_due) and [`remove_empty_queues`](Self::remove_empty_queues) by hand |
/// | Output | [`drain_events`](Self::drain_events), [`next_deadline`](Self::next_deadline), [`wants_heartbeat`](Self::wants_heartbeat), [`nodes_wanting_heartbeat`](Self::nodes_wanting_heartbeat), [`appetite`](Self::appetite) |
/// | Why it waits | [`explain`](Self::explain), [`explainer`](Self::explainer), [`wait_cause`](Self::wait_cause), [`record_activities`](Self::record_activities), [`activities`](Self::activities) |
/// | Getters | [`app`](Self::app), [`node`](Self::node), [`queue`](Self::queue) and the like |
///
/// At each new time, call `advance_to` first, then the inputs, then `drain_events`. As in Hadoop,
/// an ask counts only from the next tick.
///
/// ```
/// use yarn_fair::{AppSpec, Ask, Config, Event, FairScheduler, NodeSpec, Resources};
///
/// let mut yarn = FairScheduler::new(Config::default());
/// let node = yarn.add_node(0, NodeSpec::new("n1", Resources::new(65_536, 16)))?;
/// let app = yarn.submit(0, AppSpec::new("etl").queue("batch"))?;
/// yarn.ask(0, app, Ask::new(Resources::new(2_000, 1)).count(100))?;
///
/// yarn.advance_to(1_000)?;
/// yarn.heartbeat(1_000, node)?;
/// let events: Vec<Event> = yarn.drain_events().collect();
/// assert!(matches!(&events[..], [Event::Allocated(granted)] if granted.size.memory() == 2_048));
/// # Ok::<(), yarn_fair::Error>(())
/// ```
#[derive(Debug)]
pub struct FairScheduler {
    pub(crate) state: State,
    pub(crate) engine: Box<dyn EngineImpl>,
    pub(crate) observer: Option<Box<dyn Observer>>,
    wanted_nodes: WantedNodes,
    /// Reusable space for one offer. It is empty between calls.
    opportunities: Vec<Opportunity>,
}

impl FairScheduler {
    /// A scheduler with no nodes and no applications, at time zero.
    pub fn new(config: Config) -> Self {
        let engine = Box::new(Indexed::default());
        Self {
            state: State::new(config),
            engine,
            observer: None,
            wanted_nodes: WantedNodes::default(),
            opportunities: Vec::new(),
        }
    }

    /// The settings, and the allocations now in force.
    pub fn config(&self) -> &Config {
        &self.state.config
    }

    /// The time of the latest call.
    pub fn now(&self) -> Millis {
        self.state.clock.now()
    }

    /// Takes the events since the last call, oldest first.
    #[inline]
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> + '_ {
        self.state.ledger.events.drain(..)
    }
}

impl Clone for FairScheduler {
    fn clone(&self) -> Self {
        let observer = self.observer.as_ref().map(|observer| observer.fork());
        Self {
            state: self.state.clone(),
            engine: self.engine.fork(),
            observer,
            wanted_nodes: self.wanted_nodes.clone(),
            opportunities: Vec::new(),
        }
    }
}
