//! Secrets that are known by what they are called, or by their place in a connection string or command.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Kind, value};
use crate::view::regex;

const PASSWORD_NAMES: &str = r"(?i-u:pass(?:word|wd|phrase|code)|pwd|(?:\b|_)(?:pass|pw))|密码|密碼|口令";
const KEY_NAMES: &str = concat!(
    r"(?i-u:secret(?:[_ -]?(?:id|key(?:_base)?))?|token|credentials?",
    r"|(?:api|access|account|app|auth|private|license|master|encryption|signing)[_ -]?key|_key)|密钥|秘钥|密鑰|令牌"
);
/// From the end of a name to its value: a sign (perhaps after a type), words, or a table's next cell.
const ASSIGNS: &str = concat!(
    r#"(?:\\?["'`]?\]?(?::[ ]*&?(?i-u:str|string))?[ \t]*(?::=|=>|[:=])[ \t]*"#,
    r"|(?: (?:for|of|to)(?: [[:word:].@-]+){1,3})? (?:is|was|to)(?: now| set to)?(?::\s*| +)",
    r"|[ ]*(?:就?是|改?为|改成|设置?[为成])[ :]*|:\s+|\t|>)"
);
const VALUE: &str =
    r#"(?:\\?"([^"\n]*?)\\?"|'([^'\n]*)'|`([^`\n]+)`|[“‘「]([^”’」\n]*)[”’」]|([!#-&(-_a-~\p{Latin}]+))"#;
/// Here a plain word is a password too.
const IN_PLACE: &[&str] = &[
    r#"://[[:word:].%+@-]*:([!#-&(-.0-~]+)@[[:alnum:]\[]"#,
    r#"(?i-u:;\s*(?:password|pwd))=([^;"'`\s]+)"#,
    r#"(?i-u:\b(?:password|pwd))=([^;"'`\s]+);[ ]?[[:alpha:] ]+="#,
    r#"(?-u:\b)(?:mysql|mariadb)[a-z]* (?:[ -~]{0,100}? )?-p["']?([!#-&(-_a-~]+)"#,
    r#"(?-u:\b)curl (?:[ -~]{0,200}? )?(?:-u|--user) *["']?[[:word:].@-]+:([!#-&(-_a-~]+)"#,
    r#"(?:sshpass -p|redis-cli (?:[ -~]{0,100}? )?-a|requirepass) +["']?([!#-&(-_a-~]+)"#,
    r"(?i-u:identified by|with password) '([^'\n]+)'",
];

static NAMED: LazyLock<[(Kind, Regex); 2]> = LazyLock::new(|| {
    [(Kind::Password, PASSWORD_NAMES), (Kind::Key, KEY_NAMES)]
        .map(|(kind, names)| (kind, regex(&format!("(?:{names})(?:{ASSIGNS}|[ ]+)"))))
});
static LEADING_VALUE: LazyLock<Regex> = LazyLock::new(|| regex(&format!("^{VALUE}")));
static PLACED: LazyLock<Vec<Regex>> = LazyLock::new(|| IN_PLACE.iter().map(|pattern| regex(pattern)).collect());
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?i)^[$%]?[<{\[(].*[>}\])%s]$|^\$[{(]|^\{\{|^%\w+%$|^(?-i:\$(?:[A-Z_][A-Z_0-9]*|[a-zA-Z_]+))$|x{5}|\*{3}|\.{3}|[…█]",
        r"|(?:^|[_ -])(?:your|example|placeholder|here|redacted|dummy|enter|insert|replace)(?:$|[_ -])|^your|你的|您的",
        r"|^(?:(?:my|the|new|old|db|user|test|some|api|access|auth|secret)[_ -]?)*(?:pass(?:word|wd)?|pwd|secret|token|key)$",
        r"|^(?:true|false|null|none|nil|undefined|str|string|text|required|optional|bearer|basic)$"
    ))
});
/// A call, an index, a field, a path, a generic type or a name of several words.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^[&*!@$]?[[:alpha:]_][[:word:].:]*[(\[<]|^[(\[{<\\/=]|^[.~]/|://|^[iuf](?:8|16|32|64)$",
        r"|^[&*$]?[[:alpha:]_]+(?:(?:\.|->|::|_)[[:alpha:]_]+)+[0-9]?$"
    ))
});
/// Bounds the work for each name.
const MAX_VALUE_BYTES: usize = 4096;

pub fn find(text: &str) -> impl Iterator<Item = (Kind, Range<usize>)> {
    let placed = PLACED.iter().flat_map(|pattern| pattern.captures_iter(text)).filter_map(|captures| value(&captures));
    let placed = placed.filter(|found| could_be_secret(found.as_str())).map(|found| (Kind::Password, found.range()));
    placed.chain(NAMED.iter().flat_map(move |(kind, name)| {
        let mut done = 0;
        name.find_iter(text).filter_map(move |name| {
            let range = (name.start() >= done).then(|| named_value(*kind, text, name.range()))??;
            done = range.end;
            Some((*kind, range))
        })
    }))
}

fn named_value(kind: Kind, text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let rest = &text[name.end..text.floor_char_boundary(name.end + MAX_VALUE_BYTES)];
    let found = value(&LEADING_VALUE.captures(rest)?)?;
    let (quoted, naming) = (found.start() > 0, &text[name.clone()]);
    let word_start = text[..name.start].bytes().rev().take(64).take_while(u8::is_ascii_graphic).count();
    let prefix = &text[name.start - word_start..name.start];
    let mut secret = found.as_str();
    if !quoted {
        let ends: &[char] = if prefix.contains(['?', '&']) { &['&', ';', ')'] } else { &[';'] };
        secret = secret.split(ends).next()?.split("</").next()?.split("\\n").next()?;
        secret = secret.trim_end_matches(['.', ',', ':', ')', ']', '}', '*', '\\', '?']);
    }
    let has = |test: fn(&u8) -> bool| secret.as_bytes().iter().any(test);
    let has_symbol = secret.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '^', '&', '+']);
    let is_word = !has(u8::is_ascii_digit) && !has_symbol;
    let is_setting = prefix.starts_with("--")
        || naming.contains([':', '='])
            && naming.starts_with(['P', '_'])
            && naming.chars().nth(1).is_some_and(|c| c.is_ascii_uppercase());
    let is_mention = naming.ends_with(' ')
        && naming.split_whitespace().count() == 1
        && !naming.contains([':', '=', '是', '为'])
        && !is_setting;
    let likely = match kind {
        _ if !quoted && CODE.is_match(secret) => false,
        Kind::Password if is_mention => !is_word && secret.len() >= 6,
        Kind::Password => quoted || is_setting || !is_word,
        _ => secret.len() >= 8 && !secret.contains(' ') && !is_word,
    };
    let start = name.end + found.start();
    (likely && could_be_secret(secret)).then_some(start..start + secret.len())
}

fn could_be_secret(value: &str) -> bool {
    value.chars().count() >= 4 && value.contains(char::is_alphanumeric) && !is_placeholder(value)
}

pub fn is_placeholder(value: &str) -> bool {
    PLACEHOLDER.is_match(value)
}
