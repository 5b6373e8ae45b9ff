//! Conversations, their members and their links.

wire! {
    pub struct Conversation {
        pub id: String,
        /// Empty until it is named or has its first message.
        pub title: String,
        /// The caller's role.
        pub role: Role,
        /// Whether more than one person can read it.
        pub shared: bool,
        pub last_position: i64,
        pub created_at: String,
        pub updated_at: String,
    }

    pub struct ConversationPage {
        /// Most recently active first.
        pub items: Vec<Conversation>,
        /// Pass as `before` for the next page.
        pub next: Option<String>,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct ConversationFields {
        #[serde(default)]
        pub title: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Role {
        Owner,
        Collaborator,
    }

    pub struct Member {
        pub id: String,
        pub name: String,
        pub role: Role,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ShareRole {
        Collaborator,
    }

    #[serde(deny_unknown_fields)]
    pub struct NewShare {
        pub role: ShareRole,
        /// Must be false: a link needs sign-in.
        #[serde(default)]
        pub anonymous: bool,
    }

    pub struct Share {
        pub id: String,
        pub role: ShareRole,
        pub token: String,
        pub url: String,
        pub created_at: String,
    }

    /// What a link leads to.
    pub struct SharePreview {
        pub title: String,
        pub owner: String,
        /// Set when the caller is a member already.
        pub conversation_id: Option<String>,
    }

    pub struct Joined {
        pub conversation_id: String,
    }
}
