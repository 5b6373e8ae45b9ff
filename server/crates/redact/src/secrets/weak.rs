//! Passwords that are also ordinary text. Hiding one everywhere would mangle other words, which gives it away.

use std::ops::Range;

const COMMON: &str = "postgres postgresql mysql mariadb mongo mongodb redis rabbitmq oracle elastic minio minioadmin \
    grafana keycloak airflow neo4j wordpress docker ubuntu vagrant admin administrator guest testing tester default \
    local localhost develop development master manager system public changeme changeit welcome hello login sample \
    12345 123456";
const MAX_SHORT_CHARS: usize = 4;
const MAX_NAME_BYTES: usize = 64;

/// The password, or for a weak one all from its name, user or command on, which begins at or around `start`.
pub fn to_hide(text: &str, start: usize, password: Range<usize>) -> Range<usize> {
    let value = &text[password.clone()];
    if value.chars().count() > MAX_SHORT_CHARS && !COMMON.split(' ').any(|word| word.eq_ignore_ascii_case(value)) {
        return password;
    }
    let lead = text[start..password.start].trim_start_matches([':', ';', '/', ' ']);
    if text[start..].starts_with("://") {
        return start + "://".len()..password.end + "@".len();
    }
    let mut start = password.start - lead.len();
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let rest_of_name = text[..start].bytes().rev().take(MAX_NAME_BYTES).take_while(in_name).count();
    // The letter of an escape such as `\n` is no part of the name.
    start -= rest_of_name - usize::from(rest_of_name > 0 && text[..start - rest_of_name].ends_with('\\'));
    // Quotes go in pairs.
    let is_open = |range: Range<usize>, quote: char| text[range].matches(quote).count() % 2 == 1;
    let quotes = ['"', '\'', '`'];
    let closes = |&quote: &char| text[..password.start].ends_with(quote) && text[password.end..].starts_with(quote);
    let end = password.end + usize::from(quotes.iter().any(closes));
    let opens = |&quote: &char| text[..start].ends_with(quote) && is_open(start..end, quote);
    start - usize::from(quotes.iter().any(opens))..end
}
