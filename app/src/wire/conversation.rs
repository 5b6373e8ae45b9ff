//! Conversations and their members.

wire! {
    pub struct Conversation {
        pub id: String,
        /// Empty until it is named or has its first message. A visitor gets the excerpt's.
        pub title: String,
        /// The caller's role.
        pub role: Role,
        /// Whether the caller is in it other than by its being open to the workspace.
        pub member: bool,
        /// Whether anyone but its owner can read it, or some of it.
        pub shared: bool,
        /// Every account is a collaborator.
        pub workspace: bool,
        /// Read-only, until the owner unlocks it.
        pub locked: bool,
        pub archived: bool,
        /// It is a run's, and is listed under `/runs`.
        pub run: bool,
        pub tags: Vec<String>,
        /// For the caller alone.
        pub pinned: bool,
        /// Where the caller left off.
        pub read_position: i64,
        /// Other people's messages after that, among the last 100.
        pub unread: i64,
        pub last_position: i64,
        /// Given to those who can read the original.
        pub forked_from: Option<Origin>,
        /// Where it takes place on a service, if it is a gateway's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub channel: Option<super::Channel>,
        /// For one in the trash: when it will be erased.
        pub purge_at: Option<String>,
        pub created_at: String,
        pub updated_at: String,
    }

    pub struct Origin {
        pub conversation_id: String,
        pub title: String,
        pub position: i64,
    }

    pub struct ConversationPage {
        /// Most recently active first.
        pub items: Vec<Conversation>,
        /// Pass as `before` for the next page.
        pub next: Option<String>,
        /// With the first page: those that the caller pinned, however old.
        pub pinned: Vec<Conversation>,
        /// What is new in the caller's inbox.
        pub unseen_notices: i64,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum Shelf {
        /// Everything that the caller can read, except what is archived.
        #[default]
        All,
        Mine,
        /// Shared with the caller by name or by link.
        Shared,
        Workspace,
        Archived,
        /// The caller's deleted conversations.
        Trash,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewConversation {
        #[serde(default)]
        pub title: Option<String>,
        #[serde(default)]
        pub agent_id: Option<String>,
    }

    /// A collaborator can set `tags`; the rest is for the owner.
    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct ConversationFields {
        #[cfg_attr(feature = "ssr", schema(min_length = 1))]
        pub title: Option<String>,
        /// Replaces them all.
        pub tags: Option<Vec<String>>,
        pub archived: Option<bool>,
        pub locked: Option<bool>,
        pub workspace: Option<bool>,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct Bookmark {
        pub pinned: Option<bool>,
        /// It only moves forward.
        pub read_position: Option<i64>,
    }

    pub struct Tag {
        pub name: String,
        pub conversations: i64,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Role {
        Owner,
        Collaborator,
        Visitor,
    }

    pub struct Member {
        pub id: String,
        pub name: String,
        pub guest: bool,
        pub role: Role,
        /// For the owner: the link that they came by, or whose excerpt they read.
        pub share_id: Option<String>,
    }

    #[serde(deny_unknown_fields)]
    pub struct NewMember {
        /// Their account's name, in any letter case.
        #[cfg_attr(feature = "ssr", schema(min_length = 1))]
        pub name: String,
        /// `collaborator` by default.
        #[serde(default)]
        pub role: Option<Role>,
        /// For a visitor: the visitor link whose excerpt they read.
        #[serde(default)]
        pub share_id: Option<String>,
    }

    #[serde(deny_unknown_fields)]
    pub struct MemberFields {
        /// `owner` hands the conversation over, and makes the caller a collaborator.
        pub role: Role,
        /// For a visitor: the visitor link whose excerpt they read.
        #[serde(default)]
        pub share_id: Option<String>,
    }
}

impl Shelf {
    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Mine => "mine",
            Self::Shared => "shared",
            Self::Workspace => "workspace",
            Self::Archived => "archived",
            Self::Trash => "trash",
        }
    }
}
