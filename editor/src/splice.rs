//! Finds the one replacement that turns a text into another.

#[derive(Debug, PartialEq)]
pub struct Splice {
    pub start: u32,
    pub removed: u32,
    pub inserted: String,
}

impl Splice {
    /// Typing leaves the `caret` after the change, which tells which "l" of "hello" is the new one.
    pub fn between(old: &str, new: &str, caret: u32) -> Option<Self> {
        if old == new {
            return None;
        }
        // Whole characters are compared, so two emoji that share a surrogate are never cut in half.
        let mut room = units(new).saturating_sub(caret);
        let same_end = old.chars().rev().zip(new.chars().rev()).take_while(|(old, new)| {
            old == new && room.checked_sub(new.len_utf16() as u32).inspect(|left| room = *left).is_some()
        });
        let end: usize = same_end.map(|(same, _)| same.len_utf8()).sum();
        let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);
        let same_start = old.chars().zip(new.chars()).take_while(|(old, new)| old == new);
        let start: usize = same_start.map(|(same, _)| same.len_utf8()).sum();
        Some(Self { start: units(&old[..start]), removed: units(&old[start..]), inserted: new[start..].to_owned() })
    }

    pub fn end(&self) -> u32 {
        self.start + units(&self.inserted)
    }

    pub fn grows(&self) -> bool {
        units(&self.inserted) > self.removed
    }

    /// Where an offset in the old text is in the new one.
    pub fn moved(&self, offset: u32) -> u32 {
        if offset <= self.start { offset } else { self.end() + offset.saturating_sub(self.start + self.removed) }
    }
}

pub fn units(text: &str) -> u32 {
    text.chars().map(|letter| letter.len_utf16() as u32).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn splice(start: u32, removed: u32, inserted: &str) -> Option<Splice> {
        Some(Splice { start, removed, inserted: inserted.into() })
    }

    #[test]
    fn the_caret_tells_equal_letters_apart() {
        assert_eq!(Splice::between("helo", "hello", 3), splice(2, 0, "l"));
        assert_eq!(Splice::between("helo", "hello", 4), splice(3, 0, "l"));
        assert_eq!(Splice::between("aaa", "aa", 0), splice(0, 1, ""));
        assert_eq!(Splice::between("same", "same", 2), None);
    }

    #[test]
    fn emoji_are_replaced_whole() {
        assert_eq!(Splice::between("中😀b", "中😁b", 3), splice(1, 2, "😁"));
        assert_eq!(Splice::between("😀😀", "😀", 2), splice(2, 2, ""));
    }
}
