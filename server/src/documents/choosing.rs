//! Chooses a conversation's valuable questions and answers, in bounded time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use cothread_app::wire::Mark;
use regex::Regex;

use crate::context::extract::{self, START_CHARS};
use crate::context::lines::{self, Line};
use crate::db::{Arg, Tx, sql};
use crate::id::Id;
use crate::problem::Result;
use crate::{cues, input};

/// Of each mark, the newest.
const MOST_MARKED: i64 = 40;
const MOST_UNMARKED: usize = 20;
/// Of a longer conversation, an even sample is looked at.
const CANDIDATES: i64 = 400;
/// What is loaded of a chosen message. Less is shown, so that a cut can be told.
pub const MOST_CHARS: usize = 6000;

static SMALL_TALK: LazyLock<Regex> = LazyLock::new(|| {
    let english = "hi|hello|hey|good (morning|afternoon|evening)|how are you|thanks|thank you|ok|okay|yes|no|great|\
        (please )?(continue|go on|keep going|try again)";
    let chinese = "你好|您好|在吗|谢谢|多谢|好的|收到|请?继续|再试";
    Regex::new(&format!(r"(?i)^(({english})(?-u:\b).{{0,20}}|({chinese}).{{0,5}})$")).expect("the pattern is valid")
});

/// An answer, or a marked message that answers nothing.
pub struct Exchange {
    pub question: Option<Line>,
    pub answer: Line,
}

impl Exchange {
    pub fn mark(&self) -> Option<Mark> {
        self.answer.mark.or(self.question.as_ref().and_then(|question| question.mark))
    }

    /// A question that is put as one, and is answered at some length, is worth most.
    fn worth(&self) -> usize {
        let asked = self.question.as_ref().map_or("", |question| &question.content);
        usize::from(asks(asked)) * 600 + asked.len().min(200) + self.answer.content.len().min(800)
    }
}

fn asks(text: &str) -> bool {
    cues::sentences(text).into_iter().any(|sentence| cues::is_question(&text[sentence]))
}

fn is_small_talk(text: &str) -> bool {
    text.trim().len() < 6 || SMALL_TALK.is_match(text.trim())
}

/// The message that `line` answers. A person answers by replying, or by speaking next after someone's question.
fn question_of<'a>(line: &Line, known: &'a BTreeMap<i64, Line>) -> Option<&'a Line> {
    let before = known.get(&line.reply_to.unwrap_or(line.position - 1)).filter(|before| !before.is_reply())?;
    let by_another = line.reply_to.is_some() || before.author != line.author;
    (line.is_reply() || by_another && asks(&before.content) && !asks(&line.content)).then_some(before)
}

/// Those that are verified or decisions, then the best of the rest; each by rising position. Nothing is marked wrong.
pub async fn exchanges(tx: &mut Tx, conversation: Id, through: i64) -> Result<Vec<Exchange>> {
    const MARKED: &str =
        "SELECT position, reply_to FROM messages WHERE conversation = $1 AND mark = $2 AND position <= $3
        ORDER BY position DESC LIMIT $4";
    let mut found = extract::sample((&mut *tx).into(), conversation, 1..=through, CANDIDATES, START_CHARS).await?;
    let mut around = Vec::new();
    for mark in [Mark::Verified, Mark::Decision] {
        let marked = sql!(MARKED, conversation, Arg::name_of(Some(mark)), through, MOST_MARKED);
        for (at, reply_to) in marked.all::<(i64, Option<i64>)>(&mut *tx).await? {
            around.extend([(at - 1, through.min(at + 1))].into_iter().chain(reply_to.map(|to| (to, to))));
        }
    }
    found.extend(lines::in_runs(conversation, around, Some(START_CHARS)).all::<Line>(&mut *tx).await?);
    let known: BTreeMap<i64, Line> = found
        .into_iter()
        .filter(|line| line.is_trusted() && !line.content.trim().is_empty())
        .map(|line| (line.position, line))
        .collect();

    let mut chosen = choose(&known);
    let lines = chosen.iter().flat_map(|it| it.question.iter().chain([&it.answer]));
    let long: Vec<_> =
        lines.filter(|line| line.content.len() >= START_CHARS).map(|it| (it.position, it.position)).collect();
    let whole: Vec<Line> = lines::in_runs(conversation, long, Some(MOST_CHARS)).all(tx).await?;
    for line in chosen.iter_mut().flat_map(|it| it.question.iter_mut().chain([&mut it.answer])) {
        if let Some(whole) = whole.iter().find(|whole| whole.position == line.position) {
            line.content.clone_from(&whole.content);
        }
    }
    Ok(chosen)
}

fn choose(known: &BTreeMap<i64, Line>) -> Vec<Exchange> {
    let is_corrected = |answer: &Line| {
        let next = known.get(&(answer.position + 1)).filter(|next| !next.is_reply());
        next.is_some_and(|next| cues::sentences(&next.content).into_iter().any(|at| cues::corrects(&next.content[at])))
    };
    let (mut marked, mut others, mut asked, mut answered) = (Vec::new(), Vec::new(), HashSet::new(), HashSet::new());
    // From the end, so that the last answer to a repeated question is the one that is kept.
    for line in known.values().rev() {
        let question = question_of(line, known).filter(|question| !is_small_talk(&question.content));
        let is_new = question.is_some_and(|question| asked.insert(input::fold(&question.content)));
        let exchange = Exchange { question: question.cloned(), answer: line.clone() };
        if exchange.mark().is_some() && !answered.contains(&line.position) {
            answered.extend(question.map(|question| question.position));
            marked.push(exchange);
        } else if is_new && !is_corrected(line) {
            others.push(exchange);
        }
    }
    others.sort_by_cached_key(|exchange| Reverse(exchange.worth()));
    others.truncate(MOST_UNMARKED);
    marked.extend(others);
    marked.sort_by_key(|exchange| (exchange.mark().is_none(), exchange.answer.position));
    marked
}

#[cfg(test)]
mod tests {
    use super::is_small_talk;

    #[test]
    fn greetings_and_nudges_are_small_talk() {
        assert!(
            ["Hi there!", "please continue", "Thanks, that helps.", "谢谢你！", "继续", "Why?"]
                .into_iter()
                .all(is_small_talk)
        );
        assert!(
            !["History of Rome?", "Hi, why did last night's backfill fail?", "你好，补数任务为什么失败了？"]
                .into_iter()
                .any(is_small_talk)
        );
    }
}
