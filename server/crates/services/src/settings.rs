use serde::{Deserialize, Serialize};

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
