//! Lets each queue use the narrowest key that its policy allows.

/// A structure built on one of the two widths of key.
#[derive(Clone, Debug)]
pub(super) enum ByWidth<N, W> {
    Narrow(N),
    Wide(Box<W>),
}

impl<N: Default, W: Default> ByWidth<N, W> {
    pub(super) fn empty(is_wide: bool) -> Self {
        if is_wide { Self::Wide(Box::default()) } else { Self::Narrow(N::default()) }
    }
}

/// Runs the same code on whichever width is there.
macro_rules! either_width {
    ($value:expr, $inner:ident => $body:expr) => {
        match $value {
            $crate::queue::by_width::ByWidth::Narrow($inner) => $body,
            $crate::queue::by_width::ByWidth::Wide($inner) => $body,
        }
    };
}
pub(super) use either_width;
