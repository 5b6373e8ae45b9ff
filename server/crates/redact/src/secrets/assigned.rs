//! Secrets that are known by what they are called.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Match, Regex};

use super::lookalikes::{CODE, ORDINARY_WORD, TEST_NAME, could_be_secret};
use super::{Kind, case_changes, value, weak};
use crate::view::regex;

const PASSWORD_NAMES: &str = r"(?i-u:pass(?:word|wd|phrase|code)|pwd|(?:\b|_)(?:pass|pw))|密码|密碼|口令";
const KEY_NAMES: &str = concat!(
    r"(?i-u:secret(?:[_ -]?(?:id|key(?:_base)?))?|token|credentials?",
    r"|(?:api|access|account|app|auth|private|license|master|encryption|signing)[_ -]?key|_key)|密钥|秘钥|密鑰|令牌"
);
/// From the end of a name to its value: a sign (perhaps after a type), words, a table's next cell, or just a space.
const ASSIGNS: &str = concat!(
    r#"(?<sign>\\?["'`]?\]?(?::[ ]*&?(?i-u:str|string))?[ \t]*(?::=|=>|[:=])[ \t]*(?:\n+[ \t]*)?)"#,
    r"|(?: (?:for|of|to|on)(?: [[:word:].@-]+){1,3})? (?:is|was|to)(?: now| set to)?(?::\s*| +)",
    r"|[ ]*(?:就?是|改?为|改成|设置?[为成])[ :]*|\t|>|(?<space>[ ]+)"
);
const VALUE: &str =
    r#"(?:\\?"([^"\n]*?)\\?"|'([^'\n]*)'|`([^`\n]+)`|[“‘「]([^”’」\n]*)[”’」]|([!#-&(-_a-~\p{Latin}]+))"#;
/// A setting's name as data, with `NAME` for its end: beside a `value` field, perhaps on a next line with a prefix.
const PAIR: &str = concat!(
    r#"(?i-u:name|key)\\?["']?[ \t]*[:=][ \t]*\\?["']?[[:word:].-]*?NAME\\?["']?[ \t]*,?"#,
    r#"(?:\s*\n(?:[^\s]*[\s→:+-])?\s*(?:[0-9]+[\s→:|│-]\s*)?|[ \t]*)\\?["']?(?i-u:(?:parameter)?value)\\?["']?[ \t]*[:=][ \t]*"#
);
/// The same in a call that sets it or gives it a default.
const CALL: &str = concat!(
    r#"(?i-u:env(?:iron)?(?:\.get|\.fetch|_?or|_?var)?|define|setdefault|[gs]etProperty|config)\(\s*\\?["']"#,
    r#"[[:word:].-]*?NAME\\?["'](?:\s*,\s*(?:default\s*[=:]\s*)?|\)[ ]*(?:or|\|\||\?[?:])[ ]*)"#,
    r"|env\.[[:word:]]*?NAME[ ]*(?:\|\||\?\?)[ ]*"
);

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Assigned,
    Pair,
    Call,
}

static NAMED: LazyLock<Vec<(Kind, Form, Regex)>> = LazyLock::new(|| {
    let assigned = format!("NAME(?:{ASSIGNS})");
    let forms = [(Form::Assigned, &*assigned), (Form::Pair, PAIR), (Form::Call, CALL)];
    let rules = [(Kind::Password, PASSWORD_NAMES), (Kind::Key, KEY_NAMES)].map(|(kind, names)| {
        forms.map(|(form, pattern)| (kind, form, regex(&pattern.replace("NAME", &format!("(?:{names})")))))
    });
    rules.concat()
});
static LEADING_VALUE: LazyLock<Regex> = LazyLock::new(|| regex(&format!("^{VALUE}")));
static NEXT_FIELD: LazyLock<Regex> = LazyLock::new(|| regex(r"</|\\n|[;,&][[:word:]]+="));
/// Anything shorter is taken only where it is plainly given as a password.
const MIN_CHARS: usize = 4;
const MAX_PHRASE_BYTES: usize = 100;
/// Bounds the work for each name.
const MAX_VALUE_BYTES: usize = 4096;

