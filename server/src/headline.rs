//! The start of a message, as a title.

use crate::input::one_line;

/// In columns, where a Chinese character takes two.
const AUTOMATIC_WIDTH: usize = 60;

pub fn headline(text: &str) -> String {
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
    use super::headline;

    #[test]
    fn a_title_is_the_first_line_of_prose_without_its_marks() {
        assert_eq!(headline("\n```sql\n## Why is **`run_job`** slow?\nmore"), "Why is run_job slow?");
        assert_eq!(headline(""), "");
    }

    #[test]
    fn a_long_line_is_cut_at_a_word_or_a_character() {
        assert_eq!(headline(&"backfill ".repeat(20)), format!("{}backfill…", "backfill ".repeat(5)));
        assert_eq!(headline(&"补".repeat(99)), format!("{}…", "补".repeat(30)));
    }
}
