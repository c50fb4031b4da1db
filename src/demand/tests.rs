//! What the set costs, counted in merges and in summaries read.

use std::cell::Cell;

use super::{Key, NO_ITEM, ROOT, Summary, Tournament, Walk};

/// A value, then its owner.
#[derive(Clone, Debug)]
struct Plain(u32, u32);

impl Key for Plain {
    const ABSENT: Self = Self(u32::MAX, NO_ITEM);

    fn precedes(&self, other: &Self) -> bool {
        (self.0, self.1) < (other.0, other.1)
    }

    fn item(&self) -> u32 {
        self.1
    }
}

thread_local!(static MERGES: Cell<u32> = const { Cell::new(0) });

#[derive(Clone, Copy, Debug, PartialEq)]
struct Least(u32);

impl Summary for Least {
    const EMPTY: Self = Self(u32::MAX);

    fn merge(self, other: Self) -> Self {
        MERGES.set(MERGES.get() + 1);
        Self(self.0.min(other.0))
    }
}

/// 1,024 members in the order of their slots, each with the summary 5.
fn ten_levels() -> Tournament<Plain, Least> {
    Tournament::from_entries((0..1_024).map(|slot| (Plain(slot, slot), Least(5))))
}

#[test]
fn a_summary_rises_only_as_far_as_it_matters() {
    let mut set = ten_levels();
    let merges = [5, 6, 4].map(|amount| {
        MERGES.set(0);
        set.set_summary(700, Least(amount));
        MERGES.get()
    });
    assert_eq!(merges, [0, 1, 11]);
    assert_eq!(set.summary(ROOT), Least(4));
}

#[test]
fn a_search_enters_no_subtree_that_its_summary_rules_out() {
    let (mut set, reads) = (ten_levels(), Cell::new(0));
    let search = |set: &Tournament<Plain, Least>| {
        reads.set(0);
        let wanted = |Least(amount)| {
            reads.set(reads.get() + 1);
            amount < 5
        };
        (Walk::default().find(set, wanted, Some), reads.get())
    };
    assert_eq!(search(&set), (None, 2));
    set.set_summary(1_023, Least(4));
    let (found, reads) = search(&set);
    assert_eq!(found, Some(1_023));
    assert!(reads <= 4 * 11, "{reads} summaries were read");
}

#[test]
fn only_a_new_first_key_is_reported() {
    let mut set = ten_levels();
    let changes = [(0, 0), (9, 9), (9, 3), (9, 2_000), (0, 2_000), (9, 0)];
    let reported = changes.map(|(slot, value)| set.set_key(slot, Plain(value, slot)));
    assert_eq!(reported, [false, false, false, false, true, true]);
}

/// Large enough that the feature `rayon` splits the work.
#[test]
fn new_keys_for_all_give_the_order_of_a_sort() {
    let mut set: Tournament<Plain> = Tournament::from_entries((0..20_000).map(|slot| (Plain(slot, slot), ())));
    let key = |slot: u32| slot * 7_919 % 1_000;
    set.rekey(|slot| Plain(key(slot), slot));
    let (mut walked, mut sorted) = (Vec::new(), Vec::from_iter(0..20_000));
    Walk::default().find(
        &set,
        |()| true,
        |slot| {
            walked.push(slot);
            None::<()>
        },
    );
    sorted.sort_by_key(|&slot| key(slot));
    assert_eq!(walked, sorted);
}
