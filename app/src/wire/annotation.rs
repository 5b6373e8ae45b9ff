//! Annotations and marks: what people say beside the messages.

use super::Author;

/// The longest annotation, in characters.
pub const MAX_ANNOTATION_CHARS: usize = 20_000;

wire! {
    pub struct Annotation {
        /// Unique in its conversation. Later annotations have greater ones.
        pub id: String,
        /// The message that it is beside.
        pub position: i64,
        /// The first annotation of its thread.
        pub reply_to: Option<String>,
        pub author: Author,
        /// Markdown. Empty once deleted.
        pub content: String,
        /// The passage that it is about. Empty once the message no longer holds it.
        pub quote: Option<String>,
        /// Which occurrence of the passage, from 0.
        pub occurrence: i64,
        pub resolved: bool,
        pub resolved_by: Option<String>,
        /// Lists hold a deleted one only while it heads a thread that has replies.
        pub deleted: bool,
        pub created_at: String,
        pub edited_at: Option<String>,
    }

    pub struct AnnotationPage {
        /// Oldest first.
        pub items: Vec<Annotation>,
        /// Pass as `after` for the next page.
        pub next: Option<String>,
        /// Events continue from here.
        pub cursor: i64,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewAnnotation {
        /// `@Name` tells that person.
        #[cfg_attr(feature = "ssr", schema(min_length = 1))]
        pub content: String,
        /// A passage of the message, as written or as shown.
        #[serde(default)]
        pub quote: Option<String>,
        #[serde(default)]
        #[cfg_attr(feature = "ssr", schema(format = Int64, maximum = 4_294_967_295_u32))]
        pub occurrence: u32,
        /// An annotation of the same message, whose thread this continues.
        #[serde(default)]
        pub reply_to: Option<String>,
        /// Any string unique to the author. Sending it again returns the first annotation.
        #[serde(default)]
        #[cfg_attr(feature = "ssr", schema(min_length = 1))]
        pub client_id: Option<String>,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct AnnotationFields {
        /// For its author.
        #[cfg_attr(feature = "ssr", schema(min_length = 1))]
        pub content: Option<String>,
        /// For any collaborator. It applies to the whole thread.
        pub resolved: Option<bool>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Mark {
        Verified,
        Wrong,
        Decision,
    }

    #[serde(deny_unknown_fields)]
    pub struct Marking {
        /// Null takes the mark away.
        pub mark: Option<Mark>,
    }

    /// Which messages of a conversation to show.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Only {
        /// Those with an annotation that is not resolved.
        Open,
        Verified,
        Wrong,
        Decision,
    }
}

impl Only {
    pub fn mark(self) -> Option<Mark> {
        match self {
            Self::Open => None,
            Self::Verified => Some(Mark::Verified),
            Self::Wrong => Some(Mark::Wrong),
            Self::Decision => Some(Mark::Decision),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Verified => "verified",
            Self::Wrong => "wrong",
            Self::Decision => "decision",
        }
    }
}
