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

    /// What a hit is: a person's message, a model's reply, a stage summary, or another text of the conversation.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum HitKind {
        Human,
        Agent,
        Summary,
        Title,
        Annotation,
        Notes,
        /// A passage of an attached file, whose name is the `author`.
        File,
        /// A tool's result.
        Tool,
    }

    pub struct Hit {
        pub conversation_id: String,
        pub title: String,
        pub kind: HitKind,
        /// For an annotation, its message's. For the title and the notes, 1.
        pub position: i64,
        /// Empty for the title and the notes.
        pub author: String,
        pub created_at: String,
        /// Plain text.
        pub snippet: String,
        /// Where the snippet matches: start and end, in UTF-8 bytes.
        pub highlights: Vec<[u32; 2]>,
        pub score: f32,
        pub url: String,
    }

    pub struct Related {
        pub conversation_id: String,
        pub title: String,
        /// From 0 to 1.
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
