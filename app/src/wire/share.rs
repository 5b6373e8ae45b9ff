//! Links, and the excerpts that visitor links show.

use super::Message;

wire! {
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum ShareRole {
        Collaborator,
        #[default]
        Visitor,
    }

    /// The fields from `positions` on are for visitor links.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewShare {
        pub role: ShareRole,
        /// Works without signing in.
        #[serde(default)]
        pub anonymous: bool,
        /// An RFC 3339 time, at which the link and the access that it gave end.
        #[serde(default)]
        #[cfg_attr(feature = "ssr", schema(format = DateTime))]
        pub expires_at: Option<String>,
        #[serde(default)]
        pub password: Option<String>,
        /// All that there are now, by default. Deleted, replaced, failed and unfinished ones are left out.
        #[serde(default)]
        pub positions: Option<Vec<i64>>,
        /// Texts to hide. Likely secrets are hidden as well.
        #[serde(default)]
        pub masks: Option<Vec<String>>,
        /// Likely secrets to show after all, as the preview spells them.
        #[serde(default)]
        pub reveal: Vec<String>,
        /// The ids of attachments to include.
        #[serde(default)]
        pub files: Vec<String>,
        /// Also show later messages, each once it is finished and its secrets are hidden.
        #[serde(default)]
        pub live: bool,
        /// By default the conversation's, if a person chose it, else the start of the excerpt.
        #[serde(default)]
        pub title: Option<String>,
        /// A preview's `cursor`. Messages edited since are withheld.
        #[serde(default)]
        pub previewed_at: Option<i64>,
    }

    pub struct Share {
        pub id: String,
        pub conversation_id: String,
        /// The conversation's.
        pub title: String,
        pub role: ShareRole,
        pub token: String,
        pub url: String,
        pub anonymous: bool,
        pub has_password: bool,
        pub expires_at: Option<String>,
        pub expired: bool,
        /// For a visitor link: how many messages its excerpt holds.
        pub messages: Option<i64>,
        pub live: bool,
        /// How often it was opened or joined by.
        pub uses: i64,
        pub used_at: Option<String>,
        pub created_at: String,
    }

    /// Exactly what a visitor would get.
    pub struct ExcerptPreview {
        pub title: String,
        /// The first 200 messages after `after`.
        pub items: Vec<Message>,
        pub total: i64,
        pub secrets: Vec<Secret>,
        /// Every attachment of the chosen messages, included or not.
        pub files: Vec<ExcerptFile>,
        /// Masks that hide nothing in the excerpt, perhaps through a slip.
        pub unused_masks: Vec<String>,
        pub cursor: i64,
    }

    pub struct Secret {
        pub kind: SecretKind,
        pub text: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum SecretKind {
        Key,
        Password,
        Email,
        Phone,
    }

    pub struct ExcerptFile {
        pub id: String,
        pub name: String,
        /// Masks are applied to a text file. Any other goes as it is.
        pub is_text: bool,
    }

    /// What a link leads to.
    pub struct SharePreview {
        pub role: ShareRole,
        /// Until it is given, the title and the owner are not.
        pub needs_password: bool,
        pub title: Option<String>,
        /// Not given to visitors.
        pub owner: Option<String>,
        /// Set when the link is for collaborators and the caller is one already.
        pub conversation_id: Option<String>,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct Joining {
        /// What to call a guest.
        pub name: Option<String>,
        pub password: Option<String>,
    }

    pub struct Joined {
        pub conversation_id: String,
        /// For a caller with no account: a guest's bearer token.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub token: Option<String>,
    }
}
