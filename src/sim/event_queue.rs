//! A queue of timed events that knows how many of each kind it holds.

use crate::demand::Bits;
use crate::model::Millis;

const DIGIT_BITS: u32 = 10;
const SLOTS_PER_WHEEL: usize = 1 << DIGIT_BITS;
const SLOTS: usize = Millis::BITS.div_ceil(DIGIT_BITS) as usize * SLOTS_PER_WHEEL;
const NONE: usize = usize::MAX;

/// An event that is of one of a few kinds.
pub trait EventKind {
    /// The name of each kind.
    const KINDS: &'static [&'static str];

    /// The index of this event's kind in [`Self::KINDS`]. One past the end is not counted.
    fn kind(&self) -> usize;
}

/// Events in order of time, and in order of arrival within one millisecond.
///
/// Hadoop's dispatcher walks its whole backlog to count it by type (YARN-10739). This queue adjusts
/// the counts on each push and pop, so reading them costs the same at any length.
///
/// It is a hierarchy of timing wheels. An event lies in the wheel of the highest 10-bit digit in
/// which its time differs from that of the latest pop, and drops to a finer one as its time nears.
/// Push and pop are amortised O(1), and memory follows the length. A `BinaryHeap` takes as many
/// instructions, but is slower on a long backlog, and makes large simulations up to 10% longer.
/// `docs/performance.md` has the measurements.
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
    /// The finest wheel, a list for each millisecond. Its few entries stay in the cache.
    lists: Vec<List>,
    entries: Vec<Entry<E>>,
    first_vacant: usize,
    /// The coarser wheels, whose slots are written and read in sequence.
    buckets: Vec<Bucket<E>>,
    /// Numbers the lists and then the buckets, so that the first busy slot holds the earliest event.
    busy: Bits,
    first_busy: usize,
    now: Millis,
    len: usize,
    counts: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
struct List {
    head: usize,
    tail: usize,
}

/// A link in the list of a millisecond, or in that of the vacant entries.
#[derive(Clone, Debug)]
struct Entry<E> {
    next: usize,
    event: Option<E>,
}

#[derive(Clone, Debug)]
struct Bucket<E> {
    earliest: Millis,
    events: Vec<(Millis, E)>,
}

impl<E> Bucket<E> {
    const EMPTY: Self = Self { earliest: Millis::MAX, events: Vec::new() };
}

impl<E: EventKind> EventQueue<E> {
    /// An empty queue at time 0.
    pub fn new() -> Self {
        Self {
            lists: vec![List { head: NONE, tail: NONE }; SLOTS_PER_WHEEL],
            entries: Vec::new(),
            first_vacant: NONE,
            buckets: (SLOTS_PER_WHEEL..SLOTS).map(|_| Bucket::EMPTY).collect(),
            busy: Bits::default(),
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
        self.file(time.max(self.now), event);
    }

    /// Removes the earliest event.
    #[inline]
    pub fn pop(&mut self) -> Option<(Millis, E)> {
        self.now = self.next_time()?;
        if self.first_busy >= SLOTS_PER_WHEEL {
            self.cascade();
        }
        let list = &mut self.lists[self.first_busy];
        let at = list.head;
        let Entry { next, event } =
            std::mem::replace(&mut self.entries[at], Entry { next: self.first_vacant, event: None });
        (list.head, self.first_vacant) = (next, at);
        if next == NONE {
            list.tail = NONE;
            self.leave_first_slot();
        }
        let event = event?;
        self.len -= 1;
        if let Some(count) = self.counts.get_mut(event.kind()) {
            *count = count.saturating_sub(1);
        }
        Some((self.now, event))
    }

    /// The time of the earliest event.
    #[inline]
    pub fn next_time(&self) -> Option<Millis> {
        match self.first_busy.checked_sub(SLOTS_PER_WHEEL) {
            None => Some(self.now >> DIGIT_BITS << DIGIT_BITS | self.first_busy as Millis),
            Some(bucket) => self.buckets.get(bucket).map(|bucket| bucket.earliest),
        }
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
    pub fn iter(&self) -> impl Iterator<Item = &E> {
        let later = self.buckets.iter().flat_map(|bucket| &bucket.events).map(|(_, event)| event);
        self.entries.iter().flat_map(|entry| &entry.event).chain(later)
    }

    /// Appends an event to the slot of its time.
    #[inline]
    fn file(&mut self, time: Millis, event: E) {
        let wheel = ((time ^ self.now) | 1).ilog2() / DIGIT_BITS;
        let digit = (time >> (wheel * DIGIT_BITS)) as usize % SLOTS_PER_WHEEL;
        let slot = wheel as usize * SLOTS_PER_WHEEL + digit;
        self.busy.set(slot, true);
        self.first_busy = self.first_busy.min(slot);
        if wheel > 0 {
            let bucket = &mut self.buckets[slot - SLOTS_PER_WHEEL];
            bucket.earliest = bucket.earliest.min(time);
            return bucket.events.push((time, event));
        }
        let (entry, mut at) = (Entry { next: NONE, event: Some(event) }, self.first_vacant);
        if let Some(vacant) = self.entries.get_mut(at) {
            self.first_vacant = std::mem::replace(vacant, entry).next;
        } else {
            at = self.entries.len();
            self.entries.push(entry);
        }
        let list = &mut self.lists[slot];
        match self.entries.get_mut(std::mem::replace(&mut list.tail, at)) {
            Some(last) => last.next = at,
            None => list.head = at,
        }
    }

    /// Spreads the first bucket, whose time has come, over the finer wheels.
    fn cascade(&mut self) {
        let bucket = std::mem::replace(&mut self.buckets[self.first_busy - SLOTS_PER_WHEEL], Bucket::EMPTY);
        self.leave_first_slot();
        // The finest wheel is empty, so its entries can be laid out in sequence again.
        self.entries.clear();
        self.first_vacant = NONE;
        bucket.events.into_iter().for_each(|(time, event)| self.file(time, event));
    }

    #[inline]
    fn leave_first_slot(&mut self) {
        self.busy.set(self.first_busy, false);
        self.first_busy = self.busy.first_from(self.first_busy).unwrap_or(NONE);
    }
}

impl<E: EventKind> Default for EventQueue<E> {
    fn default() -> Self {
        Self::new()
    }
}
