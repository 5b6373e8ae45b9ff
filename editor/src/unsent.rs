//! The edits that the server has not confirmed.

#[derive(Default)]
pub struct Unsent {
    /// Sent at least once, with no answer yet.
    offered: Option<Vec<u8>>,
    newer: Option<Vec<u8>>,
}

impl Unsent {
    pub fn add(&mut self, update: Vec<u8>) {
        self.newer = merged(self.newer.take(), Some(update));
    }

    pub fn is_empty(&self) -> bool {
        self.offered.is_none() && self.newer.is_none()
    }

    /// All of them, as one update.
    pub fn all(&self) -> Option<Vec<u8>> {
        merged(self.offered.clone(), self.newer.clone())
    }

    /// What to send now. Edits that are added from here on outlast [`Self::confirm`].
    pub fn offer(&mut self) -> Option<Vec<u8>> {
        self.offered = merged(self.offered.take(), self.newer.take());
        self.offered.clone()
    }

    pub fn confirm(&mut self) {
        self.offered = None;
    }
}

fn merged(older: Option<Vec<u8>>, newer: Option<Vec<u8>>) -> Option<Vec<u8>> {
    match (older, newer) {
        (Some(older), Some(newer)) => Some(yrs::merge_updates_v1([older, newer]).expect("yrs has read both before")),
        (older, newer) => older.or(newer),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replica::Replica;
    use crate::splice::Splice;

    #[test]
    fn a_lost_offer_is_repeated_and_a_later_edit_is_kept() {
        let (mut writer, mut server, mut unsent) = (Replica::new(|| 1), Replica::new(|| 1), Unsent::default());
        let mut letter = |start, letter: &str| writer.edit(&Splice { start, removed: 0, inserted: letter.into() });
        unsent.add(letter(0, "a"));
        unsent.offer();
        unsent.add(letter(1, "b"));
        server.merge(&unsent.offer().unwrap()).unwrap();
        unsent.add(letter(2, "c"));
        unsent.confirm();
        assert_eq!(server.text(), "ab");
        server.merge(&unsent.offer().unwrap()).unwrap();
        unsent.confirm();
        assert_eq!((server.text().as_str(), unsent.is_empty()), ("abc", true));
    }
}
