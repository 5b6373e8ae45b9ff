//! Reads what someone typed. Quotation marks are the only syntax, and no text is refused.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;

use super::{Role, tokenize};

/// A whole question can be a query; past these limits the rest adds time and little else.
const LONGEST_QUERY: usize = 4096;
const MOST_TERMS: usize = 256;
const QUOTES: [char; 8] = ['"', '“', '”', '＂', '「', '」', '«', '»'];

/// Left out of a query that has other words.
const FILLER: &str = "a about am an and any are as at be been but by can could d did do does for from had has have he \
    her him his how i if in into is it its ll m me my of on or our re s she should so t than that the their them \
    there these they this those to us ve was we were what when where which who whom why will with would you your";

#[derive(Default)]
pub(crate) struct QueryTerms {
    pub terms: Vec<Term>,
    pub words: Vec<Word>,
    /// The word still being typed: its term, and its spelling so far.
    pub prefix: Option<(usize, String)>,
    /// Runs of spellings that a hit must hold.
    pub phrases: Vec<Vec<String>>,
    pub is_only_codes: bool,
}

pub(crate) struct Term {
    pub stem: String,
    pub role: Role,
    /// It is in the query only as part of a phrase.
    pub is_quoted: bool,
}

/// A message matches if it has any word, or all of its parts. Other terms only add to its score.
pub(crate) struct Word {
    pub term: usize,
    pub parts: Vec<usize>,
    /// An identifier or an error code, for which nothing else will do if some message has it.
    pub is_code: bool,
}

struct Typed {
    stem: String,
    spelling: String,
    parts: Vec<String>,
    range: Range<usize>,
}

pub(crate) fn is_filler(spelling: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLER.split(' ').collect());
    WORDS.contains(spelling)
}

impl QueryTerms {
    pub fn new(text: &str) -> Self {
        // A question quotes from memory, and its answer seldom repeats the words.
        if text.trim_end().ends_with(['?', '？']) {
            return Self::of_prose(text);
        }
        let text = &text[..text.floor_char_boundary(LONGEST_QUERY)];
        let marks: Vec<usize> = text.match_indices(QUOTES).map(|(at, _)| at).collect();
        let quoted: Vec<_> = marks.as_chunks().0.iter().map(|[start, end]| *start..*end).collect();
        Self::read(text, &quoted, true)
    }

    /// For a finished text: nothing is a phrase or a prefix.
    pub fn of_prose(text: &str) -> Self {
        Self::read(&text[..text.floor_char_boundary(LONGEST_QUERY)], &[], false)
    }

    fn read(text: &str, quoted: &[Range<usize>], is_being_typed: bool) -> Self {
        let (mut typed, mut characters) = (Vec::<Typed>::new(), Vec::new());
        let mut query = Self { phrases: vec![Vec::new(); quoted.len()], ..Self::default() };
        let phrase_of = |range: &Range<usize>| quoted.iter().position(|quoted| quoted.contains(&range.start));
        tokenize(text, |token| {
            if let Some(phrase) = phrase_of(&token.range).filter(|_| token.is_in_wording) {
                query.phrases[phrase].push(token.spelling.to_owned());
            }
            let (stem, spelling) = (token.stem.to_owned(), token.spelling.to_owned());
            match (token.role, typed.last_mut()) {
                (Role::Character, _) => characters.push(stem),
                (Role::Part, Some(word)) => word.parts.push(stem),
                _ => typed.push(Typed { stem, spelling, parts: Vec::new(), range: token.range }),
            }
        });
        query.phrases.retain(|phrase| !phrase.is_empty());

        let says_little = |word: &Typed| {
            // `IT` and `US` are names.
            let is_acronym = word.range.len() > 1 && !text[word.range.clone()].contains(char::is_lowercase);
            !is_acronym && phrase_of(&word.range).is_none() && is_filler(&word.spelling)
        };
        let only_filler = typed.iter().all(says_little);
        // Among words, a number is more often a year or an amount than a code.
        let is_number = |word: &Typed| word.spelling.len() > 2 && word.spelling.bytes().all(|it| it.is_ascii_digit());
        query.is_only_codes = !typed.is_empty() && typed.iter().all(|word| word.is_code(text) || is_number(word));
        for word in typed {
            let counts = only_filler || !says_little(&word);
            let is_unfinished = is_being_typed && word.range.end == text.len() && word.spelling.chars().count() > 1;
            // `the` may be on its way to `theory`.
            if !(counts || is_unfinished) || query.terms.len() >= MOST_TERMS {
                continue;
            }
            let (is_code, is_quoted) = (query.is_only_codes || word.is_code(text), phrase_of(&word.range).is_some());
            let term = query.add(word.stem, Role::Word, is_quoted);
            let parts = word.parts.into_iter().map(|part| query.add(part, Role::Part, is_quoted)).collect();
            query.words.extend(counts.then_some(Word { term, parts, is_code }));
            if is_unfinished {
                query.prefix = Some((term, word.spelling));
            }
        }
        for character in characters.into_iter().take(MOST_TERMS) {
            query.add(character, Role::Character, true);
        }
        query
    }

    fn add(&mut self, stem: String, role: Role, is_quoted: bool) -> usize {
        let Some(known) = self.terms.iter().position(|term| term.stem == stem) else {
            self.terms.push(Term { stem, role, is_quoted });
            return self.terms.len() - 1;
        };
        self.terms[known].is_quoted &= is_quoted;
        if role == Role::Word {
            self.terms[known].role = role;
        }
        known
    }
}

impl Typed {
    /// `ERR_CONN_42`, `E0502`, `1.2.3` and `useEffect` are; `5G`, `iPhone` and `WeChat` are not.
    fn is_code(&self, text: &str) -> bool {
        let digits = self.spelling.bytes().filter(u8::is_ascii_digit).count();
        let starts_small = text[self.range.clone()].bytes().take(2).all(|byte| byte.is_ascii_lowercase());
        self.spelling.contains('_')
            || self.spelling.is_ascii() && self.spelling.len() >= 5 && (1..self.spelling.len()).contains(&digits)
            || self.parts.len() >= if starts_small { 2 } else { 3 }
    }
}
