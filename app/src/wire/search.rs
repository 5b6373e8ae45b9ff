//! Search results and the state of the index.

use super::Progress;

wire! {
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum SearchMode {
        #[default]
        Hybrid,
        Keyword,
        Semantic,
    }

    pub struct SearchResults {
        pub items: Vec<Hit>,
        pub meaning: Meaning,
    }

    pub struct Hit {
        pub conversation_id: String,
        pub title: String,
        pub position: i64,
        pub author: String,
        pub created_at: String,
        /// Plain text.
        pub snippet: String,
        /// Where the snippet matches: start and end, in UTF-8 bytes.
        pub highlights: Vec<[u32; 2]>,
        pub score: f32,
        pub url: String,
    }

    /// Whether search by meaning works, and if not, why.
    #[serde(tag = "state", rename_all = "snake_case")]
    pub enum Meaning {
        /// The embedding model is loaded when it is first needed.
        Idle,
        Loading,
        Downloading { progress: Progress },
        Ready,
        Unavailable { reason: String },
        Off,
    }

    pub struct WorkspaceStatus {
        /// Messages not yet searchable both by word and by meaning.
        pub index_pending: i64,
        pub meaning: Meaning,
    }
}
