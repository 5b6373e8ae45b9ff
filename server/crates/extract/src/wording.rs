//! Pieces of the line that describes a file.

const MAX_NAMES: usize = 30;
const MAX_NAME_CHARS: usize = 60;

pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

pub fn names(names: &[String]) -> String {
    let list = names.iter().take(MAX_NAMES).map(|name| shown(name)).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(MAX_NAMES) {
        0 => list,
        more => format!("{list} and {} more", grouped(more as u64)),
    }
}

fn shown(name: &str) -> String {
    let mut name = one_line(name);
    if let Some((end, _)) = name.char_indices().nth(MAX_NAME_CHARS) {
        name.replace_range(end.., "…");
    }
    if name.is_empty() || name.contains(',') { format!("\"{name}\"") } else { name }
}
