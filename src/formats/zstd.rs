//! Unpacks zstd as Spark writes it: frame after frame, the last of which may be cut short.

use std::io::{self, BufRead, Read};

use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

pub(super) const MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// An empty block that ends a frame, and room for a checksum.
const LAST_BLOCK: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

pub(super) struct Decoder<R> {
    packed: R,
    frame: FrameDecoder,
    is_cut_short: bool,
}

impl<R: BufRead> Decoder<R> {
    pub(super) fn new(packed: R) -> Self {
        Self { packed, frame: FrameDecoder::new(), is_cut_short: false }
    }
}

impl<R: BufRead> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self { packed, frame, is_cut_short } = self;
        let bad = |cause: &dyn std::fmt::Display| io::Error::other(format!("bad zstd data: {cause}"));
        while frame.can_collect() == 0 {
            if *is_cut_short {
                return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the zstd data is cut short"));
            }
            let step = if frame.is_finished() {
                if frame.get_checksum_from_data().is_some_and(|sum| Some(sum) != frame.get_calculated_checksum()) {
                    return Err(bad(&"its checksum is wrong"));
                }
                if packed.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                frame.reset(&mut *packed)
            } else {
                frame.decode_blocks(&mut *packed, BlockDecodingStrategy::UptoBlocks(1)).map(drop)
            };
            if let Err(cause) = step {
                if !packed.fill_buf()?.is_empty() {
                    return Err(bad(&cause));
                }
                *is_cut_short = true;
                // The decoder holds back a window's worth of text until its frame ends.
                if !frame.is_finished() {
                    frame.decode_blocks(&LAST_BLOCK[..], BlockDecodingStrategy::All).map_err(|cause| bad(&cause))?;
                }
            }
        }
        frame.read(buffer)
    }
}
