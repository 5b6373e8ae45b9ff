//! Apps, runs and triggers, as the tests use them.

use cothread_app::wire::{Run, RunPage, Trigger};
use reqwest::Method;
use serde_json::{Value, json};

use super::client::{Answer, Client, text, until};

/// An app with one text input.
pub fn greeter() -> Value {
    json!({"name": "Greeter", "inputs": [{"name": "who", "type": "text"}], "prompt": "Greet {{who}}."})
}

impl Client {
    pub async fn shared_app(&self, fields: Value) -> String {
        let app = self.make("/apps", fields).await;
        self.patch(&format!("/apps/{app}"), json!({"shared": true})).await.ok();
        app
    }

    pub async fn try_run(&self, app: &str, inputs: Value) -> Answer {
        self.post(&format!("/apps/{app}/runs"), json!({"inputs": inputs})).await
    }

    pub async fn start_run(&self, app: &str, inputs: Value) -> String {
        text(&self.try_run(app, inputs).await.ok()["id"])
    }

    pub async fn read_run(&self, id: &str) -> Run {
        serde_json::from_value(self.get(&format!("/runs/{id}")).await.ok()).unwrap()
    }

    pub async fn finished(&self, id: &str) -> Run {
        until(async || !self.read_run(id).await.status.is_open()).await;
        self.read_run(id).await
    }

    pub async fn runs(&self, query: &str) -> Vec<Run> {
        serde_json::from_value::<RunPage>(self.get(&format!("/runs?{query}")).await.ok()).unwrap().items
    }

    pub async fn trigger(&self, id: &str) -> Trigger {
        let all: Vec<Trigger> = serde_json::from_value(self.get("/triggers").await.ok()["items"].take()).unwrap();
        all.into_iter().find(|trigger| trigger.id == id).unwrap()
    }

    pub async fn upload_for_run(&self, name: &str, content: &'static str) -> String {
        text(&Answer::to(self.request(Method::POST, &format!("/uploads?name={name}")).body(content)).await.ok()["id"])
    }
}
