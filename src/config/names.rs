//! The rules for queue names.

/// How deeply queues may nest below the root.
pub const MAX_QUEUE_DEPTH: usize = 100;

pub(crate) const ROOT: &str = "root";
pub(crate) const DEFAULT: &str = "root.default";

/// The name with `root.` in front, unless it is there already.
pub(crate) fn qualified(name: &str) -> String {
    if name == ROOT || name.starts_with("root.") { name.to_owned() } else { format!("{ROOT}.{name}") }
}

pub(crate) fn parent(name: &str) -> Option<&str> {
    name.rsplit_once('.').map(|(parent, _)| parent)
}

/// The name itself, then each ancestor up to the root.
pub(crate) fn ancestors(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| parent(name))
}

/// Whether a full name has no empty or padded part and is not nested too deeply.
pub(crate) fn is_legal(name: &str) -> bool {
    name.split('.').enumerate().all(|(depth, part)| depth <= MAX_QUEUE_DEPTH && !part.is_empty() && part.trim() == part)
}

/// Java's order of strings, which differs from Rust's above U+FFFF.
pub(crate) fn java_order(left: &str, right: &str) -> std::cmp::Ordering {
    left.encode_utf16().cmp(right.encode_utf16())
}

/// The order of a printed tree: each queue before its children, and those before its next sibling.
#[cfg(feature = "sim")]
pub(crate) fn tree_order(left: &str, right: &str) -> std::cmp::Ordering {
    left.split('.').cmp(right.split('.'))
}
