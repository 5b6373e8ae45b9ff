//! Runs, and the triggers that start them.

use std::collections::BTreeMap;

use super::Attachment;

/// Values by input name: a string or a number, or for a file its id from `/uploads`.
pub type Values = BTreeMap<String, serde_json::Value>;

wire! {
    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct NewRun {
        /// By name: a string or a number, or for a file its id from `/uploads`.
        #[cfg_attr(feature = "ssr", schema(value_type = Object))]
        pub inputs: Values,
        /// Any string unique to the caller. Sending it again returns the first run.
        pub client_id: Option<String>,
    }

    /// A one-off task for an agent.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewTask {
        pub instruction: String,
        #[serde(default)]
        pub agent_id: Option<String>,
        /// Ids from `/uploads`.
        #[serde(default)]
        pub attachments: Vec<String>,
        /// Any string unique to the caller. Sending it again returns the first run.
        #[serde(default)]
        pub client_id: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum RunStatus {
        /// For its turn to start, for another attempt, or for an approval.
        Waiting,
        Running,
        Completed,
        Failed,
        Cancelled,
    }

    /// What started a run.
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum Cause {
        /// The form or the API.
        Person,
        #[default]
        Schedule,
        Webhook,
        Tagged,
        Archived,
        Delegation,
    }

    pub struct Run {
        /// Also the id of its conversation.
        pub id: String,
        /// Its app's name, or the start of its task.
        pub title: String,
        pub status: RunStatus,
        pub cause: Cause,
        pub app_id: Option<String>,
        pub version: Option<i64>,
        pub trigger_id: Option<String>,
        /// The conversation that set it off or delegated it, if the caller can read that.
        pub source_id: Option<String>,
        /// In a list, only its start.
        pub instruction: String,
        /// By name, with a file's name for its id. Empty in a list.
        pub inputs: BTreeMap<String, String>,
        /// Markdown, as far as it got. Empty in a list.
        pub output: String,
        /// The files that it made. Empty in a list.
        pub files: Vec<Attachment>,
        pub error: Option<String>,
        /// It waits for an approval or an authorisation from the person who started it.
        pub needs_answer: bool,
        /// The positions of its instruction and of its reply.
        pub question: i64,
        pub reply: Option<i64>,
        pub tokens: i64,
        pub created_at: String,
        pub finished_at: Option<String>,
        /// From its start to its finish, in milliseconds.
        pub duration_ms: Option<i64>,
    }

    pub struct RunPage {
        /// Newest first.
        pub items: Vec<Run>,
        /// Pass as `before` for the next page.
        pub next: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum MomentKind {
        Instruction,
        Reasoning,
        Text,
        Call,
        Result,
        Error,
    }

    /// One entry of a run's timeline.
    pub struct Moment {
        pub kind: MomentKind,
        /// Milliseconds after the run was made. Missing while it is still being written.
        pub at_ms: Option<i64>,
        /// For a call, its input; for a result, its output.
        pub text: String,
        /// The text is only the start. The reply, or its `tools/{number}`, has the rest.
        pub cut: bool,
        /// For a call or a result: the tool, and the call's number.
        pub tool: Option<String>,
        pub number: Option<i64>,
        pub failed: bool,
        /// For a call that delegated: the run that it started.
        pub run_id: Option<String>,
    }

    /// What a trigger starts is either `app_id` with its `inputs`, or an `instruction` for `agent_id`.
    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct TriggerFields {
        /// `schedule`, `webhook`, `tagged` or `archived`.
        pub on: Cause,
        pub app_id: Option<String>,
        /// A webhook's body can give those that are left out here.
        #[cfg_attr(feature = "ssr", schema(value_type = Object))]
        pub inputs: Values,
        pub instruction: Option<String>,
        pub agent_id: Option<String>,
        pub schedule: Option<Schedule>,
        /// Only for conversations with this tag. `tagged` needs one.
        pub tag: Option<String>,
        pub paused: bool,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Schedule {
        /// Minute, hour, day of the month, month and day of the week; or `@hourly`, `@daily` and the like.
        pub cron: String,
        /// Such as `America/Chicago`. By default, UTC.
        #[serde(default)]
        pub time_zone: Option<String>,
        /// A date, or a date and a time, in that zone unless it gives an offset.
        #[serde(default)]
        pub starts_at: Option<String>,
        /// The same. A date alone means the end of that day.
        #[serde(default)]
        pub ends_at: Option<String>,
        #[serde(default)]
        pub max_runs: Option<u32>,
    }

    pub struct DueTime {
        pub at: String,
        /// In the schedule's zone, as `2030-01-31 07:00 CST`.
        pub local: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum TriggerState {
        Active,
        Paused,
        /// A schedule that has no more due times.
        Finished,
    }

    pub struct Trigger {
        pub id: String,
        /// Its app's name, or the start of its instruction. Empty if the app is gone.
        pub title: String,
        pub state: TriggerState,
        pub fields: TriggerFields,
        /// The files that its inputs name.
        pub files: Vec<Attachment>,
        /// A schedule's next five times.
        pub next: Vec<DueTime>,
        /// A webhook's secret address.
        pub url: Option<String>,
        /// How many runs it has started.
        pub runs: i64,
        /// Why it could not start a run the last time that it was due.
        pub last_error: Option<String>,
    }

    pub struct Started {
        /// The run's.
        pub id: String,
    }
}

impl RunStatus {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Waiting | Self::Running)
    }
}
