//! Tokens and their cost.

wire! {
    #[derive(Copy, Default)]
    pub struct Spent {
        pub input: i64,
        pub output: i64,
        /// At today's prices. Models that have none add nothing.
        pub cost: f64,
    }

    pub struct SpentOn {
        /// A day in UTC, or an agent's name.
        pub name: String,
        pub spent: Spent,
    }

    pub struct SpentBy {
        /// Missing for all guests together.
        pub user_id: Option<String>,
        pub name: String,
        pub spent: Spent,
        /// The tokens that they may use in a month.
        pub limit: Option<i64>,
    }

    pub struct SpentIn {
        pub conversation_id: String,
        pub position: i64,
        pub title: String,
        pub agent: String,
        pub model: String,
        pub spent: Spent,
        pub at: String,
    }

    /// For a million tokens, in any one currency.
    #[serde(deny_unknown_fields)]
    pub struct Price {
        pub model: String,
        pub input: f64,
        pub output: f64,
    }

    /// An admin's totals are everyone's.
    pub struct UsageReport {
        pub total: Spent,
        /// Oldest first, with no gaps.
        pub days: Vec<SpentOn>,
        pub agents: Vec<SpentOn>,
        pub people: Vec<SpentBy>,
        /// The caller's own latest.
        pub turns: Vec<SpentIn>,
        /// Of the models that were used, and of any others that have one.
        pub prices: Vec<Price>,
        /// The caller's tokens in this calendar month (UTC), and their limit.
        pub this_month: i64,
        pub limit: Option<i64>,
    }

    #[serde(deny_unknown_fields)]
    pub struct TokenLimit {
        /// For a calendar month. Null lifts it.
        pub tokens: Option<u32>,
    }
}
