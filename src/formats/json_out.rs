//! JSON as every command writes it.

use serde::Serialize;
use serde_json::Value;

/// Goes by way of text, since `serde_json::to_value` widens an `f32` of 0.11 to 0.10999999940395355.
pub(crate) fn to_value(value: &impl Serialize) -> serde_json::Result<Value> {
    serde_json::from_str(&serde_json::to_string(value)?)
}

/// A whole document: indented, and ended by a newline.
#[cfg(feature = "cli")]
pub(crate) fn write(out: &mut dyn std::io::Write, document: &impl Serialize) -> std::io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, document)?;
    writeln!(out)
}
