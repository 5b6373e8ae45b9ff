//! The characters that typeset maths shows.

use std::borrow::Cow;
use std::sync::LazyLock;

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use regex::Regex;

use crate::view::{View, regex};

static SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
    let unseen_argument = r"\\(?:begin|end|color|textcolor|hspace|label|[hv]?phantom)\s*\{[^{}]*\}";
    regex(&format!(r"{unseen_argument}|\\[a-zA-Z]+|\\.|[{{}}^_&~\s]"))
});
static CONVERTER: LazyLock<Option<LatexToMathML>> =
    LazyLock::new(|| LatexToMathML::new(MathCoreConfig::default()).ok());

pub fn typeset(latex: View) -> View {
    latex.replace(&SYNTAX, shown).unwrap_or(latex)
}

fn shown(syntax: &str) -> Cow<'_, str> {
    match syntax.strip_prefix('\\') {
        Some(escaped @ ("_" | "{" | "}" | "$" | "%" | "&" | "#")) => escaped.into(),
        Some(name) if name.bytes().all(|byte| byte.is_ascii_alphabetic()) => symbol(syntax).unwrap_or_default().into(),
        _ => "".into(),
    }
}

/// One command at a time, because the converter can overflow the stack on a whole formula. Those that take
/// arguments fail, and show nothing themselves.
fn symbol(command: &str) -> Option<String> {
    let mathml = CONVERTER.as_ref()?.convert_with_local_state(command, MathDisplay::Inline).ok()?.mathml;
    let text: String = mathml.split('<').filter_map(|tag| Some(tag.split_once('>')?.1)).collect();
    Some(html_escape::decode_html_entities(&text).into_owned())
}
