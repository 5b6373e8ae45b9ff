//! Secrets that are known by their shape.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::lookalikes::is_placeholder;
use super::{Kind, case_changes, value};
use crate::view::regex;

/// Each starts at a word boundary. `\w` and the like are ASCII only, so that Chinese text ends a key.
const KEYS: &[&str] = &[
    r"sk-[\w-]{20,}",                                           // OpenAI, Anthropic and their imitators
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",                   // AWS
    r"gh[pousr]_\w{30,}|github_pat_\w{30,}",                    // GitHub
    r"gl(?:pat|dt|rt|ptt|cbt|oas|ft)-[\w-]{20,}(?:\.\w+){0,2}", // GitLab
    r"(?:xox[a-z]|xapp)-\d[\w-]{10,}",                          // Slack
    r"AIza[\w-]{35,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}[\w-]", // Google
    r"(?:[sr]k_(?:live|test)|whsec)_[[:alnum:]]{16,}",          // Stripe
    r"(?:hf|npm|gsk|r8|dop_v1|shpat)_[[:alnum:]]{30,}",         // Hugging Face, npm, Groq and others
    r"(?:xai|pplx|pypi)-[\w-]{40,}|SG\.[\w-]{20,}\.[\w-]{20,}", // xAI, Perplexity, PyPI, SendGrid
    r"LTAI[[:alnum:]]{12,}|AKID[[:alnum:]]{28,}",               // Aliyun, Tencent
    r"eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]+)*",                    // JWT
    r"ct_[0-9a-f]{48}",                                         // Cothread
];
/// Each captures the secret part.
const KEYS_IN_CONTEXT: &[&str] = &[
    r"(?:\b|bot)(\d{8,12}:A[\w-]{33,})", // Telegram
    r"/(?:s|welcome)/([0-9a-f]{48})",    // Cothread
    r"hooks\.slack\.com/(?:services|workflows|triggers)/(?:[A-Z0-9]+/)+([[:alnum:]]{16,})",
    r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{20,})",
    r"(?:/bot/v2/hook/|/webhook/send\?key=|/IncomingWebhook/)([\w/-]{20,})", // Feishu, WeCom, Teams
    r"[?&](?i:sig|signature|x-amz-signature|key)=([\w%+/=-]{20,})",
    r"\b(?i:bearer)[ \t]+([\w.~+/-]{15,}[\w=]=*)",
    r#"(?i:authorization)["']?\]?[ \t]*[:=,][ \t]*["']?(?i:bearer|basic|token)[ \t]+([\w.~+/-]{5,}[\w=]=*)"#,
];
/// Docker's and npm's logins, and the private keys in Kubernetes' files.
const NAMED_BASE64: &str = concat!(
    r#"(?:["'_]auth|client-key-data|tls\.key|ssh-privatekey|\.dockerconfigjson)\\?["']?[ \t]*[:=][ \t]*\\?["']?"#,
    r"([[:alnum:]+/]{7,}=*)"
);
/// The first alternative uses up a URL's user and password, which look like an address.
const EMAIL: &str = r"://[\w.%+-]*:[!-.0-~]*@|([[:alnum:]][\w.%+'-]*@(?:[[:alnum:]-]+\.)+[[:alpha:]]{2,})";
const PHONE: &str = concat!(
    r"(\+[1-9]\d{0,2}(?:[ .-]?\(\d{1,4}\))?(?:[ .-]?\d){6,12}\b",
    r"|(?:\b1[ .-]?)?\([2-9]\d\d\)[ .-]?\d{3}[ .-]?\d{4}\b",
    r"|\b(?:1[.-])?[2-9]\d\d(?:[ -]\d{3}[ -]|\.\d{3}\.)\d{4}\b",
    r"|\b(?:(?:00)?86[ -]?)?1(?:[38]\d|4[5-9]|5[0-35-9]|6[2567]|7[0-8]|9[0-35-9])(?:[ -]?\d{4}){2}\b",
    r"|\b0[1-9]\d{1,2}-[2-9]\d{6,7}\b)"
);
/// After such a word, any grouping will do.
const NAMED_PHONE: &str = concat!(
    r"(?:(?i:\b(?:(?:tele)?phone|tel|mobile|cell|fax|whatsapp|call)(?:[ _]?(?:number|no|me|us))?(?: is| at| on)?)",
    r#"|(?:电话|手机)(?:号码|号)?(?:是|为)?)["'.:= \t]*(\+?\(?\d(?:[ ().-]{0,2}\d){6,14})\b"#
);
const NOT_MAIL_ENDINGS: &[&str] = &["png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "service"];

type Check = fn(&str, &str, &str) -> bool;

static RULES: LazyLock<Vec<(Kind, Regex, Check)>> = LazyLock::new(|| {
    let rule = |kind, pattern: &str, check: Check| (kind, regex(&format!("(?-u){pattern}")), check);
    let mut rules = vec![
        rule(Kind::Key, &format!(r"(?:\b|_)({})", KEYS.join("|")), |_, key, _| is_key(key)),
        rule(Kind::Key, NAMED_BASE64, is_base64),
        rule(Kind::Key, r"([[:alnum:]+/]{40,})", is_aws_secret),
        rule(Kind::Email, EMAIL, is_email),
        rule(Kind::Phone, PHONE, is_phone),
        rule(Kind::Phone, NAMED_PHONE, |_, number, after| is_phone("", number, after)),
    ];
    rules.extend(KEYS_IN_CONTEXT.iter().map(|pattern| rule(Kind::Key, pattern, |_, key, _| is_key(key))));
    rules
});
static DATE_OR_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^(?:19|20)\d\d-\d\d-\d\d|^\d{1,3}(?:\.\d{1,3}){3}$"));

pub fn find(text: &str) -> impl Iterator<Item = (Kind, Range<usize>)> {
    RULES.iter().flat_map(move |(kind, pattern, check)| {
        pattern.captures_iter(text).filter_map(move |captures| {
            let found = value(&captures)?;
            check(&text[..found.start()], found.as_str(), &text[found.end()..]).then_some((*kind, found.range()))
        })
    })
}

/// Words joined by dashes are a name, such as `sk-learn-compatible-model`.
fn is_key(key: &str) -> bool {
    let is_word = |part: &str| part.len() < 16 && part.chars().skip(1).all(|c| c.is_ascii_lowercase());
    !is_placeholder(key) && !key.split(['-', '_', '.', '/']).all(is_word)
}

/// Unlike a name such as `bearerAuth`, a call or a field.
fn is_base64(_: &str, text: &str, after: &str) -> bool {
    let is_name =
        text.len() < 32 && text.bytes().all(|byte| byte.is_ascii_alphabetic()) && case_changes(text) * 3 < text.len();
    let is_whole = text.len().is_multiple_of(4) && !after.starts_with(['(', '_', '-']);
    (is_whole || text.len() >= 32) && case_changes(text) >= 3 && !is_name && !is_placeholder(text)
}

/// It has no prefix: 40 characters of Base64, told from names and paths by how often the letter case changes.
fn is_aws_secret(before: &str, key: &str, after: &str) -> bool {
    let capitals = key.bytes().filter(u8::is_ascii_uppercase).count();
    let stands_alone = !before.ends_with(['-', '_', '.']) && !after.starts_with(['-', '_', '=']);
    key.len() == 40 && stands_alone && case_changes(key) >= 10 && (10..=30).contains(&capitals)
}

fn is_email(_: &str, address: &str, after: &str) -> bool {
    let is_file = address.rsplit('.').next().is_some_and(|ending| NOT_MAIL_ENDINGS.contains(&ending));
    let is_remote_path = after.starts_with(":/") || after.starts_with(":~");
    let is_matrix_product = after.starts_with('(') && address.find('@').is_some_and(|at| at < 3);
    !(address.starts_with("git@") || is_file || is_remote_path || is_matrix_product)
}

/// Not a piece of a longer number, an id or a sum.
fn is_phone(before: &str, number: &str, after: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let continues = before.strip_suffix(['.', '-']).is_some_and(|rest| rest.ends_with(is_digit))
        || after.strip_prefix(['.', '-']).is_some_and(|rest| rest.starts_with(is_digit));
    let is_sum = number.starts_with('+') && before.ends_with(|c: char| is_digit(c) || c == ')');
    let is_decimal = number.matches('.').count() == 1 && !number.contains([' ', '-']);
    let is_short = number.starts_with('+') && number.matches(is_digit).count() < 9;
    !(continues || is_sum || is_decimal || is_short || DATE_OR_ADDRESS.is_match(number))
}
