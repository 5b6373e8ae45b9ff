//! Makes a route's URL from an address as a person typed it. The scheme, host, port and query are always kept.

use reqwest::Url;

use crate::Failure;

pub struct Address {
    url: Url,
    /// Whether it was typed with its route, and so needs no version added.
    complete: bool,
}

impl Address {
    /// `chat_route` is taken off the end, if it was typed.
    pub fn parse(typed: &str, chat_route: &str) -> Result<Self, Failure> {
        let url = Url::parse(typed.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            Failure::lasting("The provider's address is not a URL that starts with http:// or https://.")
        })?;
        let complete = url.path().trim_end_matches('/').ends_with(chat_route);
        Ok(Self { url, complete }.without(chat_route))
    }

    pub fn without(mut self, suffix: &str) -> Self {
        let path = self.url.path().trim_end_matches('/');
        let path = path.strip_suffix(suffix).unwrap_or(path).to_owned();
        self.url.set_path(&path);
        self
    }

    /// Adds `version` unless the path names one already, as `/api/paas/v4` and `/v1beta/openai` do.
    pub fn versioned(self, version: &str) -> Self {
        let is_version = |part: &str| matches!(part.as_bytes(), [b'v', b'0'..=b'9', ..]);
        if self.complete || self.url.path().split('/').any(is_version) {
            return self;
        }
        Self { url: self.join(&format!("/{version}")), complete: true }
    }

    pub fn join(mut self, route: &str) -> Url {
        let path = format!("{}{route}", self.url.path().trim_end_matches('/'));
        self.url.set_path(&path);
        self.url
    }
}
