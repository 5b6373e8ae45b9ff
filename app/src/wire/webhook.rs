//! Outgoing webhooks.

wire! {
    #[derive(Copy, Eq)]
    pub enum WebhookEvent {
        #[serde(rename = "run.finished")]
        RunFinished,
        #[serde(rename = "todo.created")]
        TodoCreated,
        #[serde(rename = "document.created")]
        DocumentCreated,
        /// Sent on request alone.
        #[serde(rename = "webhook.test")]
        Test,
    }

    #[serde(deny_unknown_fields)]
    pub struct WebhookFields {
        pub url: String,
        pub events: Vec<WebhookEvent>,
        /// True by default.
        pub enabled: Option<bool>,
    }

    pub struct Webhook {
        pub id: String,
        /// A read-only token gets only its origin. Empty if it was sealed with another secret key.
        pub url: String,
        pub events: Vec<WebhookEvent>,
        pub enabled: bool,
        /// Given only when it is made or replaced.
        pub secret: Option<String>,
        /// The newest 20 that have been tried.
        pub deliveries: Vec<WebhookDelivery>,
    }

    pub struct WebhookDelivery {
        pub id: String,
        pub event: WebhookEvent,
        pub attempts: i64,
        pub tried_at: String,
        /// Why the last attempt failed. Null once it is delivered.
        pub error: Option<String>,
        /// Null once it is delivered or given up.
        pub next_attempt_at: Option<String>,
    }
}
