//! Gives the jobs that are running at the start their containers, before any other job is submitted.

use super::Simulation;
use crate::model::{Error, NodeId};
use crate::sim::agenda::Happening;

impl Simulation {
    /// The nodes send heartbeats at time 0 for as long as that starts anything. So the limits in force hold.
    pub(super) fn resume(&mut self, jobs: impl Iterator<Item = usize>) -> Result<(), Error> {
        jobs.for_each(|job| self.agenda.plan(0, Happening::Submission(job)));
        let nodes: Vec<NodeId> = self.scheduler.nodes().map(|node| node.id()).collect();
        let mut has_grown = false;
        while has_grown || self.agenda.next_time() == Some(0) {
            while let Some(happening) = self.agenda.take_due() {
                self.happen(happening)?;
            }
            // An application is offered nothing until a tick has seen its demand.
            self.scheduler.update(0)?;
            self.absorb_events()?;
            let before = self.jobs.containers();
            for &node in &nodes {
                self.scheduler.heartbeat(0, node)?;
                self.absorb_events()?;
            }
            has_grown = self.jobs.containers() > before;
        }
        Ok(())
    }
}