pub fn find(text: &str) -> impl Iterator<Item = (Kind, Range<usize>)> {
    NAMED.iter().flat_map(move |(kind, form, name)| {
        let mut done = 0;
        name.captures_iter(text).filter_map(move |name| {
            let (start, end) = (name.get_match().start(), name.get_match().end());
            let rest = (start >= done).then(|| &text[end..text.floor_char_boundary(end + MAX_VALUE_BYTES)])?;
            let found = value(&LEADING_VALUE.captures(rest)?)?;
            let secret = secret_in(found, rest, *kind, *form, &name, &text[..start]);
            // A long value is read once, however many names are in it.
            if secret.is_some() || found.len() > MAX_PHRASE_BYTES {
                done = end + found.start() + secret.unwrap_or(found.as_str()).len();
            }
            secret.map(|_| (*kind, weak::to_hide(text, start, end + found.start()..done)))
        })
    })
}

/// `found` is the value at the start of `rest`, which follows the name.
fn secret_in<'a>(
    found: Match<'a>,
    rest: &str,
    kind: Kind,
    form: Form,
    naming: &Captures,
    before: &str,
) -> Option<&'a str> {
    let name = naming.get_match();
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(64))..];
    let prefix = before.rsplit(char::is_whitespace).next()?;
    let (quoted, mut secret) = (found.start() > 0, found.as_str());
    if !quoted {
        secret = NEXT_FIELD.split(secret).next()?;
        secret = if prefix.contains(['?', '&']) { secret.split(['&', ')']).next()? } else { secret };
        secret = secret.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '*', '\\', '?']);
    }
    // Emphasis around a value is left to the rendered text, where it is gone.
    if secret.starts_with('*') && found.as_str().contains(&format!("{secret}*")) {
        return None;
    }
    let is_element = prefix.contains('<') && name.as_str().ends_with('>');
    if is_element && !found.as_str().contains("</") {
        return None;
    }
    let is_word = !secret.trim_end_matches('!').contains(|c: char| c.is_ascii_digit() || "!@#$%^&+".contains(c));
    let is_random = secret.len() >= 20 && !secret.contains(['_', '-', '.']) && case_changes(secret) * 3 >= secret.len();
    let sign = naming.name("sign").map_or("", |sign| sign.as_str());
    let same_line = !sign.contains('\n');
    let is_capitals = !name.as_str().contains(char::is_lowercase) && name.as_str().is_ascii();
    let is_variable = form == Form::Pair || !sign.is_empty() && is_capitals;
    let is_env = (form == Form::Pair || is_variable && sign == "=") && !secret.contains(['(', '[', '/', '.']);
    let is_flag = prefix.starts_with("--");
    let after = rest[found.start() + secret.len()..].trim_start_matches(['.', '*']);
    let ends_clause = !after.starts_with(|c: char| c.is_ascii() && c != '\n' && c != '\r');
    let is_stated = naming.name("space").is_none()
        && !name.as_str().ends_with('\t')
        && !sign.contains('=')
        && ends_clause
        && !ORDINARY_WORD.is_match(secret);
    let is_verdict = name.as_str().trim_end_matches([':', ' ', '\t', '\n']) == "PASS"
        && (before.ends_with("--- ") || TEST_NAME.is_match(secret));
    let is_plainly_given = (quoted && (form != Form::Assigned || !sign.is_empty()) || is_variable && same_line)
        && name.as_str().to_ascii_lowercase().contains("passw");
    let likely = match kind {
        _ if is_verdict || form == Form::Call && !quoted => false,
        _ if secret.chars().count() < MIN_CHARS && !is_plainly_given => false,
        _ if !quoted && !is_random && !is_env && CODE.is_match(secret) => false,
        Kind::Password if naming.name("space").is_some() && !is_flag => !is_word && secret.len() >= 6,
        Kind::Password if secret.len() > MAX_PHRASE_BYTES && secret.contains(' ') => false,
        // The quote that follows a prompt such as `"Password: "` closes it.
        Kind::Password if quoted => same_line && secret.starts_with(|c| !" ,);+".contains(c)) && !secret.ends_with(' '),
        Kind::Password => !is_word || is_random || same_line && (is_variable || is_flag || is_element || is_stated),
        _ => secret.len() >= 8 && secret.bytes().all(|byte| byte.is_ascii_graphic()) && (!is_word || is_random),
    };
    (likely && could_be_secret(secret)).then_some(secret)
}
