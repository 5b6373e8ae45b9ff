//! Accounts, invitations and API tokens.

pub const MIN_PASSWORD_CHARS: usize = 8;

wire! {
    pub struct User {
        pub id: String,
        pub name: String,
        pub admin: bool,
        /// Came by a link with just a name, and has no account.
        pub guest: bool,
        pub disabled: bool,
    }

    #[serde(deny_unknown_fields)]
    pub struct UserFields {
        /// A disabled account can't sign in, and its tokens and open pages stop working.
        pub disabled: bool,
    }

    pub struct Credentials {
        pub name: String,
        pub password: String,
    }

    pub struct PasswordChange {
        pub current: String,
        pub password: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum InvitationKind {
        /// Makes the workspace's first admin.
        Setup,
        Member,
        Admin,
        /// Sets a new password for an existing account.
        Reset,
    }

    #[serde(deny_unknown_fields)]
    pub struct NewInvitation {
        #[serde(default)]
        pub admin: bool,
    }

    pub struct Invitation {
        pub id: String,
        pub kind: InvitationKind,
        pub expires_at: String,
        /// Given once, when the invitation is made.
        pub url: Option<String>,
    }

    /// What a one-time link will do.
    pub struct Welcome {
        pub kind: InvitationKind,
        /// The account whose password it resets.
        pub name: Option<String>,
    }

    #[serde(deny_unknown_fields)]
    pub struct NewToken {
        #[cfg_attr(feature = "ssr", schema(min_length = 1))]
        pub label: String,
        /// It can change nothing, and can't list links.
        #[serde(default)]
        pub read_only: bool,
        /// An RFC 3339 time. A token that is made with another one expires no later than that.
        #[serde(default)]
        #[cfg_attr(feature = "ssr", schema(format = DateTime))]
        pub expires_at: Option<String>,
    }

    pub struct ApiToken {
        pub id: String,
        pub label: String,
        pub read_only: bool,
        pub expires_at: Option<String>,
        pub expired: bool,
        pub created_at: String,
        /// Given once, when the token is made.
        pub token: Option<String>,
    }
}
