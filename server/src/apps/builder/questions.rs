//! Drafts an app from a conversation's questions, with no model. What looks like their material becomes the inputs.

use std::sync::LazyLock;

use cothread_app::wire::{AppInput, Attachment, InputType};
use regex::Regex;

use super::draft::Draft;
use super::phrases;
use crate::apps::{App, MAX_NAME_CHARS, inputs, slots};
use crate::cues::is_chinese;
use crate::db::{Db, list_from, sql};
use crate::headline::headline;
use crate::id::Id;
use crate::input;
use crate::problem::{Problem, Result};

const MOST_INPUTS: usize = 8;
/// A block of code, a quotation, a link, all that follows a colon, or a number.
static MATERIAL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?sx) ```[^\n]*\n(.+?)(?:\n```|$) | "([^"\n]+)" | “([^”\n]+)” | 「([^」\n]+)」
        | (?<link>https?://[!-~]*[\w/]) | (?::\s+|：\s*)([^"“「`\s].{8,})
        | [A-Za-z_\#][-\w.]*?[0-9][-0-9A-Za-z_.]* | (?m:^)\s*[0-9]+[.)] | (?<number>[0-9]+(?:\.[0-9]+)?)(?<joined>[-/:.]?[0-9A-Za-z][-/:.0-9A-Za-z]*)?"#;
    Regex::new(pattern).expect("it is well formed")
});

struct Form {
    inputs: Vec<AppInput>,
    in_chinese: bool,
}

impl Form {
    /// Returns the new input's slot.
    fn add(&mut self, kind: InputType, names: [&str; 2], default: &str) -> String {
        let base = names[usize::from(self.in_chinese)];
        let numbered = (1..).map(|number| if number == 1 { base.to_owned() } else { format!("{base} {number}") });
        let name = numbered.into_iter().find(|name| inputs::position(&self.inputs, name).is_none()).unwrap_or_default();
        self.inputs.push(AppInput { default: default.to_owned(), ..AppInput::new(name.clone(), kind) });
        format!("{{{{{name}}}}}")
    }

    fn text(&mut self) -> String {
        self.add(InputType::Text, ["Text", "文本"], "")
    }

    fn with_slots(&mut self, question: &str) -> String {
        let (mut prompt, mut done) = (String::new(), 0);
        for found in MATERIAL.captures_iter(question).filter(|found| found.name("joined").is_none()) {
            let Some(value) = found.iter().skip(1).flatten().next().filter(|_| self.inputs.len() < MOST_INPUTS) else {
                continue;
            };
            prompt += &slots::escaped(&question[done..value.start()]);
            prompt += &match (found.name("number"), found.name("link")) {
                (Some(_), _) => self.add(InputType::Number, ["Number", "数字"], value.as_str()),
                (_, Some(_)) => self.add(InputType::Text, ["Link", "链接"], ""),
                _ => self.text(),
            };
            done = value.end();
        }
        prompt + &slots::escaped(&question[done..])
    }
}

/// From the first questions and the one at `last`. For an `app`, the newest are added to its prompt: in the fork of a run
/// only those that follow the run, and if any were asked since the app was saved, only those.
pub async fn draft(db: &Db, conversation: Id, last: i64, app: Option<&App>) -> Result<Draft> {
    const QUESTIONS: &str = "SELECT position, created_at, substr(content, 1, 4000), attachments FROM messages
        WHERE conversation = $1 AND position <= $2 AND position > CASE WHEN $3 THEN COALESCE((SELECT c.forked_through
                FROM conversations c CROSS JOIN runs r WHERE c.id = $1 AND r.conversation = c.forked_from), 0) ELSE 0 END
            AND author_type = 'human' AND NOT deleted AND COALESCE(mark, '') <> 'wrong' AND (ask OR import_key IS NOT NULL)
        ORDER BY CASE WHEN $3 OR position = $2 THEN -position ELSE position END LIMIT 10";
    const TITLE: &str = "SELECT title FROM conversations WHERE id = $1 AND title_from IS NULL";
    let mut asked: Vec<(i64, i64, String, Option<String>)> =
        sql!(QUESTIONS, conversation, last, app.is_some()).all(db).await?;
    asked.sort();
    if let Some(saved_at) =
        app.map(|app| app.updated_at).filter(|saved_at| asked.iter().any(|(_, at, ..)| at > saved_at))
    {
        asked.retain(|(_, at, ..)| *at > saved_at);
    }
    if asked.is_empty() && app.is_none() {
        return Err(Problem::invalid(
            "no_questions",
            "Nothing has been asked here yet. Ask for what the app should do first.",
        ));
    }
    let in_chinese = asked.first().is_some_and(|(_, _, question, _)| is_chinese(question));
    let mut form = Form { inputs: app.map(|app| app.fields.inputs.clone()).unwrap_or_default(), in_chinese };
    let mut paragraphs = Vec::from_iter(app.map(|app| app.fields.prompt.clone()));
    let mut name = app.map(|app| app.fields.name.clone()).or(sql!(TITLE, conversation).optional(db).await?);
    for (_, _, question, files) in asked {
        let question = phrases::wish(&question).map_or(question, |wish| wish.task);
        if !says_something(&question) {
            continue;
        }
        let mut paragraph = if app.is_some() { slots::escaped(&question) } else { form.with_slots(&question) };
        name.get_or_insert_with(|| {
            headline(
                paragraph.split("{{").next().unwrap_or_default().trim_end_matches([':', '：', ' ', '\n', '"', '“']),
            )
        });
        let room = if app.is_some() { 0 } else { MOST_INPUTS.saturating_sub(form.inputs.len()) };
        for _ in list_from::<Attachment>(files.as_deref()).into_iter().take(room) {
            paragraph += &format!("\n{}", form.add(InputType::File, ["File", "文件"], ""));
        }
        paragraphs.push(paragraph);
    }
    if app.is_none() && form.inputs.iter().all(|input| input.kind == InputType::Number) {
        let is_all = paragraphs.is_empty();
        paragraphs.push(form.text());
        form.inputs.last_mut().into_iter().for_each(|input| input.required = is_all);
    }
    let name = name.and_then(input::filled).unwrap_or_else(|| if in_chinese { "新应用" } else { "New app" }.to_owned());
    Ok(Draft {
        name: input::shortened(&name, MAX_NAME_CHARS),
        description: app.map(|app| app.fields.description.clone()).unwrap_or_default(),
        prompt: paragraphs.join("\n\n"),
        inputs: form.inputs,
        updates: app.map(|app| app.id.to_string()),
        from_questions: true,
        ..Draft::default()
    })
}

fn says_something(question: &str) -> bool {
    question.split_whitespace().count() >= 2 || is_chinese(question) && question.chars().count() >= 4
}
