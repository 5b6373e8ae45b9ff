//! Presence, and the texts that people write together. Updates and state vectors are yrs's v1 encoding, in Base64.

/// In UTF-16 units, as a browser counts.
pub const MAX_SHARED_TEXT_LENGTH: u32 = 100_000;

wire! {
    #[derive(Copy, Eq, Hash)]
    #[serde(rename_all = "snake_case")]
    pub enum TextName {
        Draft,
        Notes,
        /// The knowledge document.
        Document,
    }

    /// What one open page says of itself.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Whereabouts {
        /// The shared text that the person is in. With none, `typing` is about their own composer.
        pub text: Option<TextName>,
        /// Lapses unless it is repeated within 5 seconds.
        #[serde(default)]
        pub typing: bool,
        /// The selection in that text: the yrs ids of the characters after its ends, as `client.clock-client.clock`.
        /// An empty id is the end of the text.
        pub cursor: Option<String>,
    }

    /// Who has the conversation open.
    #[derive(Default)]
    pub struct Presence {
        /// How many people.
        pub count: u32,
        /// At most 20 of them, by name. Those who are writing are the last to be left out.
        pub people: Vec<Present>,
    }

    pub struct Present {
        pub id: String,
        pub name: String,
        pub guest: bool,
        pub at: Whereabouts,
    }

    /// A shared text changed.
    pub struct Written {
        pub text: TextName,
        /// One more than the last. After a gap, sync.
        pub version: i64,
        pub update: String,
    }

    pub struct SharedText {
        pub content: String,
        pub version: i64,
        pub state_vector: String,
    }

    pub struct TextUpdate {
        pub update: String,
    }

    pub struct TextVersion {
        pub version: i64,
    }

    pub struct TextSync {
        /// What the caller has. Without it they get everything.
        pub state_vector: Option<String>,
    }

    pub struct TextSynced {
        pub version: i64,
        /// What the caller lacks.
        pub update: String,
        pub state_vector: String,
    }

    /// The shared draft as its sender sees it.
    pub struct DraftSending {
        /// Sending the same id again returns the same message.
        pub client_id: String,
        pub content: String,
        /// The last version that the sender has taken in.
        pub version: i64,
        /// The characters that it covers are cleared from the draft. Any others stay.
        pub state_vector: String,
        /// The sender's edits that the server may not have yet.
        pub update: Option<String>,
    }
}

impl TextName {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Notes => "notes",
            Self::Document => "document",
        }
    }
}
