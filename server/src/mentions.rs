//! Finds whom a text names with `@`.

use crate::id::Id;
use crate::input::fold;

const MAX_MENTIONS: usize = 200;
/// Longer than any name, with the character after it.
const MENTION_CHARS: usize = 70;

/// The folded text after each `@` that is not part of an e-mail address.
pub fn mention_tails(text: &str) -> Vec<String> {
    let signs = text.match_indices(['@', '＠']);
    let signs = signs.filter(|(at, _)| !text[..*at].ends_with(|before: char| before.is_ascii_alphanumeric()));
    let tails = signs.map(|(at, sign)| &text[at + sign.len()..]).filter(|tail| !tail.starts_with(char::is_whitespace));
    tails.take(MAX_MENTIONS).map(|tail| fold(&tail.chars().take(MENTION_CHARS).collect::<String>())).collect()
}

/// Names may hold spaces, and Chinese puts none after them, so each mention is the longest name that fits.
pub fn named(tails: &[String], people: &[(Id, String)]) -> Vec<Id> {
    let people: Vec<(Id, String)> = people.iter().map(|(id, name)| (*id, fold(name))).collect();
    let in_word = |letter: char| letter.is_alphanumeric() && letter.len_utf8() < 3;
    let mut named = Vec::new();
    for tail in tails {
        let fits = |name: &str| {
            tail.strip_prefix(name).is_some_and(|rest| !(name.ends_with(in_word) && rest.starts_with(in_word)))
        };
        let longest = people.iter().map(|(_, name)| name).filter(|name| fits(name)).max_by_key(|name| name.len());
        named.extend(people.iter().filter(|(_, name)| Some(name) == longest).map(|(id, _)| *id));
    }
    named
}

#[cfg(test)]
mod tests {
    use super::{Id, mention_tails, named};

    #[test]
    fn a_mention_is_the_longest_name_that_ends_at_a_word() {
        let people: Vec<_> =
            ["Bo", "Bo Li", "小王", "Zoë"].into_iter().zip(1..).map(|(name, id)| (Id(id), name.to_owned())).collect();
        let cases: [(&str, &[i64]); 7] = [
            ("@bo, look", &[1]),
            ("(@Bo  Li) and @ZOE\u{308}", &[2, 4]),
            ("请＠小王看一下，@Bo也看", &[3, 1]),
            ("@Bob", &[]),
            ("@Bo Lin", &[1]),
            ("me@bo.example", &[]),
            ("@ Bo", &[]),
        ];
        for (text, ids) in cases {
            assert_eq!(named(&mention_tails(text), &people).iter().map(|id| id.0).collect::<Vec<_>>(), ids, "{text}");
        }
    }
}
