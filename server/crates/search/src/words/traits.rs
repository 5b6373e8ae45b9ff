use crate::{Entry, Kind, cues};

const KIND: u8 = 0b111;
const ASKS: u8 = 1 << 3;
const CORRECTS: u8 = 1 << 4;

/// An entry's kind and its part in the conversation, as the index keeps them.
#[derive(Clone, Copy)]
pub(crate) struct Traits(pub(super) u8);

impl Traits {
    pub(super) fn of(entry: &Entry) -> Self {
        let flag = |set, flag| if set { flag } else { 0 };
        Self(entry.kind as u8 | flag(cues::asks(entry.text), ASKS) | flag(cues::corrects(entry.text), CORRECTS))
    }

    pub fn is(self, kind: Kind) -> bool {
        self.0 & KIND == kind as u8
    }

    pub fn asks(self) -> bool {
        self.0 & ASKS != 0
    }

    pub fn corrects(self) -> bool {
        self.0 & CORRECTS != 0
    }
}
