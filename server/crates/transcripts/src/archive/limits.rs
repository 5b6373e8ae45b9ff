//! What an archive may unpack to, checked on its directory.

use super::Entry;

pub const MAX_UNPACKED_BYTES: u64 = 16 << 30;
pub const MAX_ENTRIES: usize = 250_000;
pub const MAX_DIRECTORY_BYTES: u64 = 48 << 20;
/// Conversations pack about tenfold. Only filler packs this well.
const MAX_RATIO: u64 = 200;
const MAX_FILLER_BYTES: u64 = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Excess {
    #[error("It unpacks to more than the limit of {} GiB.", MAX_UNPACKED_BYTES >> 30)]
    Size,
    #[error("It lists more files than the limit of {MAX_ENTRIES}, or {} MiB of names.", MAX_DIRECTORY_BYTES >> 20)]
    Entries,
    #[error(
        "It unpacks to more than the limit of {} MiB for files that are over {MAX_RATIO} times their packed size.",
        MAX_FILLER_BYTES >> 20
    )]
    Ratio,
    #[error("A file in it unpacks to more than its stated size, which is the limit for that file.")]
    Overrun,
}

/// Sums over an archive and the archives inside it.
#[derive(Default)]
pub struct Totals {
    entries: usize,
    unpacked: u64,
    filler: u64,
}

impl Totals {
    pub fn add(&mut self, entry: &Entry, will_be_parsed: bool) -> Result<(), Excess> {
        self.entries += 1;
        self.unpacked = self.unpacked.saturating_add(entry.size);
        if will_be_parsed && entry.size / MAX_RATIO > entry.packed_size {
            self.filler = self.filler.saturating_add(entry.size);
        }
        match self {
            Self { entries, .. } if *entries > MAX_ENTRIES => Err(Excess::Entries),
            Self { unpacked, .. } if *unpacked > MAX_UNPACKED_BYTES => Err(Excess::Size),
            Self { filler, .. } if *filler > MAX_FILLER_BYTES => Err(Excess::Ratio),
            _ => Ok(()),
        }
    }
}
