//! Generational handles. A handle of something that has gone is refused, never taken for another.
//! One from another scheduler cannot be told apart, and may name anything.

use slotmap::{Key, new_key_type};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        new_key_type! {
            $(#[$doc])*
            ///
            /// It is good only in the scheduler that made it, and in clones made since. It is a key of
            /// `slotmap` 1, so that crate's secondary maps take it. The default names nothing.
            pub struct $name;
        }

        impl $name {
            /// A small number that no other live handle of this kind has, for the caller's own
            /// arrays. It is given out again once this handle is stale.
            #[inline]
            pub fn index(self) -> usize {
                // slotmap does not promise this layout, so `Cargo.toml` pins its version and a test holds it.
                // Nothing in this crate relies on it.
                self.data().as_ffi() as u32 as usize
            }
        }
    )*};
}

handles! {
    /// An application, across all its attempts.
    AppId;
    /// A granted container.
    ContainerId;
    /// A node of the cluster.
    NodeId;
    /// A leaf or parent queue.
    QueueId;
}

#[cfg(test)]
mod tests {
    use slotmap::SlotMap;

    use super::AppId;

    #[test]
    fn indexes_are_small_and_distinct_and_are_given_out_again() {
        let mut live: SlotMap<AppId, ()> = SlotMap::with_key();
        let handles = [(); 3].map(|()| live.insert(()));
        assert_eq!(handles.map(AppId::index), [1, 2, 3]);
        live.remove(handles[1]);
        assert_eq!(live.insert(()).index(), 2);
    }
}
