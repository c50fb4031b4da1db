//! The nodes in the order of their heartbeats, and the search for the next that is worth sending.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use slotmap::SecondaryMap;

use super::Options;
use crate::model::{Error, Millis, NodeId, NodeSpec};
use crate::reference::CheckedScheduler;

/// The table from a phase to its first turn has at most 2 to this power entries.
const PHASE_TABLE_BITS: u32 = 12;

/// One heartbeat of one node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beat {
    pub(super) time: Millis,
    pub(super) node: NodeId,
    turn: usize,
}

/// Each node has a *turn*: its index when the nodes are sorted by phase. That is also its position in the scheduler.
#[derive(Clone)]
pub(super) struct Cluster {
    interval: Millis,
    turns: Vec<(Millis, NodeId)>,
    /// The first turn whose phase, less its low `phase_shift` bits, is at least the index.
    first_turn_at: Vec<usize>,
    phase_shift: u32,
    /// The heartbeats before `next_turn` of the round that began at `round_start` are past.
    round_start: Millis,
    next_turn: usize,
    passed_until: Millis,
}

impl Cluster {
    /// Adds the nodes to the scheduler at time 0.
    pub(super) fn join(nodes: &[NodeSpec], options: &Options, scheduler: &mut CheckedScheduler) -> Result<Self, Error> {
        let interval = options.node_heartbeat;
        let mut random = ChaCha8Rng::seed_from_u64(options.seed);
        let mut turns = Vec::with_capacity(nodes.len());
        for node in nodes {
            turns.push((random.random_range(0..interval), scheduler.add_node(0, node.clone())?));
        }
        turns.sort_by_key(|&(phase, _)| phase);
        let phases: SecondaryMap<NodeId, Millis> = turns.iter().map(|&(phase, node)| (node, phase)).collect();
        scheduler.sort_nodes_by_key(|node| phases[node]);

        let phase_shift = (interval.ilog2() + 1).saturating_sub(PHASE_TABLE_BITS);
        let first_turn_at = (0..=interval >> phase_shift)
            .map(|coarse| turns.partition_point(|&(phase, _)| phase >> phase_shift < coarse))
            .collect();
        Ok(Self { interval, turns, first_turn_at, phase_shift, round_start: 0, next_turn: 0, passed_until: 0 })
    }

    /// The first heartbeat, not yet past, of a node that wants one.
    #[inline]
    pub(super) fn next_wanted_beat(&self, scheduler: &mut CheckedScheduler) -> Option<Beat> {
        scheduler.first_wanting_heartbeat(self.next_turn).map(|turn| self.next_beat_of(turn))
    }

    /// The first heartbeat, not yet past, of a node that is still there.
    pub(super) fn next_live_beat(&self, scheduler: &CheckedScheduler) -> Option<Beat> {
        let mut round = (self.next_turn..self.turns.len()).chain(0..self.next_turn);
        round.find(|&turn| scheduler.node(self.turns[turn].1).is_ok()).map(|turn| self.next_beat_of(turn))
    }

    #[inline]
    fn next_beat_of(&self, turn: usize) -> Beat {
        let round_start = if turn < self.next_turn { self.round_start + self.interval } else { self.round_start };
        let (phase, node) = self.turns[turn];
        Beat { time: round_start + phase, node, turn }
    }

    /// Puts this heartbeat and all before it in the past.
    #[inline]
    pub(super) fn pass(&mut self, beat: Beat) {
        self.round_start = beat.time - self.turns[beat.turn].0;
        self.next_turn = beat.turn + 1;
        self.passed_until = beat.time;
    }

    /// Puts every heartbeat before `time` in the past.
    #[inline]
    pub(super) fn pass_until(&mut self, time: Millis) {
        if time <= self.passed_until {
            return;
        }
        self.passed_until = time;
        if time - self.round_start >= self.interval {
            self.round_start = time - time % self.interval;
        }
        let phase = time - self.round_start;
        self.next_turn = self.first_turn_at[(phase >> self.phase_shift) as usize];
        while self.turns.get(self.next_turn).is_some_and(|&(earlier, _)| earlier < phase) {
            self.next_turn += 1;
        }
    }
}
