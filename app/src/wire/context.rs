//! What a conversation remembers: contexts, summaries and the outline.

pub const MAX_CORRECTIONS_CHARS: usize = 4000;
/// A stage is this many positions, counted from the first.
pub const STAGE: i64 = 50;

wire! {
    /// What the model was given for a reply.
    pub struct ReplyContext {
        /// No model call was recorded here, so this is what the model would be given, from today's messages.
        pub reconstructed: bool,
        pub model: String,
        pub temperature: Option<f64>,
        pub folding: Folding,
        /// An estimate, which errs high.
        pub tokens: u32,
        pub window: u32,
        pub messages: Vec<ContextMessage>,
        /// The messages that were not folded, the question last.
        pub recent: Vec<i64>,
        pub recalled: Vec<i64>,
        pub pinned: Vec<i64>,
        /// The text of the `summary`, `extract` and `corrections` layers.
        pub summary: Option<String>,
        /// The summary stands for the messages up to here.
        pub folded_through: i64,
    }

    pub struct ContextMessage {
        pub layer: Layer,
        pub role: ContextRole,
        pub content: String,
        pub tokens: u32,
        pub position: Option<i64>,
        /// What it was made from has changed since, and the earlier wording is not kept.
        pub since: Option<Since>,
        /// The tools that the model called here, whose results follow.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub calls: Vec<super::ToolCall>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Layer {
        Instructions,
        /// The rolling summary, as the model wrote it.
        Summary,
        /// Stands in for folded messages that the summary doesn't cover yet.
        Extract,
        Corrections,
        /// What the agent has learnt in other conversations.
        Learnt,
        Pinned,
        Recent,
        Recalled,
        /// Passages of knowledge documents.
        Documents,
        /// The list of attached files, and their text.
        Files,
        Question,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ContextRole {
        System,
        User,
        Assistant,
        Tool,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Since {
        Edited,
        Deleted,
    }

    /// How full a reply's context was, and what was recalled for it.
    pub struct Usage {
        pub tokens: u32,
        pub window: u32,
        pub recalled: Vec<i64>,
    }

    /// Past `after` unfolded messages, all but the last `keep` turns or messages are folded into the summary.
    #[derive(Copy, Eq)]
    #[serde(deny_unknown_fields)]
    pub struct Folding {
        #[cfg_attr(feature = "ssr", schema(minimum = 4, maximum = 500))]
        pub after: i64,
        #[cfg_attr(feature = "ssr", schema(minimum = 1, maximum = 498))]
        pub keep: i64,
        pub unit: FoldingUnit,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum FoldingUnit {
        Turns,
        Messages,
    }

    /// What the next question's context will start from.
    pub struct Memory {
        /// Markdown, which cites positions as `#12`. Empty while nothing is folded.
        pub summary: String,
        pub folded_through: i64,
        /// The model wrote the summary up to here. The rest of it is an extract.
        pub written_through: i64,
        /// People's corrections, which outrank the summary and survive its rewriting.
        pub corrections: String,
        pub corrected_by: Option<String>,
        /// Rises when the corrections change.
        pub version: i64,
        pub pinned: Vec<Pinned>,
        pub folding: Folding,
        pub tokens: u32,
        pub window: u32,
    }

    pub struct Pinned {
        pub position: i64,
        pub title: String,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct MemoryFields {
        pub corrections: Option<String>,
        /// The `version` that the corrections were written on. They are refused if it is no longer the latest.
        pub version: Option<i64>,
        /// For the owner.
        pub folding: Option<Folding>,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct CatchingUp {
        /// By default, where the caller left off.
        pub after: Option<i64>,
        /// Answer at once with an extract, and call no model.
        pub extract: bool,
    }

    pub struct CatchUp {
        /// Markdown, which cites positions as `#12`. Empty if there is nothing new.
        pub text: String,
        pub first: i64,
        pub last: i64,
        /// It quotes messages; no model wrote it.
        pub extract: bool,
    }

    pub struct Outline {
        /// By rising position.
        pub items: Vec<Stage>,
        /// Pass as `before` for earlier stages.
        pub next: Option<i64>,
    }

    pub struct Stage {
        /// Its first position.
        pub position: i64,
        pub last: i64,
        pub title: String,
        /// The message that sums it up.
        pub summary: Option<i64>,
        pub children: Vec<TurningPoint>,
    }

    pub struct TurningPoint {
        pub position: i64,
        pub title: String,
        pub kind: Turning,
        /// Always empty, so that a program can walk the tree with one rule.
        pub children: Vec<i64>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Turning {
        Topic,
        Decision,
        Correction,
    }
}

impl Folding {
    pub const USUAL: Self = Self { after: 20, keep: 5, unit: FoldingUnit::Turns };
    pub const LONG: Self = Self { after: 80, keep: 50, unit: FoldingUnit::Messages };
}

/// The first position of the stage that `position` is in.
pub fn stage_start(position: i64) -> i64 {
    (position - 1).max(0) / STAGE * STAGE + 1
}
