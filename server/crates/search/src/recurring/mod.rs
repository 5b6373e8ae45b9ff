//! Whether two messages ask the same question.
//!
//! Stored vectors find the few that might. They also encode the author's name, which blurs a short text too much for
//! the last word, so those few are embedded again without it.

mod sketch;
mod wording;

use std::collections::BTreeSet;
use std::sync::Arc;

use quick_cache::sync::Cache;
pub use sketch::{Recent, Sketch};
pub use wording::LONGEST_QUESTION;
use wording::Wording;

use crate::{Embedder, QueryVector, message_vector};

/// Likenesses, where 0 is unrelated. Stored vectors that are less alike than this get no second look.
const WORTH_A_LOOK: f32 = 0.58;
const ALIKE: f32 = 0.84;
/// It takes up to this much less as more terms are shared,
const FOR_SHARED_TERMS: f32 = 0.1;
/// and more for each of these differences, which vectors barely notice.
const FOR_ANOTHER_WANT: f32 = 0.08;
const FOR_A_DETAIL: f32 = 0.05;
const FOR_A_SWAP: f32 = 0.12;
/// With no vectors: the share of their terms that both have.
const SHARED_TERMS: f32 = 0.75;

/// A question that stands alone.
pub struct Asked {
    text: String,
    wording: Wording,
    vector: Option<QueryVector>,
}

impl Asked {
    /// `None` if `text` is no such question. `vectors` are its stored ones.
    pub fn read(text: String, vectors: Option<&[u8]>) -> Option<Self> {
        let (wording, vector) = (Wording::of_question(&text)?, vectors.and_then(message_vector));
        Some(Self { text, wording, vector: vector.map(|values| QueryVector::new(&values)) })
    }

    /// Whether they are mostly one sentence, with a term of one in place of the other's.
    fn is_swap_of(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|asked| asked.text.to_lowercase().chars().collect::<Vec<_>>());
        let start = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
        let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (own, others) = (&self.wording.terms, &other.wording.terms);
        2 * (start + end) >= a.len().max(b.len()) && !own.is_subset(others) && !others.is_subset(own)
    }
}

/// Compares by meaning if it has a model, and by terms otherwise. Its methods block.
pub struct Comparer {
    embedder: Option<Arc<Embedder>>,
    unsigned: Cache<String, QueryVector>,
}

impl Comparer {
    pub fn new(embedder: Option<Arc<Embedder>>) -> Self {
        Self { embedder, unsigned: Cache::new(1000) }
    }

    pub fn has_model(&self) -> bool {
        self.embedder.is_some()
    }

    pub fn are_same(&self, first: &Asked, second: &Asked) -> bool {
        let (a, b) = (&first.wording, &second.wording);
        let lacking = |of: fn(&Wording) -> &BTreeSet<String>| [!of(a).is_subset(&b.terms), !of(b).is_subset(&a.terms)];
        let details = [lacking(|it| &it.codes), lacking(|it| &it.names)];
        if details.contains(&[true, true]) || a.wants != 0 && b.wants != 0 && a.wants & b.wants == 0 {
            return false;
        }
        let shared = a.terms.intersection(&b.terms).count() as f32 / a.terms.union(&b.terms).count() as f32;
        let differences = [
            (a.wants != b.wants, FOR_ANOTHER_WANT),
            (details.as_flattened().contains(&true), FOR_A_DETAIL),
            (first.is_swap_of(second), FOR_A_SWAP),
        ];
        let doubt: f32 = differences.iter().filter(|(differs, _)| *differs).map(|(_, doubt)| doubt).sum();
        match self.likeness(first, second) {
            Some(likeness) => likeness >= ALIKE - FOR_SHARED_TERMS * shared + doubt,
            None => shared >= SHARED_TERMS && doubt == 0.0,
        }
    }

    fn likeness(&self, a: &Asked, b: &Asked) -> Option<f32> {
        if a.text == b.text {
            return Some(1.0);
        }
        let embedder = self.embedder.as_ref()?;
        let between = |a: QueryVector, b: &QueryVector| a.on_scale_of(embedder).likeness(b);
        let stored = between(a.vector.clone()?, b.vector.as_ref()?);
        let unsigned = |text: &String| {
            let embed = || {
                let vectors = embedder.messages(&[("", text)]).ok().and_then(|mut vectors| vectors.pop()?);
                vectors.and_then(|it| message_vector(&it)).map(|values| QueryVector::new(&values)).ok_or(())
            };
            self.unsigned.get_or_insert_with(text, embed).ok()
        };
        let again = || Some(between(unsigned(&a.text)?, &unsigned(&b.text)?));
        Some((stored >= WORTH_A_LOOK).then(again).flatten().unwrap_or(stored))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &str, b: &str) -> bool {
        let [a, b] = [a, b].map(|text| Asked::read(text.into(), None).unwrap_or_else(|| panic!("{text}")));
        Comparer::new(None).are_same(&a, &b)
    }

    #[test]
    fn small_talk_steering_and_statements_are_not_questions() {
        let texts = "Hi, how are you?|Hey Mel! How have you been?|continue|Can you continue?|Go on?|Are you there?|\
            What's new?|Can you give me an example?|Could you make it shorter?|Are you sure?|Why?|Any plans for the weekend?|\
            Thanks!|The build is green.|Does it work now?|你好吗？|在吗|继续|可以继续吗？|能举个例子吗？|能再详细一点吗|为什么？|\
            最近怎么样？|构建已经通过了。";
        for text in texts.split('|') {
            assert!(Asked::read(text.into(), None).is_none(), "{text}");
        }
    }

    #[test]
    fn with_no_model_the_terms_decide() {
        assert!(same("How do I reset my VPN password?", "hi, how can i reset the vpn passwords"));
        assert!(same(
            "The export times out on large files. How do I fix it?",
            "How to fix export timing out on large files?"
        ));
        assert!(same("怎么申请测试环境的权限？", "请问测试环境权限如何申请"));
        assert!(!same("How do I reset my VPN password?", "How do I reset my email password?"));
        assert!(!same("Who owns the billing service?", "Why do we own the billing service?"));
        assert!(!same("北京办公室的详细收件地址是什么？", "南京办公室的详细收件地址是什么？"));
    }
}
