//! Conclusions, decisions and open questions of a range of messages: a stage's summary, and catching up.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use cothread_app::wire::Mark;

use super::writing::Writer;
use crate::context::extract::{self, Gist, Kind, START_CHARS};
use crate::cues;
use crate::db::On;
use crate::headline::headline;
use crate::id::Id;
use crate::problem::Result;

const INSTRUCTIONS: &str = "You sum up a stretch of a conversation between people and an AI, for a colleague who \
    missed it. Start with a line that holds # and a title of at most eight words. Then give three sections under bold \
    headings: conclusions, decisions, and open questions. Leave out a section that would be empty.";
const CANDIDATES: i64 = 200;
const TOKENS_PER_SECTION: usize = 320;

pub struct Digest {
    /// Only the model gives one.
    pub title: Option<String>,
    pub text: String,
}

/// `None` if the model can't.
pub async fn written(writer: &Writer, range: RangeInclusive<i64>) -> Result<Option<Digest>> {
    let text = writer.write(INSTRUCTIONS, "", range).await?;
    Ok(text.map(|text| {
        let heading = text
            .split_once('\n')
            .filter(|(line, _)| line.starts_with('#') && line.trim_start_matches('#').starts_with(' '));
        match heading.map(|(line, body)| (headline(line), body.trim())) {
            Some((title, body)) if !title.is_empty() => {
                Digest { text: format!("### {title}\n\n{body}"), title: Some(title) }
            }
            _ => Digest { title: Some(String::new()), text },
        }
    }))
}

/// Its text is empty if there is nothing to quote.
pub async fn extracted(on: On<'_>, conversation: Id, range: RangeInclusive<i64>) -> Result<Digest> {
    let lines = extract::sample(on, conversation, range, CANDIDATES, START_CHARS).await?;
    let answered: HashSet<i64> = lines.iter().filter_map(|line| line.reply_to).collect();
    // Only among the last messages can one tell that nobody has answered.
    let last_speaker = lines.last().map(|line| line.author.clone());
    let monologue = lines
        .iter()
        .rev()
        .take_while(|line| Some(&line.author) == last_speaker.as_ref())
        .last()
        .map(|line| line.position);
    let mut sections: [Vec<Gist>; 4] = Default::default();
    for gist in lines.into_iter().map(Gist::of) {
        let Gist { line, kind, .. } = &gist;
        let is_open = !line.is_reply() && Some(line.position) >= monologue && !answered.contains(&line.position);
        let section = match kind {
            Kind::Decision => 2,
            _ if *kind == Kind::Correction || line.mark == Some(Mark::Verified) => 1,
            _ if is_open && cues::is_question(gist.text()) => 3,
            _ => 0,
        };
        sections[section].push(gist);
    }
    // "Thanks" and "go on" were not discussed.
    sections[0].retain(|gist| gist.text().len() > 12);
    let headings = match cues::is_chinese(&sections.iter().flatten().map(Gist::text).collect::<String>()) {
        true => ["讨论内容", "结论", "决定", "待解决的问题"],
        false => ["Discussed", "Conclusions", "Decisions", "Open questions"],
    };
    let section = |(heading, gists): (&str, Vec<Gist>)| {
        let entries =
            extract::best(gists, TOKENS_PER_SECTION).into_iter().map(|gist| extract::listed(&gist.line, gist.piece));
        Some(entries.collect::<String>())
            .filter(|entries| !entries.is_empty())
            .map(|entries| format!("**{heading}**\n{entries}"))
    };
    Ok(Digest {
        title: None,
        text: headings.into_iter().zip(sections).filter_map(section).collect::<Vec<_>>().join("\n\n"),
    })
}
