//! Contexts, summaries and the outline, as the tests and the benchmarks use them.

use cothread_app::wire::{Memory, Message, Outline, ReplyContext};
use reqwest::Method;
use serde_json::{Value, json};

use super::client::{Answer, Chat, until};
use super::model::Model;

impl Chat {
    pub async fn context(&self, position: i64) -> ReplyContext {
        serde_json::from_value(self.get(&format!("/messages/{position}/context?reconstruct=true")).await.ok()).unwrap()
    }

    pub async fn memory(&self) -> Memory {
        serde_json::from_value(self.get("/memory").await.ok()).unwrap()
    }

    pub async fn outline(&self, query: &str) -> Outline {
        serde_json::from_value(self.get(&format!("/outline?{query}")).await.ok()).unwrap()
    }

    pub async fn pin(&self, position: i64) -> Answer {
        self.client.send(Method::PUT, &self.path(&format!("/messages/{position}/pin")), json!({})).await
    }

    pub async fn stage_summaries(&self) -> Vec<Message> {
        self.page("limit=1000").await.items.into_iter().filter(Message::is_summary).collect()
    }

    /// Runs a turn. Returns its context, after checking that this is what the model got.
    pub async fn turn(&self, model: &Model, question: &str, answer: &str) -> ReplyContext {
        let position = self.ask(question).await;
        let call = model.next().await;
        let sent = call.request["messages"].clone();
        call.finish(answer);
        until(async || self.message(position).await.status == cothread_app::wire::Status::Sent).await;
        let context = self.context(position).await;
        let shown: Value =
            context.messages.iter().map(|part| json!({"role": part.role, "content": part.content})).collect();
        assert!(!context.reconstructed && shown == sent, "{shown} {sent}");
        context
    }
}
