//! The one type of message that timely carries between hosts.

use std::io::Write;

use timely_bytes::arc::{Bytes, BytesMut};
use timely_communication::Bytesable;

/// Timely's buffers hold 1 MiB, and grow for good to fit a longer message, so a parcel travels in pieces.
/// Eight of this size fill a buffer, with their framing.
const LONGEST_BODY: usize = (128 << 10) - 64;

/// After the body come `to_follow`, `source` and `kind`.
const TRAILER_BYTES: usize = 10;
pub(super) const LONGEST_PIECE: usize = LONGEST_BODY + TRAILER_BYTES;

/// The last byte of a piece, so that one that was cut short and filled up with zeros is `Nothing`.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// Serves as the heartbeat.
    Nothing = 0,
    /// Part of what one host sends to another in one exchange.
    Parcel = 1,
    /// The message of a loss.
    Loss = 2,
}

pub(super) struct Piece {
    pub body: Bytes,
    /// How many bytes of the same parcel are still to come.
    pub to_follow: usize,
    pub source: usize,
    pub kind: Kind,
}

impl Piece {
    /// Cuts `content` into at least one piece, without copying it.
    pub fn cut(content: Vec<u8>, source: usize, kind: Kind) -> impl Iterator<Item = Self> {
        let count = content.len().div_ceil(LONGEST_BODY).max(1);
        let mut rest = BytesMut::from(content).freeze();
        (0..count).map(move |_| {
            let body = rest.extract_to(rest.len().min(LONGEST_BODY));
            Self { body, to_follow: rest.len(), source, kind }
        })
    }
}

impl Bytesable for Piece {
    fn from_bytes(mut bytes: Bytes) -> Self {
        let body = bytes.extract_to(bytes.len().saturating_sub(TRAILER_BYTES));
        let [to_follow @ .., source, kind]: [u8; TRAILER_BYTES] = bytes[..].try_into().unwrap_or_default();
        let kind = [Kind::Parcel, Kind::Loss].into_iter().find(|&known| known as u8 == kind).unwrap_or(Kind::Nothing);
        Self { body, to_follow: u64::from_le_bytes(to_follow) as usize, source: source.into(), kind }
    }

    fn length_in_bytes(&self) -> usize {
        self.body.len() + TRAILER_BYTES
    }

    fn into_bytes<W: Write>(&self, writer: &mut W) {
        for part in [&self.body[..], &(self.to_follow as u64).to_le_bytes(), &[self.source as u8, self.kind as u8]] {
            writer.write_all(part).expect("timely reserves the length of a message");
        }
    }
}
