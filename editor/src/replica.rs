//! One person's copy of a shared text.

use std::collections::HashSet;
use std::sync::Arc;

use yrs::sync::Clock;
use yrs::updates::decoder::Decode;
use yrs::updates::encoder::Encode;
use yrs::{
    Assoc, Doc, GetString, IndexedSequence, OffsetKind, ReadTxn, StateVector, StickyIndex, Text, TextRef, Transact,
    UndoManager, Update,
};

use crate::selection::Anchor;
use crate::splice::Splice;

/// The name of the document's one root, which the server also knows.
const ROOT: &str = "text";
/// The origin of this person's transactions, which alone can be undone.
const OWN: &str = "own";
/// Edits closer together than this are undone as one.
const UNDO_PAUSE_MS: u64 = 500;

pub struct Replica {
    history: UndoManager,
    text: TextRef,
    doc: Doc,
}

impl Replica {
    pub fn new(milliseconds: impl Clock + 'static) -> Self {
        let doc = Doc::with_options(yrs::Options { offset_kind: OffsetKind::Utf16, ..Default::default() });
        let text = doc.get_or_insert_text(ROOT);
        let mut history = UndoManager::with_options(yrs::undo::Options {
            capture_timeout_millis: UNDO_PAUSE_MS,
            tracked_origins: HashSet::from([OWN.into()]),
            capture_transaction: None,
            timestamp: Arc::new(milliseconds),
            init_undo_stack: Vec::new(),
            init_redo_stack: Vec::new(),
        });
        history.expand_scope(&doc, &text);
        Self { history, text, doc }
    }

    pub fn text(&self) -> String {
        self.text.get_string(&self.doc.transact())
    }

    /// Returns the update that tells others of it.
    pub fn edit(&mut self, splice: &Splice) -> Vec<u8> {
        let mut edit = self.doc.transact_mut_with(OWN);
        if splice.removed > 0 {
            self.text.remove_range(&mut edit, splice.start, splice.removed);
        }
        self.text.insert(&mut edit, splice.start, &splice.inserted);
        edit.encode_update_v1()
    }

    /// Returns the update, if there was anything to undo.
    pub fn undo(&mut self) -> Option<Vec<u8>> {
        self.travel(UndoManager::undo_blocking)
    }

    pub fn redo(&mut self) -> Option<Vec<u8>> {
        self.travel(UndoManager::redo_blocking)
    }

    fn travel(&mut self, step: fn(&mut UndoManager) -> bool) -> Option<Vec<u8>> {
        let before = self.doc.transact().state_vector();
        step(&mut self.history).then(|| self.doc.transact().encode_diff_v1(&before))
    }

    /// Takes in someone else's update. `None` if it can't be read.
    pub fn merge(&mut self, update: &[u8]) -> Option<()> {
        self.doc.transact_mut().apply_update(Update::decode_v1(update).ok()?).ok()
    }

    pub fn state_vector(&self) -> Vec<u8> {
        self.doc.transact().state_vector().encode_v1()
    }

    /// Whether it has any insertion that a copy with this state vector lacks.
    pub fn is_ahead_of(&self, state_vector: &[u8]) -> bool {
        let other = StateVector::decode_v1(state_vector).unwrap_or_default();
        self.doc.transact().state_vector().iter().any(|(client, clock)| *clock > other.get(client))
    }

    /// Everything that a copy with this state vector may lack.
    pub fn since(&self, state_vector: &[u8]) -> Vec<u8> {
        self.doc.transact().encode_diff_v1(&StateVector::decode_v1(state_vector).unwrap_or_default())
    }

    /// The character on the given `side` of an offset.
    pub fn anchor(&self, offset: u32, side: Assoc) -> Anchor {
        self.text.sticky_index(&self.doc.transact(), offset, side)?.id().copied()
    }

    /// The offset that has `anchor` on the given `side`. `None` until that character has arrived.
    pub fn offset(&self, anchor: Anchor, side: Assoc) -> Option<u32> {
        let read = self.doc.transact();
        match (anchor, side) {
            (Some(id), _) => Some(StickyIndex::from_id(id, side).get_offset(&read)?.index),
            (None, Assoc::Before) => Some(0),
            (None, Assoc::After) => Some(self.text.len(&read)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair(text: &str) -> (Replica, Replica) {
        let (mut ada, mut bo) = (Replica::new(|| 1), Replica::new(|| 1));
        let start = write(&mut Replica::new(|| 1), text);
        ada.merge(&start).and(bo.merge(&start)).unwrap();
        (ada, bo)
    }

    fn write(replica: &mut Replica, text: &str) -> Vec<u8> {
        replica.edit(&Splice::between(&replica.text(), text, 0).unwrap())
    }

    #[test]
    fn undo_leaves_the_edits_of_others() {
        let (mut ada, mut bo) = pair("one two");
        bo.merge(&write(&mut ada, "one 😀")).unwrap();
        ada.merge(&write(&mut bo, "零 one 😀")).unwrap();
        bo.merge(&ada.undo().unwrap()).unwrap();
        assert_eq!([ada.text(), bo.text()], ["零 one two"; 2]);
        assert_eq!(ada.undo(), None);
        bo.merge(&ada.redo().unwrap()).unwrap();
        assert_eq!([ada.text(), bo.text()], ["零 one 😀"; 2]);
    }

    #[test]
    fn anchors_stay_with_their_characters() {
        let (mut ada, mut bo) = pair("a😀b");
        let places = [(0, Assoc::Before), (3, Assoc::Before), (4, Assoc::Before), (1, Assoc::After), (4, Assoc::After)];
        let anchors = places.map(|(offset, side)| (ada.anchor(offset, side), side));
        ada.merge(&write(&mut bo, "中文a😀b")).and(ada.merge(&write(&mut bo, "中文a😀b!"))).unwrap();
        assert_eq!(anchors.map(|(anchor, side)| ada.offset(anchor, side).unwrap()), [0, 5, 6, 3, 7]);
    }
}
