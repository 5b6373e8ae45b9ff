//! Reading todos, and waiting for the job that makes them.

use cothread_app::wire::{Todo, TodoPage};
use serde_json::json;

use super::client::{Chat, Client, text, until};

impl Client {
    /// Newest first.
    pub async fn todos(&self, query: &str) -> Vec<Todo> {
        serde_json::from_value::<TodoPage>(self.get(&format!("/todos?{query}")).await.ok()).unwrap().items
    }

    /// Waits until every message so far has been examined. That goes in order, so a todo for later ones shows it.
    pub async fn examined(&self) {
        self.indexed().await;
        let (chat, question) = (self.create().await, format!("Where is marker {}?", rand::random::<u32>()));
        for _ in 0..3 {
            chat.say(&question).await;
        }
        until(async || self.todos("mine=true&limit=1").await.iter().any(|todo| todo.title == question)).await;
        chat.purge().await;
    }

    /// A conversation that is open to the workspace.
    pub async fn create_open(&self) -> Chat {
        let chat = self.create().await;
        chat.patch("", json!({"workspace": true})).await.ok();
        chat
    }
}

impl Chat {
    /// Says something, makes a todo of it, and returns that todo's id.
    pub async fn todo(&self, content: &str) -> String {
        text(&self.act(&format!("/messages/{}/todo", self.say(content).await)).await.ok()["id"])
    }
}
