//! Keeps users' text from acting as anything but text.

pub(crate) use crate::explain::words::printable;
