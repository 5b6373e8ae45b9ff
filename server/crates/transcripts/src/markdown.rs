//! Puts other products' words into Markdown so that they show as they are.

const MAX_LABEL_CHARS: usize = 200;

/// A page title or file name as one short line that Markdown shows as it is.
pub fn escape(label: &str) -> String {
    let mut escaped = String::new();
    for character in label.chars().take(MAX_LABEL_CHARS) {
        if "\\[]*_`<>|$~".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

pub fn code_block(language: &str, code: &str) -> String {
    let longest_run = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let language: String = language.chars().take_while(|c| c.is_alphanumeric() || "+#-".contains(*c)).collect();
    format!("{fence}{language}\n{}\n{fence}", code.trim_matches('\n'))
}
