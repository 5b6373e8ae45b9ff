//! Gateways to Slack, Feishu and Telegram, and the accounts that people link there.

pub const DEFAULT_GUEST_BUDGET: u32 = 1_000_000;
/// In `allowed_users`, it stands for everyone who can reach the bot.
pub const EVERYONE: &str = "*";

wire! {
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum GatewayKind {
        Slack,
        Feishu,
        Telegram,
    }

    /// Which messages start a turn.
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum GatewayTrigger {
        /// Every direct message, and mentions in groups.
        #[default]
        Smart,
        All,
        Mentions,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum GatewayScope {
        #[default]
        All,
        Direct,
        Groups,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum GatewayLanguage {
        #[default]
        En,
        Zh,
    }

    /// No answer holds a secret. A change that leaves one out keeps it, unless `api_url` changes.
    #[serde(deny_unknown_fields)]
    pub struct GatewayFields {
        pub kind: GatewayKind,
        /// Slack's or Telegram's bot token, or Feishu's app secret.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub token: Option<String>,
        /// In place of the service's own address.
        #[serde(default)]
        pub api_url: Option<String>,
        /// Slack needs it: the app-level token for Socket Mode.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub app_token: Option<String>,
        /// Feishu needs it.
        #[serde(default)]
        pub app_id: Option<String>,
        /// The Feishu app is on Lark.
        #[serde(default)]
        pub lark: bool,
        /// Feishu's events come to `/gateways/{id}/events`, and not by its long connection.
        #[serde(default)]
        pub webhook: bool,
        /// Feishu's webhook needs it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub encrypt_key: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub verification_token: Option<String>,
        #[serde(default)]
        pub paused: bool,
        #[serde(default)]
        pub agent_id: Option<String>,
        #[serde(default)]
        pub trigger: GatewayTrigger,
        #[serde(default)]
        pub scope: GatewayScope,
        /// The service's ids of those who are answered without a linked account, or `*`.
        #[serde(default)]
        pub allowed_users: Vec<String>,
        #[serde(default)]
        pub blocked_users: Vec<String>,
        /// If there are any, other groups are ignored.
        #[serde(default)]
        pub allowed_channels: Vec<String>,
        #[serde(default)]
        pub blocked_channels: Vec<String>,
        /// Groups' new conversations are open to the workspace.
        #[serde(default)]
        pub workspace: bool,
        /// Whether people with no linked account may run commands and use the web.
        #[serde(default)]
        pub guest_tools: bool,
        /// The tokens that they may use in one channel in a day.
        #[serde(default = "default_guest_budget")]
        pub guest_budget: u32,
        /// Of the bot's own words.
        #[serde(default)]
        pub language: GatewayLanguage,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum GatewayStatus {
        Connecting,
        Connected,
        /// It keeps trying.
        Failing,
        Paused,
    }

    pub struct Gateway {
        pub id: String,
        /// Known once it has connected.
        pub bot: Option<String>,
        pub status: GatewayStatus,
        /// Of the connection or of a delivery. It stays after things have mended.
        pub last_error: Option<String>,
        pub last_error_at: Option<String>,
        /// Messages that are on their way in or out.
        pub waiting: i64,
        /// The latest who addressed the bot and were not allowed.
        pub strangers: Vec<Stranger>,
        pub fields: GatewayFields,
    }

    pub struct Stranger {
        /// The service's.
        pub id: String,
        pub name: String,
        pub is_group: bool,
    }

    pub struct GatewayTest {
        pub bot: String,
    }

    /// A gateway, and the caller's account there.
    pub struct GatewayLink {
        pub gateway_id: String,
        pub kind: GatewayKind,
        pub bot: Option<String>,
        /// Their name on the service, once they have linked.
        pub linked_as: Option<String>,
        pub mentions: bool,
    }

    #[serde(deny_unknown_fields)]
    pub struct GatewayLinkFields {
        /// Whether the bot tells them of mentions on the web.
        pub mentions: bool,
    }

    /// To be sent to the bot in a direct chat, as `/link CODE`.
    pub struct LinkCode {
        pub code: String,
        pub expires_at: String,
    }

    pub struct Channel {
        pub kind: GatewayKind,
        /// The group's or the person's.
        pub name: String,
        pub direct: bool,
        /// It is the direct chat of someone who has linked their account.
        pub linked: bool,
        /// New messages go there. False once the chat has moved on to another conversation.
        pub connected: bool,
    }
}

fn default_guest_budget() -> u32 {
    DEFAULT_GUEST_BUDGET
}

impl GatewayKind {
    pub const ALL: [Self; 3] = [Self::Slack, Self::Feishu, Self::Telegram];

    pub fn name(self) -> &'static str {
        match self {
            Self::Slack => "slack",
            Self::Feishu => "feishu",
            Self::Telegram => "telegram",
        }
    }
}
