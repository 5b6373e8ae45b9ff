//! Todos, and when a question counts as recurring.

use super::Author;

wire! {
    /// It holds only what the caller can read.
    pub struct Todo {
        pub id: String,
        /// The start of its first message, as that stands now.
        pub title: String,
        pub note: Option<String>,
        /// Null for a recurring question.
        pub made_by: Option<Author>,
        pub assignee: Author,
        pub done: bool,
        /// How many occurrences there are, up to 1,000.
        pub count: i64,
        /// Oldest first. A list gives the first three.
        pub occurrences: Vec<Occurrence>,
    }

    pub struct Occurrence {
        pub conversation_id: String,
        /// The conversation's.
        pub title: String,
        pub position: i64,
        pub author: Author,
        pub snippet: String,
        pub created_at: String,
    }

    pub struct TodoPage {
        /// Newest first.
        pub items: Vec<Todo>,
        /// Pass as `before` for the next page.
        pub next: Option<String>,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct NewTodo {
        /// What is to be done, in up to 500 characters.
        pub note: Option<String>,
        /// By default the person responsible for one of the conversation's tags, else its owner.
        pub assignee_id: Option<String>,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct TodoFields {
        pub done: Option<bool>,
        pub assignee_id: Option<String>,
    }

    #[serde(deny_unknown_fields)]
    pub struct TodoRules {
        /// Whether recurring questions become todos.
        pub enabled: bool,
        /// From 2 to 20.
        pub times: u32,
        /// From 1 to 365.
        pub days: u32,
        /// Up to 200, each for another tag.
        pub responsible: Vec<Responsibility>,
    }

    #[serde(deny_unknown_fields)]
    pub struct Responsibility {
        pub tag: String,
        /// An account's name, in any letter case.
        pub name: String,
    }
}
