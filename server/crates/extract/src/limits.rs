//! Every limit that `docs/files.md` states.

use std::time::Duration;

const MIB: u64 = 1 << 20;

pub const MAX_FILE_BYTES: u64 = 200 * MIB;
/// Room for the largest text file, which grows by half if it is Chinese in UTF-16.
pub const MAX_PLAIN_TEXT_BYTES: u64 = MAX_FILE_BYTES * 3 / 2;
pub const MAX_TEXT_BYTES: u64 = 64 * MIB;
pub const MAX_UNPACKED_BYTES: u64 = 1024 * MIB;
pub const MAX_ENTRIES: u64 = 10_000;
/// An archive in an archive is opened, and none below that.
pub const MAX_DEPTH: u8 = 1;

pub const MAX_PIXELS: u64 = 100_000_000;
pub const MAX_PICTURE_SIDE: u32 = 1568;
pub const MAX_PICTURE_BYTES: usize = 3_500_000;

pub const MAX_CHILDREN: usize = 2;
/// The allocator reserves 1 GiB at the start, which counts towards this, and then serves from it.
pub const MAX_MEMORY_BYTES: u64 = 1280 * MIB;
pub const MAX_CPU_SECONDS: u64 = 60;
/// Longer than the CPU's share, since a child gives way on a busy machine.
pub const MAX_TIME: Duration = Duration::from_secs(300);
