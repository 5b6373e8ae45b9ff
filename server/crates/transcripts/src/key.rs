//! Keys for conversations and messages. Stored keys decide what a repeated import adds, so they must never change.

use sha2::{Digest, Sha256};

const MAX_ID_BYTES: usize = 64;

pub type Hash = [u8; 16];

pub fn hash(fields: &[&[u8]]) -> Hash {
    let mut hasher = Sha256::new();
    for field in fields {
        hasher.update((field.len() as u64).to_le_bytes());
        hasher.update(field);
    }
    let digest = hasher.finalize();
    std::array::from_fn(|index| digest[index])
}

pub fn hex(hash: Hash) -> String {
    format!("{:032x}", u128::from_be_bytes(hash))
}

/// Another product's id as it is, or its hash when it is long or oddly spelled.
pub fn from_id(id: &str) -> String {
    let usable = (1..=MAX_ID_BYTES).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic());
    if usable { id.to_owned() } else { hex(hash(&[id.as_bytes()])) }
}

/// A key for something that has none of its own, from what it belongs to and its number there.
pub fn numbered(owner: &str, number: u64) -> String {
    hex(hash(&[owner.as_bytes(), &number.to_le_bytes()]))
}
