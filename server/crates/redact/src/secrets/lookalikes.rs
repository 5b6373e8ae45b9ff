//! What stands where a secret would, but isn't one.

use std::sync::LazyLock;

use regex::Regex;

use crate::view::regex;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?i)^[$%]?[<{\[(].*[>}\])%s]$|^\$[{(]|^\{\{|^%\w+%$|^(?-i:\$(?:[A-Z_][A-Z_0-9]*|[a-zA-Z_]+))$|x{5}|\*{3}|\.{3}|[…█]",
        r"|(?:^|[_ -])(?:your|example|placeholder|here|redacted|dummy|enter|insert|replace)(?:$|[_ -])|^your|你的|您的",
        r"|^(?:(?:my|the|new|old|db|user|test|some|api|access|auth|secret)[_ -]?)*(?:pass(?:word|wd)?|pwd|secret|token|key)$",
        r"|^(?:true|false|null|none|nil|undefined|str|string|text|required|optional|bearer|basic)$"
    ))
});
/// A call, an index, a field, a path, a generic type or a name of several words.
pub static CODE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^[&*!@$]?[[:alpha:]_][[:word:].:]*[(\[<][^!#^@]*$|^[(\[{<\\/=]|^[.~]/|://|^[a-z][0-9]\.[a-z_]+$|^[iuf](?:8|16|32|64)$",
        r"|^[&*$]?[[:alpha:]_]+(?:(?:\.|->|::|_)[[:alpha:]_]+)+[0-9]?$"
    ))
});
/// What is said about a password, or is its type, more often than it is one.
pub static ORDINARY_WORD: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?i)(?:ed|ing|ble|ive|ent|ant|ly|ory|ary|ous|ion|less|str|string|field|input|hash)$|^(?:in|un)?",
        r"(?:correct|valid|secure|safe|known)$|^(?:wrong|right|weak|strong|empty|blank|long|short|same|good|fine|",
        r"okay|easy|hard|simple|complex|unique|private|random|lost|stolen|reset|forgotten|below|above|again|bytes)$"
    ))
});

pub fn could_be_secret(value: &str) -> bool {
    value.chars().count() >= 4 && value.contains(char::is_alphanumeric) && !is_placeholder(value)
}

pub fn is_placeholder(value: &str) -> bool {
    PLACEHOLDER.is_match(value)
}
