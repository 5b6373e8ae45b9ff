//! Reads what someone typed. There is no query syntax, so no text is refused.

use super::{Role, tokenize};

/// A whole question can be a query; past these limits the rest adds time and little else.
const LONGEST_QUERY: usize = 4096;
const MOST_TERMS: usize = 256;

/// Left out of a query that has other words.
const FILLER: &str = "a about am an and any are as at be been but by can could d did do does for from had has have he \
    her him his how i if in into is it its ll m me my of on or our re s she should so t than that the their them \
    there these they this those to us ve was we were what when where which who whom why will with would you your";

#[derive(Default)]
pub(crate) struct QueryTerms {
    pub terms: Vec<Term>,
    /// A message matches if it has all the terms of any clause. Other terms only add to its score.
    pub clauses: Vec<Vec<usize>>,
    /// The word still being typed: its term, and its spelling so far.
    pub prefix: Option<(usize, String)>,
}

pub(crate) struct Term {
    pub stem: String,
    pub role: Role,
}

struct Word {
    stem: String,
    spelling: String,
    parts: Vec<String>,
    is_unfinished: bool,
    is_filler: bool,
}

impl QueryTerms {
    pub fn new(text: &str) -> Self {
        let mut words: Vec<Word> = Vec::new();
        let mut characters = Vec::new();
        tokenize(&text[..text.floor_char_boundary(LONGEST_QUERY)], |token| match (token.role, words.last_mut()) {
            (Role::Character, _) => characters.push(token.stem.to_owned()),
            (Role::Part, Some(word)) => word.parts.push(token.stem.to_owned()),
            _ => {
                // `IT` and `US` are names.
                let is_acronym = token.range.len() > 1 && !text[token.range.clone()].contains(char::is_lowercase);
                words.push(Word {
                    stem: token.stem.to_owned(),
                    spelling: token.spelling.to_owned(),
                    parts: Vec::new(),
                    is_unfinished: token.range.end == text.len() && token.spelling.chars().count() > 1,
                    is_filler: !is_acronym && FILLER.split(' ').any(|filler| filler == token.spelling),
                });
            }
        });

        let only_filler = words.iter().all(|word| word.is_filler);
        let mut query = Self::default();
        for word in words {
            let counts = only_filler || !word.is_filler;
            // `the` may be on its way to `theory`.
            if !(counts || word.is_unfinished) || query.terms.len() >= MOST_TERMS {
                continue;
            }
            let term = query.add(word.stem, Role::Word);
            let parts: Vec<_> = word.parts.into_iter().map(|part| query.add(part, Role::Part)).collect();
            query.clauses.extend(counts.then(|| vec![term]));
            query.clauses.extend((!parts.is_empty()).then_some(parts));
            if word.is_unfinished {
                query.prefix = Some((term, word.spelling));
            }
        }
        for character in characters.into_iter().take(MOST_TERMS) {
            query.add(character, Role::Character);
        }
        query
    }

    fn add(&mut self, stem: String, role: Role) -> usize {
        let Some(known) = self.terms.iter().position(|term| term.stem == stem) else {
            self.terms.push(Term { stem, role });
            return self.terms.len() - 1;
        };
        if role == Role::Word {
            self.terms[known].role = role;
        }
        known
    }
}
