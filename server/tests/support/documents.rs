use cothread_app::wire::{Document, SummaryState};
use serde_json::{Value, json};

use super::client::{Answer, Chat, Client, text, until};
use super::sharing::each;

/// Three questions with their answers, then small talk.
pub const BACKFILL: [&str; 8] = [
    "Why did the nightly backfill fail?",
    "The walrus partition arrived two hours late.\n\nThe job gave up after its third attempt.",
    "How long should the job wait for a partition?",
    "Wait three hours, then page the person on call.",
    "Where are the backfill's logs kept?",
    "They are in the heron bucket, for ninety days.",
    "Thanks!",
    "You are welcome, and good luck with all of it.",
];

impl Client {
    /// [`BACKFILL`], asked here, so that its questions can be edited.
    pub async fn backfill(&self, model: &super::model::Model) -> Chat {
        let chat = self.chat(&text(&self.post("/conversations", json!({"title": "Backfill"})).await.ok()["id"]));
        for exchange in BACKFILL.chunks(2) {
            chat.turn(model, exchange[0], exchange[1]).await;
        }
        chat
    }

    /// The titles.
    pub async fn library(&self, query: &str) -> Vec<Value> {
        each(&self.get(&format!("/documents?{query}")).await.ok(), "title")
    }

    /// Waits until the documents that were asked for are built.
    pub async fn built(&self) {
        until(async || self.get("/document-builds").await.ok()["total"] == 0).await;
    }
}

impl Chat {
    pub async fn archive(&self) {
        self.patch("", json!({"archived": true})).await.ok();
    }

    pub async fn is_archived(&self) -> bool {
        self.get("").await.ok()["archived"] == true
    }

    pub async fn try_document(&self) -> Answer {
        self.client.get(&format!("/documents/{}?html=true", self.id)).await
    }

    pub async fn document(&self) -> Document {
        serde_json::from_value(self.try_document().await.ok()).unwrap()
    }

    /// Returns its text.
    pub async fn build(&self) -> String {
        text(&self.act("/document").await.ok()["content"])
    }

    pub async fn publish(&self, published: bool) -> Answer {
        self.client.patch(&format!("/documents/{}", self.id), json!({"published": published})).await
    }

    /// Waits until no summary is pending.
    pub async fn summed_up(&self) -> Document {
        until(async || self.document().await.source.unwrap().summary != SummaryState::Pending).await;
        self.document().await
    }
}
