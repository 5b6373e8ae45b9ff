//! Secrets that are known by their place in a connection string, command, password file or header.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::lookalikes::{CODE, could_be_secret};
use super::{Kind, value, weak};
use crate::view::regex;

/// Here a plain word is a password too.
const PASSWORDS: &[&str] = &[
    r#"://[[:word:].%+@-]*:([!#-&(-.0-~]+)@[[:alnum:]\[]"#,
    r#"(?i-u:;\s*(?:password|pwd))=([^;"'`\s]+)"#,
    r#"(?i-u:\b(?:password|pwd))=([^;"'`\s]+);[ ]?[[:alpha:] ]+="#,
    r#"(?-u:\b)(?:mysql|mariadb)[a-z]* (?:[ -~]{0,100}? )?-p["']?([!#-&(-_a-~]+)"#,
    r#"(?-u:\b)curl (?:[ -~]{0,200}? )?(?:-u|--user) *["']?[[:word:].@-]+:([!#-&(-_a-~]+)"#,
    r#"(?:sshpass -p|redis-cli (?:[ -~]{0,100}? )?-a|requirepass) +["']?([!#-&(-_a-~]+)"#,
    r"(?i-u:identified by|with password) '([^'\n]+)'",
    // The words before `-p` stop at the end of the command, since the next one's `-p` may be a port.
    concat!(
        r"(?-u:\b)(?:docker|podman|buildah|skopeo|nerdctl|oras|registry|az|acr|oc) login(?:\s+(?:\\\s+)?-p|",
        r#"(?:(?: +| *\\\r?\n\s*)[!-%'-:<-\[\]-{}~]+){1,8}?(?: +| *\\\r?\n\s*)-p)[ =]*"#,
        r#"(?:\\?"([^"\n]+?)\\?"|'([^'\n]+)'|([!#-%(-:<-\[\]-_a-~][!#-&(-:<-\[\]-_a-~]*))"#
    ),
];

static PLACED: LazyLock<Vec<Regex>> = LazyLock::new(|| PASSWORDS.iter().map(|pattern| regex(pattern)).collect());
/// Host, port, database, user and password.
static PGPASS: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?mR)(?:[[:word:]./-]+|\*):(?:[0-9]{4,5}|\*):(?<names>(?:(?:[[:alpha:]_][[:word:].@-]*|\*):){2})",
        r#"(?<password>(?:[!#-&(-9;-\[\]-_a-~]|\\[:\\])+)(?:["'`]|[ \t]*$| +>)"#
    ))
});
static COOKIES: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?:(?i-u:cookie)\\?["']?\]?[ \t]*[:=,]|--cookie|(?-u:\B)-b )[ \t]*\\?["']?((?:[[:word:].-]+=[!#-&(-:<-\[\]-_a-~]*;? *)+)"#,
    )
});
static SESSION_NAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?i-u)sess|sid$|token|auth|jwt|remember|login|[cx]srf"));
const MIN_COOKIE_BYTES: usize = 6;

pub fn find(text: &str) -> impl Iterator<Item = (Kind, Range<usize>)> {
    let placed = PLACED.iter().flat_map(|pattern| pattern.captures_iter(text));
    let placed = placed.filter_map(|captures| Some((captures.get_match().start(), value(&captures)?)));
    let listed = PGPASS.captures_iter(text).filter_map(|line| {
        let is_ipv6 = line["names"].chars().all(|c| c == ':' || c.is_ascii_hexdigit());
        Some((line.get_match().start(), line.name("password").filter(|_| !is_ipv6)?))
    });
    let passwords = placed.chain(listed).filter(|(_, found)| could_be_secret(found.as_str()));
    let passwords = passwords.map(|(start, found)| (Kind::Password, weak::to_hide(text, start, found.range())));
    passwords.chain(session_cookies(text).map(|range| (Kind::Key, range)))
}

fn session_cookies(text: &str) -> impl Iterator<Item = Range<usize>> {
    COOKIES.captures_iter(text).filter_map(|header| value(&header)).flat_map(|cookies| {
        let mut next = cookies.start();
        cookies.as_str().split([';', ' ']).filter_map(move |cookie| {
            let end = next + cookie.len();
            next = end + 1;
            let (name, value) = cookie.split_once('=')?;
            let is_word =
                value.len() < 16 && value.bytes().all(|byte| byte.is_ascii_lowercase()) || CODE.is_match(value);
            let likely = SESSION_NAME.is_match(name) && value.len() >= MIN_COOKIE_BYTES && !is_word;
            (likely && could_be_secret(value)).then(|| end - value.len()..end)
        })
    })
}
