//! The inbox.

use super::Author;

wire! {
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum NoticeKind {
        Mention,
        Reply,
        /// Someone annotated the caller's message, or the model's reply to it.
        Annotation,
        Invitation,
        Handover,
        /// A turn of the caller's waits for their approval or authorisation.
        Request,
        /// A run that started by itself has failed. The conversation is the run's.
        RunFailed,
        /// A todo was given to the caller. The notice has the todo's id.
        Todo,
    }

    pub struct Notice {
        pub id: String,
        pub kind: NoticeKind,
        pub actor: Author,
        pub conversation_id: String,
        pub title: String,
        pub position: Option<i64>,
        pub annotation_id: Option<String>,
        /// The start of what was said, as it stands now.
        pub snippet: String,
        pub seen: bool,
        pub created_at: String,
    }

    pub struct NoticePage {
        /// Newest first.
        pub items: Vec<Notice>,
        /// Pass as `before` for the next page.
        pub next: Option<String>,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct Seen {
        /// All of them, by default.
        pub ids: Option<Vec<String>>,
    }
}
