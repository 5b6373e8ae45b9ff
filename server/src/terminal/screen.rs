//! Everything that a command prints. Text from a server or a file can't move the cursor, set a title or hide itself.

use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

fn drives_a_terminal(letter: char) -> bool {
    let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders || letter.is_control() && !matches!(letter, '\n' | '\t')
}

/// `text` with each control character replaced by its picture, such as ␛.
pub fn harmless(text: &str) -> String {
    let picture = |letter: char| match letter {
        '\0'..' ' => char::from_u32(0x2400 + u32::from(letter)).unwrap_or_default(),
        _ => char::REPLACEMENT_CHARACTER,
    };
    // A stream may be cut between the two halves of a line end.
    let text = text.strip_suffix('\r').unwrap_or(text).replace("\r\n", "\n");
    text.chars().map(|letter| if drives_a_terminal(letter) { picture(letter) } else { letter }).collect()
}

/// Even a pipe gets it harmless, since a pipe often ends at a terminal.
pub fn print(text: &str) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(harmless(text).as_bytes())?;
    out.flush()
}

/// Where the output is no terminal, or `NO_COLOR` is set, the style is left out.
pub fn print_styled(style: anstyle::Style, text: &str) -> io::Result<()> {
    write!(anstream::stdout(), "{style}{}{style:#}", harmless(text))
}

pub const STRONG: anstyle::Style = anstyle::Style::new().bold();
pub const QUIET: anstyle::Style = anstyle::Style::new().dimmed();

/// One line, which parses to exactly `value`.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    print_exact_json(&(serde_json::to_string(value)? + "\n"))
}

/// Control characters are written as JSON's escapes, so that nothing is lost.
pub fn print_exact_json(json: &str) -> io::Result<()> {
    let mut line = String::new();
    for letter in json.chars() {
        if drives_a_terminal(letter) { line += &format!("\\u{:04x}", u32::from(letter)) } else { line.push(letter) }
    }
    print(&line)
}

/// For the person, not for a program that reads the output.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", harmless(text));
}

/// Drawn only on a terminal.
pub fn progress_bar(label: &str, total: Option<u64>) -> ProgressBar {
    let template = if total.is_some() { "{msg} {wide_bar} {percent}%" } else { "{msg} {bytes}" };
    let style = ProgressStyle::with_template(template).expect("the templates are well formed");
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style).with_message(harmless(label)).with_finish(indicatif::ProgressFinish::AndClear)
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// In the reader's zone.
pub fn local_time(rfc3339: &str) -> String {
    let local = |time: jiff::Timestamp| {
        time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
    };
    rfc3339.parse().map(local).unwrap_or_default()
}
