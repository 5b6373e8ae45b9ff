//! One shared text as a yrs document. It lives for one request, so a refused change leaves nothing behind.

use cothread_app::wire::MAX_SHARED_TEXT_LENGTH;
use yrs::encoding::write::Write;
use yrs::updates::decoder::Decode;
use yrs::updates::encoder::{Encode, Encoder, EncoderV1};
use yrs::{
    Doc, GetString, ID, IdSet, OffsetKind, ReadTxn, StateVector, Text, TextRef, Transact, TransactionMut, Update,
};

use super::encoding::{self, MAX_ENCODED_BYTES, ROOT, malformed, out_of_step};
use crate::problem::{Problem, Result};

pub struct Document {
    text: TextRef,
    doc: Doc,
}

pub struct Changed {
    /// The whole document, without the text that was deleted.
    pub state: Vec<u8>,
    /// What was new in the change.
    pub update: Vec<u8>,
    pub deletes: bool,
}

impl Document {
    pub fn load(state: &[u8]) -> Result<Self> {
        let doc = Doc::with_options(yrs::Options { offset_kind: OffsetKind::Utf16, ..Default::default() });
        let text = doc.get_or_insert_text(ROOT);
        let state = Update::decode_v1(state).map_err(Problem::internal)?;
        doc.transact_mut().apply_update(state).map_err(Problem::internal)?;
        Ok(Self { text, doc })
    }

    pub fn content(&self) -> String {
        self.text.get_string(&self.doc.transact())
    }

    pub fn state_vector(&self) -> Vec<u8> {
        self.doc.transact().state_vector().encode_v1()
    }

    pub fn since(&self, state_vector: &StateVector) -> Vec<u8> {
        self.doc.transact().encode_diff_v1(state_vector)
    }

    /// Applies a caller's `update`, then deletes every character that `clear` covers. `None` if nothing was new.
    pub fn change(self, update: Option<&str>, clear: Option<&StateVector>) -> Result<Option<Changed>> {
        let mut edit = self.doc.transact_mut();
        if let Some(update) = update {
            let update = encoding::update(update, &edit.state_vector())?;
            apply(&mut edit, update)?;
        }
        if let Some(clear) = clear {
            apply(&mut edit, deletion_of(clear)?)?;
        }
        let length = self.text.len(&edit);
        if length > MAX_SHARED_TEXT_LENGTH {
            let detail = format!("The text would have {length} characters; the limit is {MAX_SHARED_TEXT_LENGTH}.");
            return Err(Problem::invalid("too_long", detail));
        }
        let deletes = !edit.delete_set().is_empty();
        if !deletes && edit.insert_set().is_empty() {
            return Ok(None);
        }
        // Committing is what drops deleted text.
        edit.commit();
        let update = edit.encode_update_v1();
        drop(edit);

        let state = self.since(&StateVector::default());
        if state.len() > MAX_ENCODED_BYTES {
            let detail = format!("The text and the marks of its edits would pass {} MiB.", MAX_ENCODED_BYTES >> 20);
            return Err(Problem::too_large(detail));
        }
        // Blocks that name impossible neighbours can land elsewhere when they are read in another order.
        let reloaded = Self::load(&state)?;
        if reloaded.doc.transact().has_missing_updates() || reloaded.content() != self.content() {
            return Err(malformed("its blocks contradict each other"));
        }
        Ok(Some(Changed { state, update, deletes }))
    }
}

/// A stored document that says `text`.
pub fn saying(text: &str) -> Result<Vec<u8>> {
    let document = Document::load(Update::EMPTY_V1)?;
    document.text.insert(&mut document.doc.transact_mut(), 0, text);
    Ok(document.since(&StateVector::default()))
}

/// What a stored document says.
pub fn plain_text(state: &[u8]) -> Result<String> {
    Ok(Document::load(state)?.content())
}

fn apply(edit: &mut TransactionMut, update: Update) -> Result<()> {
    edit.apply_update(update).map_err(|error| malformed(&error.to_string()))?;
    if edit.has_missing_updates() { Err(out_of_step()) } else { Ok(()) }
}

/// An update with no blocks, which deletes by id.
fn deletion_of(covered: &StateVector) -> Result<Update> {
    let (mut ids, mut encoder) = (IdSet::new(), EncoderV1::new());
    covered.iter().filter(|(_, clock)| **clock > 0).for_each(|(client, clock)| ids.insert(ID::new(*client, 0), *clock));
    encoder.write_var(0u32);
    ids.encode(&mut encoder);
    Update::decode_v1(&encoder.to_vec()).map_err(Problem::internal)
}
