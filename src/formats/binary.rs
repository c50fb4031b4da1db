//! Binary files that are easily given by mistake.

use super::InputError;

const UNPACK: &str = "unpack it, and give the file inside as it is or gzipped";
const OTHER_CODEC: &str = "unpack it with that codec, or have Spark write its event logs with \
    spark.eventLog.compression.codec=zstd";

/// The offset and bytes that mark a binary format, its name, and the remedy.
const SIGNATURES: [(usize, &[u8], &str, &str); 11] = [
    (0, b"PK\x03\x04", "a zip archive or a workbook", "unpack it, or save the sheet as CSV"),
    (0, b"\xd0\xcf\x11\xe0", "an Excel workbook", "save the sheet as CSV"),
    (0, b"PAR1", "a Parquet file", "export the table as CSV"),
    (0, b"BZh", "packed with bzip2", UNPACK),
    (0, b"\xfd7zXZ", "packed with xz", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "packed with zstd", UNPACK),
    (0, b"LZ4Block", "packed with Spark's lz4 codec", OTHER_CODEC),
    (0, b"\x82SNAPPY\0", "packed with Spark's snappy codec", OTHER_CODEC),
    (0, b"ZV\0", "packed with Spark's lzf codec", OTHER_CODEC),
    (0, b"ZV\x01", "packed with Spark's lzf codec", OTHER_CODEC),
    (257, b"ustar", "a tar archive", UNPACK),
];

/// The error for bytes that are no text, if they are of a format that can be named.
pub(super) fn named(name: &str, bytes: &[u8]) -> Option<InputError> {
    let is_marked = |offset: usize, mark: &[u8]| bytes.get(offset..).is_some_and(|rest| rest.starts_with(mark));
    let (.., what, remedy) = SIGNATURES.iter().find(|&&(offset, mark, ..)| is_marked(offset, mark))?;
    Some(InputError::new(name, format_args!("this is {what}"), *remedy))
}
