//! The addresses of pages.

pub const SIGN_IN: &str = "/sign-in";
pub const IMPORT: &str = "/import";
pub const API_REFERENCE: &str = "/api/docs";
pub const ACCOUNT: &str = "/settings";
pub const INBOX: &str = "/inbox";
pub const LIBRARY: &str = "/library";
pub const ARCHIVING: &str = "/settings/archiving";
pub const TODOS: &str = "/todos";
pub const TODOS_DONE: &str = "/todos/done";
pub const TODO_RULES: &str = "/todos/rules";
pub const WEBHOOKS: &str = "/settings/webhooks";
pub const SHARES: &str = "/settings/shares";
pub const CONNECTIONS: &str = "/settings/connections";
pub const USAGE: &str = "/settings/usage";
pub const TOOLS: &str = "/settings/tools";
pub const AGENTS: &str = "/agents";
pub const SKILLS: &str = "/agents/skills";
pub const APPS: &str = "/apps";
pub const RUNS: &str = "/runs";
pub const TRIGGERS: &str = "/runs/triggers";
pub const PEOPLE: &str = "/settings/people";
pub const MODELS: &str = "/settings/models";
pub const GATEWAYS: &str = "/settings/gateways";

/// Whether someone who is not signed in may open `path`.
pub fn is_public(path: &str) -> bool {
    path == SIGN_IN || holds_token(path)
}

pub fn holds_token(path: &str) -> bool {
    path.starts_with("/welcome/") || path.starts_with("/s/")
}

/// Whether `path` is closed to guests.
pub fn needs_account(path: &str) -> bool {
    path == IMPORT || [AGENTS, ACCOUNT, APPS, RUNS].iter().any(|start| path.starts_with(start))
}

pub fn sign_in(then: &str) -> String {
    if then == "/" { SIGN_IN.to_owned() } else { format!("{SIGN_IN}?next={}", encode(then)) }
}

/// `next` if it is a page of this site, else the first page.
pub fn within_site(next: &str) -> &str {
    let plain = next.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-".contains(&byte));
    if plain && next.starts_with('/') && !next.starts_with("//") { next } else { "/" }
}

pub fn conversation(id: &str) -> String {
    format!("/c/{id}")
}

pub fn message(id: &str, position: i64) -> String {
    format!("/c/{id}/m/{position}")
}

pub fn app(id: &str) -> String {
    format!("{APPS}/{id}")
}

pub fn run(id: &str) -> String {
    format!("{RUNS}/{id}")
}

pub fn document(id: &str) -> String {
    format!("{LIBRARY}/{id}")
}

pub fn todo(id: &str) -> String {
    format!("{TODOS}/{id}")
}

/// The conversation, and the message, that an address names.
pub fn parse_conversation(path: &str) -> Option<(String, Option<i64>)> {
    let mut parts = path.strip_prefix("/c/")?.split('/');
    Some((parts.next()?.to_owned(), parts.nth(1).and_then(|position| position.parse().ok())))
}

/// The same, for what someone typed or pasted: a link, or a bare id.
pub fn named_conversation(given: &str) -> (String, Option<i64>) {
    let given = given.trim().split(['?', '#']).next().unwrap_or_default();
    given.find("/c/").and_then(|at| parse_conversation(&given[at..])).unwrap_or((given.to_owned(), None))
}

pub fn encode(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn signing_in_never_leads_to_another_site() {
        for next in ["//example.com", "/\\example.com", "https://example.com", "/\t/example.com", "javascript:x", ""] {
            assert_eq!(super::within_site(next), "/");
        }
        assert_eq!(super::within_site("/c/1f/m/2"), "/c/1f/m/2");
    }
}
