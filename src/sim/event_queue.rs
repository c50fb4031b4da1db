//! A queue of timed events that knows how many of each kind it holds.

use super::bits::Bits;
use crate::model::Millis;

const DIGIT_BITS: u32 = 12;
const SLOTS_PER_WHEEL: usize = 1 << DIGIT_BITS;
const SLOTS: usize = Millis::BITS.div_ceil(DIGIT_BITS) as usize * SLOTS_PER_WHEEL;
const NONE: usize = usize::MAX;

/// An event that is of one of a few kinds.
pub trait EventKind {
    /// The name of each kind.
    const KINDS: &'static [&'static str];

    /// The place of this event's kind in [`Self::KINDS`]. One past the end is not counted.
    fn kind(&self) -> usize;
}

/// Events in order of time, and in order of arrival within one millisecond.
///
/// Hadoop's dispatcher walks its whole backlog to count it by type (YARN-10739). This queue adjusts
/// the counts on each push and pop, so reading them costs the same at any length.
///
/// It is a hierarchy of timing wheels. An event lies in the wheel of the highest 12-bit digit in
/// which its time differs from that of the latest pop, and drops to a finer one as its time nears.
/// Push and pop are amortised O(1), and allocate only when the queue is longer than ever before.
///
/// ```
/// use yarn_fair::sim::{EventKind, EventQueue};
///
/// #[derive(Debug, PartialEq)]
/// enum Signal { Start, Stop }
///
/// impl EventKind for Signal {
///     const KINDS: &[&str] = &["start", "stop"];
///     fn kind(&self) -> usize { usize::from(*self == Signal::Stop) }
/// }
///
/// let mut queue = EventQueue::new();
/// queue.push(60_000, Signal::Stop);
/// queue.push(5, Signal::Start);
/// assert_eq!(queue.pop(), Some((5, Signal::Start)));
/// assert!(queue.counts().eq([("start", 0), ("stop", 1)]));
/// ```
#[derive(Clone, Debug)]
pub struct EventQueue<E> {
    entries: Vec<Entry<E>>,
    first_vacant: usize,
    /// The finest wheel first, so that the first busy slot holds the earliest event.
    slots: Vec<Slot>,
    busy: Bits,
    first_busy: usize,
    now: Millis,
    len: usize,
    counts: Vec<usize>,
}

/// A link in the list of a slot, or in that of the vacant entries.
#[derive(Clone, Debug)]
struct Entry<E> {
    time: Millis,
    next: usize,
    event: Option<E>,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    head: usize,
    tail: usize,
    earliest: Millis,
}

impl Slot {
    const EMPTY: Self = Self { head: NONE, tail: NONE, earliest: Millis::MAX };
}

impl<E: EventKind> EventQueue<E> {
    /// An empty queue at time 0.
    pub fn new() -> Self {
        Self {
            entries: Vec::new(),
            first_vacant: NONE,
            slots: vec![Slot::EMPTY; SLOTS],
            busy: Bits::new(SLOTS),
            first_busy: NONE,
            now: 0,
            len: 0,
            counts: vec![0; E::KINDS.len()],
        }
    }

    /// Adds an event. A time before that of the latest pop is raised to it.
    #[inline]
    pub fn push(&mut self, time: Millis, event: E) {
        self.len += 1;
        if let Some(count) = self.counts.get_mut(event.kind()) {
            *count += 1;
        }
        let entry = Entry { time: time.max(self.now), next: NONE, event: Some(event) };
        let mut at = self.first_vacant;
        if let Some(vacant) = self.entries.get_mut(at) {
            self.first_vacant = std::mem::replace(vacant, entry).next;
        } else {
            at = self.entries.len();
            self.entries.push(entry);
        }
        self.file(at);
    }

    /// Removes the earliest event.
    #[inline]
    pub fn pop(&mut self) -> Option<(Millis, E)> {
        self.now = self.next_time()?;
        if self.first_busy >= SLOTS_PER_WHEEL {
            self.cascade();
        }
        let at = self.slots[self.first_busy].head;
        let next = std::mem::replace(&mut self.entries[at].next, self.first_vacant);
        self.first_vacant = at;
        if next == NONE {
            self.clear_first_slot();
        } else {
            self.slots[self.first_busy].head = next;
        }
        let event = self.entries[at].event.take()?;
        self.len -= 1;
        if let Some(count) = self.counts.get_mut(event.kind()) {
            *count = count.saturating_sub(1);
        }
        Some((self.now, event))
    }

    /// The time of the earliest event.
    #[inline]
    pub fn next_time(&self) -> Option<Millis> {
        self.slots.get(self.first_busy).map(|slot| slot.earliest)
    }

    /// How many events wait.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no event waits.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The name of each kind, and how many such events wait.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, usize)> {
        E::KINDS.iter().copied().zip(self.counts.iter().copied())
    }

    /// Walks the waiting events, in no useful order.
    pub fn iter(&self) -> impl Iterator<Item = (Millis, &E)> {
        self.entries.iter().filter_map(|entry| Some((entry.time, entry.event.as_ref()?)))
    }

    /// Appends an entry to the slot of its time.
    #[inline]
    fn file(&mut self, at: usize) {
        let time = self.entries[at].time;
        let wheel = ((time ^ self.now) | 1).ilog2() / DIGIT_BITS;
        let digit = (time >> (wheel * DIGIT_BITS)) as usize % SLOTS_PER_WHEEL;
        let number = wheel as usize * SLOTS_PER_WHEEL + digit;
        let slot = &mut self.slots[number];
        if let Some(last) = self.entries.get_mut(slot.tail) {
            last.next = at;
        } else {
            slot.head = at;
            self.busy.set(number, true);
            self.first_busy = self.first_busy.min(number);
        }
        slot.tail = at;
        slot.earliest = slot.earliest.min(time);
    }

    /// Spreads the first slot, whose time has come, over the finer wheels.
    fn cascade(&mut self) {
        let mut at = self.slots[self.first_busy].head;
        self.clear_first_slot();
        while at != NONE {
            let next = std::mem::replace(&mut self.entries[at].next, NONE);
            self.file(at);
            at = next;
        }
    }

    #[inline]
    fn clear_first_slot(&mut self) {
        self.slots[self.first_busy] = Slot::EMPTY;
        self.busy.set(self.first_busy, false);
        self.first_busy = self.busy.first_from(self.first_busy).unwrap_or(NONE);
    }
}

impl<E: EventKind> Default for EventQueue<E> {
    fn default() -> Self {
        Self::new()
    }
}
