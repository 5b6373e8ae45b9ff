//! Archiving, and knowledge documents.

pub const MAX_IDLE_DAYS: u32 = 3650;

wire! {
    #[serde(deny_unknown_fields)]
    pub struct ArchiveSettings {
        /// A conversation is archived after this many days without a message, from 1 to 3,650. With null, never.
        pub idle_days: Option<u32>,
    }

    pub struct DocumentPage {
        /// The last changed first; for a search, the best first.
        pub items: Vec<DocumentEntry>,
        /// The `before` of the next page, if there is one.
        pub next: Option<String>,
    }

    pub struct DocumentEntry {
        /// Also the document's id.
        pub conversation_id: String,
        /// The conversation's. Once published, what that was when the owner last published or rebuilt the document.
        pub title: String,
        /// Every account can read it.
        pub published: bool,
        pub updated_at: String,
        /// Plain text: its start, or the passage that a search found.
        pub snippet: String,
        /// Where the snippet matches: start and end, in UTF-8 bytes.
        pub highlights: Vec<[u32; 2]>,
        pub url: String,
    }

    pub struct Document {
        pub conversation_id: String,
        pub title: String,
        pub published: bool,
        pub updated_at: String,
        /// Markdown. It links to messages only for those who can read them.
        pub content: String,
        /// If it was asked for.
        pub html: Option<String>,
        /// Missing for someone who reads it only because it is published.
        pub source: Option<DocumentSource>,
    }

    /// How a document stands with its conversation.
    #[derive(Copy)]
    pub struct DocumentSource {
        /// The caller owns the conversation.
        pub owned: bool,
        pub locked: bool,
        /// The conversation has changed in a way that only rebuilding brings in.
        pub outdated: bool,
        pub summary: SummaryState,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum SummaryState {
        /// Sentences quoted from the messages.
        Extract,
        /// The model has been asked for one.
        Pending,
        Written,
    }

    #[serde(deny_unknown_fields)]
    pub struct DocumentFields {
        pub published: bool,
    }

    /// Which conversations become documents. With neither field, all that the caller reads in full.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct DocumentBuilds {
        /// At most 1,000.
        pub conversation_ids: Option<Vec<String>>,
        /// Only those with this tag.
        pub tag: Option<String>,
    }
}
