//! One shared text as a yrs document. It lives for one request, so a refused change leaves nothing behind.

use cothread_app::wire::MAX_SHARED_TEXT_LENGTH;
use serde::{Deserialize, Serialize};
use yrs::encoding::write::Write;
use yrs::updates::decoder::Decode;
use yrs::updates::encoder::{Encode, Encoder, EncoderV1};
use yrs::{
    ClientID, Doc, GetString, ID, IdSet, OffsetKind, ReadTxn, Snapshot, StateVector, Text, TextRef, Transact,
    TransactionMut, Update,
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

/// Who typed a character, and how many UTF-16 units they had typed before. It stays the same wherever that moves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stamp(pub u64, pub u32);

#[derive(Clone, Copy)]
pub struct Letter {
    pub value: char,
    pub stamp: Stamp,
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

    pub fn state(&self) -> Vec<u8> {
        self.since(&StateVector::default())
    }

    pub fn letters(&self) -> Vec<Letter> {
        let (mut edit, mut letters) = (self.doc.transact_mut(), Vec::new());
        let now = edit.snapshot();
        // Against nothing, every run of text is a change that names its origin.
        for run in self.text.diff_range(&mut edit, Some(&now), Some(&Snapshot::default()), |change| change.id) {
            let Some(ID { client, mut clock }) = run.ychange else { continue };
            for value in run.insert.to_string(&edit).chars() {
                letters.push(Letter { value, stamp: Stamp(client.get(), clock) });
                clock += value.len_utf16() as u32;
            }
        }
        letters
    }

    /// `offset` is in UTF-16 units. Returns the stamp of the first character.
    pub fn insert(&self, offset: u32, text: &str) -> Stamp {
        let (client, mut edit) = (self.doc.client_id(), self.doc.transact_mut());
        let (clock, offset) = (edit.state_vector().get(&client), offset.min(self.text.len(&edit)));
        self.text.insert(&mut edit, offset, text);
        Stamp(client.get(), clock)
    }

    pub fn erase(&self, letters: impl Iterator<Item = Letter>) -> Result<()> {
        let mut ids = IdSet::new();
        for Letter { value, stamp: Stamp(client, clock) } in letters {
            ids.insert(ID::new(ClientID::new(client), clock), value.len_utf16() as u32);
        }
        apply(&mut self.doc.transact_mut(), deletion_by_id(&ids)?)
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

        let state = self.state();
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
    Ok(document.state())
}

/// What a stored document says.
pub fn plain_text(state: &[u8]) -> Result<String> {
    Ok(Document::load(state)?.content())
}

fn apply(edit: &mut TransactionMut, update: Update) -> Result<()> {
    edit.apply_update(update).map_err(|error| malformed(&error.to_string()))?;
    if edit.has_missing_updates() { Err(out_of_step()) } else { Ok(()) }
}

fn deletion_of(covered: &StateVector) -> Result<Update> {
    let mut ids = IdSet::new();
    covered.iter().filter(|(_, clock)| **clock > 0).for_each(|(client, clock)| ids.insert(ID::new(*client, 0), *clock));
    deletion_by_id(&ids)
}

/// An update with no blocks.
fn deletion_by_id(ids: &IdSet) -> Result<Update> {
    let mut encoder = EncoderV1::new();
    encoder.write_var(0u32);
    ids.encode(&mut encoder);
    Update::decode_v1(&encoder.to_vec()).map_err(Problem::internal)
}
