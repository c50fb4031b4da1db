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
