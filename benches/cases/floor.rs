//! The least that a cycle needs: two changes of key in an ordered structure, and nothing else.

use std::time::{Duration, Instant};

/// A tournament tree in a flat array, with 128-bit keys: usage above, slot below.
pub struct Floor {
    tree: Vec<u128>,
    /// The owner of each running task.
    live: Vec<u32>,
    random: fastrand::Rng,
}

impl Floor {
    pub fn new(apps: usize) -> Self {
        let mut floor = Self {
            tree: vec![u128::MAX; 2 * apps.next_power_of_two()],
            live: Vec::new(),
            random: fastrand::Rng::with_seed(1),
        };
        for slot in 0..apps as u32 {
            let tasks = floor.random.usize(0..=3);
            floor.live.extend(std::iter::repeat_n(slot, tasks));
            floor.set(slot, tasks as u128 * task(slot) + u128::from(slot));
        }
        floor
    }

    pub fn time(&mut self, cycles: u64) -> Duration {
        let start = Instant::now();
        for _ in 0..cycles {
            let winner = self.tree[1] as u32;
            self.set(winner, self.tree[1] + task(winner));
            self.live.push(winner);
            let loser = self.live.swap_remove(self.random.usize(..self.live.len()));
            self.set(loser, self.tree[self.tree.len() / 2 + loser as usize] - task(loser));
        }
        start.elapsed()
    }

    fn set(&mut self, slot: u32, key: u128) {
        let mut node = self.tree.len() / 2 + slot as usize;
        self.tree[node] = key;
        while node > 1 {
            node /= 2;
            self.tree[node] = self.tree[2 * node].min(self.tree[2 * node + 1]);
        }
    }
}

/// 1, 2 or 4 GB, in the key's upper half.
fn task(slot: u32) -> u128 {
    1 << (64 + 10 + slot % 3)
}
