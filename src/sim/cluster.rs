//! The nodes in the order of their heartbeats, and the search for the next that is worth sending.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use slotmap::SecondaryMap;

use super::Options;
use super::bits::Bits;
use crate::model::{Error, Millis, NodeId, NodeSpec, Resources};
use crate::reference::CheckedScheduler;
use crate::scheduler::{Appetite, FairScheduler};

/// How many sizes keep their set of nodes. One more evicts the least recently used.
const KEPT_ROOMS: usize = 8;
/// The table from a phase to its first turn has at most 2 to this power entries.
const PHASE_TABLE_BITS: u32 = 12;

/// One heartbeat of one node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beat {
    pub(super) time: Millis,
    pub(super) node: NodeId,
    turn: usize,
}

/// Each node has a *turn*: its index when the nodes are sorted by phase. The sets hold turns.
#[derive(Clone)]
pub(super) struct Cluster {
    interval: Millis,
    turns: Vec<(Millis, NodeId)>,
    turn_of_node: SecondaryMap<NodeId, usize>,
    /// The first turn whose phase, less its low `phase_shift` bits, is at least the index.
    first_turn_at: Vec<usize>,
    phase_shift: u32,
    alive: Bits,
    claimed: Bits,
    /// For each size lately wanted, the latest first: the nodes that have that much free, or a claim.
    rooms: Vec<(Resources, Bits)>,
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

        let mut turn_of_node = SecondaryMap::new();
        let mut alive = Bits::new(turns.len());
        for (turn, (_, node)) in turns.iter().enumerate() {
            turn_of_node.insert(*node, turn);
            alive.set(turn, true);
        }
        let phase_shift = (interval.ilog2() + 1).saturating_sub(PHASE_TABLE_BITS);
        let first_turn_at = (0..=interval >> phase_shift)
            .map(|coarse| turns.partition_point(|&(phase, _)| phase >> phase_shift < coarse))
            .collect();
        Ok(Self {
            interval,
            claimed: Bits::new(turns.len()),
            turns,
            turn_of_node,
            first_turn_at,
            phase_shift,
            alive,
            rooms: Vec::new(),
            round_start: 0,
            next_turn: 0,
            passed_until: 0,
        })
    }

    /// The first heartbeat, not yet past, of a node that suits the appetite.
    #[inline]
    pub(super) fn next_beat(&mut self, appetite: &Appetite, scheduler: &FairScheduler) -> Option<Beat> {
        let wanted = match appetite {
            Appetite::Nothing => &self.claimed,
            Appetite::Room(size) => {
                if self.rooms.first().is_none_or(|(latest, _)| latest != size) {
                    self.bring_room_forward(size, scheduler);
                }
                &self.rooms[0].1
            }
            Appetite::AnyNode => &self.alive,
        };
        let (round_start, turn) = match wanted.first_from(self.next_turn) {
            Some(turn) => (self.round_start, turn),
            None => (self.round_start + self.interval, wanted.first_from(0)?),
        };
        let (phase, node) = self.turns[turn];
        Some(Beat { time: round_start + phase, node, turn })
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

    /// Must follow whatever may have given a node room or a claim, or taken it away.
    #[inline]
    pub(super) fn refresh(&mut self, node: NodeId, scheduler: &FairScheduler) {
        let turn = self.turn_of_node[node];
        let Ok(node) = scheduler.node(node) else {
            self.alive.set(turn, false);
            self.claimed.set(turn, false);
            self.rooms.iter_mut().for_each(|(_, nodes)| nodes.set(turn, false));
            return;
        };
        let has_claims = node.has_claims();
        self.claimed.set(turn, has_claims);
        for (size, nodes) in &mut self.rooms {
            nodes.set(turn, has_claims || size.fits_in(node.free()));
        }
    }

    #[cold]
    fn bring_room_forward(&mut self, size: &Resources, scheduler: &FairScheduler) {
        if let Some(at) = self.rooms.iter().position(|(kept, _)| kept == size) {
            self.rooms[..=at].rotate_right(1);
            return;
        }
        let mut nodes = Bits::new(self.turns.len());
        for node in scheduler.nodes().filter(|node| node.has_claims() || size.fits_in(node.free())) {
            nodes.set(self.turn_of_node[node.id()], true);
        }
        self.rooms.truncate(KEPT_ROOMS - 1);
        self.rooms.insert(0, (size.clone(), nodes));
    }
}
