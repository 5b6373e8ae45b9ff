//! Imports and exports.

wire! {
    pub struct ImportReport {
        pub conversations: Vec<ImportedConversation>,
        pub skipped: Vec<Skipped>,
    }

    #[derive(Default)]
    pub struct ImportedConversation {
        pub id: String,
        pub title: String,
        /// How many messages the file holds for it.
        pub messages: u32,
        /// How many of those were not there before.
        pub added: u32,
        /// How many were there, and have since been edited or gained text, tool calls, results or files.
        pub updated: u32,
        /// How many annotations were added.
        pub annotations: u32,
        /// How many attached files were added.
        pub files: u32,
    }

    pub struct Skipped {
        pub title: Option<String>,
        pub place: String,
        pub reason: String,
    }

    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum ExportFormat {
        /// It can be imported again without loss.
        #[default]
        Json,
        Markdown,
        /// One page that needs no other file.
        Html,
    }
}

impl ImportedConversation {
    pub fn has_changed(&self) -> bool {
        self.added + self.updated + self.annotations > 0
    }
}

impl ExportFormat {
    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Markdown => "markdown",
            Self::Html => "html",
        }
    }
}
