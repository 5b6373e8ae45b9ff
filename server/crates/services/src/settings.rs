use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Slack,
    Telegram,
    Feishu,
}

/// What a bot signs in with. A kind ignores the fields of the others. It holds secrets, so it has no `Debug`.
#[derive(Clone, Deserialize, Eq, PartialEq, Serialize)]
pub struct Settings {
    pub kind: Kind,
    /// Slack's bot token, Telegram's bot token or Feishu's app secret.
    pub token: String,
    /// In place of `https://slack.com/api`, `https://api.telegram.org` or `https://open.feishu.cn`.
    pub api_url: Option<String>,
    /// Slack, required: the app-level token that opens Socket Mode.
    pub app_token: Option<String>,
    /// Feishu, required.
    pub app_id: Option<String>,
    /// Feishu: the app is on Lark.
    #[serde(default)]
    pub lark: bool,
    /// Feishu: events come to the webhook, and no long connection is opened.
    #[serde(default)]
    pub webhook: bool,
    /// Feishu, required for the webhook.
    pub encrypt_key: Option<String>,
    /// Feishu's webhook: checked if given.
    pub verification_token: Option<String>,
}

impl Settings {
    /// With no slash at the end.
    pub(crate) fn api_url(&self, usual: &str) -> Result<String> {
        let given = url::Url::parse(given(self.api_url.as_deref()).unwrap_or(usual)).ok();
        let url = given.filter(|url| {
            let bare = url.query().is_none() && url.fragment().is_none() && url.password().is_none();
            bare && ["http", "https"].contains(&url.scheme())
        });
        let url = url.ok_or_else(|| Error::Lasting(format!("api_url must be an address such as {usual}.")))?;
        Ok(url.as_str().trim_end_matches('/').into())
    }
}

pub(crate) fn given(value: Option<&str>) -> Option<&str> {
    value.map(str::trim).filter(|value| !value.is_empty())
}

/// A token or id, which goes into a header or a path.
pub(crate) fn credential(field: &str, value: Option<&str>) -> Result<String> {
    let value = given(value).ok_or_else(|| Error::Lasting(format!("{field} is missing.")))?;
    if value.len() > 500 || !value.chars().all(|sign| sign.is_ascii_alphanumeric() || "-_.:".contains(sign)) {
        return Err(Error::Lasting(format!("{field} holds something that doesn't belong there. Copy it again.")));
    }
    Ok(value.into())
}
