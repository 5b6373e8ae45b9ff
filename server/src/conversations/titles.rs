//! Titles. An automatic one is the start of a message, so it costs no model call, and follows that message's fate.

use crate::db::sql;
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::input::one_line;
use crate::problem::Result;

pub const MAX_TITLE_CHARS: usize = 300;
/// In columns, where a Chinese character takes two.
const AUTOMATIC_WIDTH: usize = 60;

pub async fn rename(edit: &mut Edit, conversation: Id, title: &str) -> Result<()> {
    set(edit, conversation, title, None).await
}

/// Call when a message's text is new or has changed; a deleted message's is empty. Returns the title, if it changed.
pub async fn follow(edit: &mut Edit, conversation: Id, position: i64, text: &str) -> Result<Option<String>> {
    if !edit.title_from(conversation).is_some_and(|from| from == 0 || from == position) {
        return Ok(None);
    }
    let title = from_text(text);
    set(edit, conversation, &title, Some(if title.is_empty() { 0 } else { position })).await?;
    Ok(Some(title))
}

async fn set(edit: &mut Edit, conversation: Id, title: &str, from: Option<i64>) -> Result<()> {
    sql!("UPDATE conversations SET title = $2 WHERE id = $1", conversation, title).run(&mut edit.tx).await?;
    *edit.title_from(conversation) = from;
    edit.record(conversation, Change::Details, 0);
    Ok(())
}

fn from_text(text: &str) -> String {
    let prose = |line: &&str| !line.trim_start().starts_with("```") && line.chars().any(char::is_alphanumeric);
    let line = text.lines().find(prose).unwrap_or(text).trim_start_matches(['#', '>', '-', ' ']);
    let line = one_line(&line.chars().take(AUTOMATIC_WIDTH * 4).collect::<String>().replace("**", "").replace('`', ""));
    let mut width = 0;
    let overflow = line.char_indices().find(|(_, letter)| {
        width += if letter.len_utf8() > 2 { 2 } else { 1 };
        width > AUTOMATIC_WIDTH
    });
    match overflow {
        None => line,
        Some((end, _)) => {
            let end = line[..end].rfind(' ').filter(|space| *space > end * 2 / 3).unwrap_or(end);
            format!("{}…", &line[..end])
        }
    }
}

#[cfg(test)]
mod tests {
    use super::from_text;

    #[test]
    fn a_title_is_the_first_line_of_prose_without_its_marks() {
        assert_eq!(from_text("\n```sql\n## Why is **`run_job`** slow?\nmore"), "Why is run_job slow?");
        assert_eq!(from_text(""), "");
    }

    #[test]
    fn a_long_line_is_cut_at_a_word_or_a_character() {
        assert_eq!(from_text(&"backfill ".repeat(20)), format!("{}backfill…", "backfill ".repeat(5)));
        assert_eq!(from_text(&"补".repeat(99)), format!("{}…", "补".repeat(30)));
    }
}
