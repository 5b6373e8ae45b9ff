//! What stands where a secret would, but isn't one.

use std::sync::LazyLock;

use regex::Regex;

use crate::view::regex;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?i)^[$%]?[<{\[(].*[>}\])%s]$|^\$[{(]|^\{\{|^%\w+%$|^(?-i:\$(?:[A-Z_][A-Z_0-9]*|[a-zA-Z_]+))$|x{5}|\*{3}|\.{3}|[…█]",
        r"|(?:^|[_ -])(?:your|example|placeholder|here|redacted|dummy|enter|insert|replace)(?:$|[_ -])|^your|你的|您的",
        r"|^(?:(?:my|the|new|old|db|user|test|some|api|access|auth|secret)[_ -]?)*(?:pass(?:word|wd)?|pwd|secret|token|key)$",
        r"|^(?:true|false|yes|no|on|off|[01]|%[sv]|n/a|null|none|nil|undefined|&?str|&?string|text|required|optional|bearer|basic)$"
    ))
});
/// A call, an index, a field, a path, a generic type or a name of several words.
pub static CODE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^[&*!@$]?[[:alpha:]_][[:word:].:]*[(\[<][^!#^@]*$|^[(\[{<\\/=]|^&\[|^[.~]/|://|^[a-z][0-9]\.[a-z_]+$|^[iuf](?:8|16|32|64)$",
        r"|^[&*$]?[[:alpha:]_]+(?:(?:\.|->|::|_)[[:alpha:]_]+)+[0-9]?$",
        // With digits, only what starts or ends as a setting's name does, since `ann.lee1990` is a password.
        r"|^\$?(?:process\.env|import\.meta|os\.environ|env|ENV|settings|config|cfg|secrets|self|this|var|local)(?:\??\.|->)[[:word:].?>-]+!?$",
        r"|^(?:[[:alpha:]_][[:word:]]*(?:\??\.|->|::))+(?:[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[[:word:]]*(?i:secret|key|token|password))!?$",
        r"|^[A-Z][A-Z0-9_]*_(?:SECRET|KEY|TOKEN|PASSWORD)$"
    ))
});
/// What follows `PASS` in a test runner's report.
pub static TEST_NAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(?:Test|Example|Fuzz|Benchmark)[A-Z_]|^test[_A-Z-]|[._-](?:test|spec)s?(?-u:\b)|/|::"));
/// What is said about a password, or is its type, more often than it is one.
pub static ORDINARY_WORD: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?i)(?:ed|ing|ble|ive|ent|ant|ly|ory|ary|ous|ion|less|str|string|field|input|hash)$|^(?:in|un)?",
        r"(?:correct|valid|secure|safe|known)$|^(?:wrong|right|weak|strong|empty|blank|long|short|same|good|fine|",
        r"okay|easy|hard|simple|complex|unique|private|random|lost|stolen|reset|forgotten|below|above|again|bytes)$"
    ))
});

pub fn could_be_secret(value: &str) -> bool {
    value.contains(char::is_alphanumeric) && !is_placeholder(value)
}

pub fn is_placeholder(value: &str) -> bool {
    PLACEHOLDER.is_match(value)
}
