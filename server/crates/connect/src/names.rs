use sha2::{Digest, Sha256};

const MAX_NAME: usize = 64;
const MAX_CONNECTION: usize = 16;
const HASH_BYTES: usize = 6;

/// The name that a model sees for a tool, such as `notes_add_note_1f0c93ab72de`.
/// The words are for the model; the hash keeps names apart when words are cut or lost.
pub fn model_name(connection_id: &str, connection_name: &str, tool: &str) -> String {
    let hash = Sha256::new().chain_update(Sha256::digest(connection_id)).chain_update(tool).finalize();
    let hash: String = hash[..HASH_BYTES].iter().map(|byte| format!("{byte:02x}")).collect();
    let mut connection = words(connection_name).to_ascii_lowercase();
    if !connection.starts_with(|first: char| first.is_ascii_alphabetic()) {
        connection.insert_str(0, "service_");
    }
    connection.truncate(MAX_CONNECTION);
    let mut name = words(&format!("{connection}_{tool}"));
    name.truncate(MAX_NAME - hash.len() - 1);
    format!("{name}_{hash}")
}

fn words(text: &str) -> String {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}
