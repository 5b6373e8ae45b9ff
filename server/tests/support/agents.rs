//! Agents, their tools and their connections, as the tests use them.

use cothread_app::wire::{Message, Request, ToolCall, ToolState};
use reqwest::Method;
use serde_json::{Value, json};

use super::client::{Answer, Chat, Client, text, until};
use super::model::{Call, Model};

pub const DEFAULT_AGENT: &str = "0000000000000001";

impl Client {
    pub async fn put(&self, path: &str, body: Value) -> Answer {
        self.send(Method::PUT, path, body).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Answer {
        self.send(Method::PATCH, path, body).await
    }

    /// Returns the id of what was made.
    pub async fn make(&self, path: &str, fields: Value) -> String {
        text(&self.post(path, fields).await.ok()["id"])
    }

    pub async fn create_with(&self, agent: &str) -> Chat {
        self.chat(&self.make("/conversations", json!({"agent_id": agent})).await)
    }

    /// A conversation with a new agent.
    pub async fn create_with_new(&self, agent: Value) -> Chat {
        self.create_with(&self.make("/agents", agent).await).await
    }

    /// Does what a browser does for a person who agrees. Returns where it ends up.
    pub async fn authorise(&self, connection: &str, back: &str) -> String {
        self.come_back(&self.begin_authorising(connection, back).await).await
    }

    /// Returns the `state` that the service is given.
    pub async fn begin_authorising(&self, connection: &str, back: &str) -> String {
        let begun = self.post(&format!("/connections/{connection}/grant"), json!({"back": back})).await.ok();
        let url = url::Url::parse(&text(&begun["url"])).unwrap();
        url.query_pairs().find(|(name, _)| name == "state").unwrap().1.into_owned()
    }

    pub async fn come_back(&self, state: &str) -> String {
        let response = self.open(&format!("/api/v1/oauth/callback?state={state}&code=agreed")).await;
        response.headers()["location"].to_str().unwrap().to_owned()
    }
}

impl Chat {
    /// Asks, and returns the model's first request.
    pub async fn begin(&self, model: &Model, question: &str) -> Call {
        self.ask(question).await;
        model.next().await
    }

    /// The last message, once no turn is left.
    pub async fn last(&self) -> Message {
        self.message(self.settled().await.len() as i64).await
    }

    /// Ends a turn, and returns its reply.
    pub async fn conclude(&self, call: Call) -> Message {
        call.finish("Done.");
        self.last().await
    }

    /// Runs a turn without tools. Returns all that the model was sent.
    pub async fn told(&self, model: &Model, question: &str) -> String {
        let call = self.begin(model, question).await;
        let request = call.request.to_string();
        self.conclude(call).await;
        request
    }

    /// Runs a turn with one call. Returns how that ended, and what the model got of it.
    pub async fn try_tool(&self, model: &Model, tool: &str, arguments: Value) -> (ToolState, String) {
        let call = model.step(self.begin(model, "Go on").await, tool, arguments).await;
        let result = call.result().to_owned();
        (self.conclude(call).await.tools[0].state, result)
    }

    pub async fn tool_call(&self, position: i64, number: usize) -> ToolCall {
        serde_json::from_value(self.get(&format!("/messages/{position}/tools/{number}")).await.ok()).unwrap()
    }

    /// Waits until a call waits for its asker.
    pub async fn request(&self, position: i64, number: usize) -> Request {
        let call = async || self.message(position).await.tools.into_iter().nth(number);
        let is_open = |request: &Request| request.verdict.is_none();
        until(async || call().await.is_some_and(|call| call.request.as_deref().is_some_and(is_open))).await;
        let call = call().await.unwrap();
        assert_eq!(call.state, ToolState::Waiting);
        *call.request.unwrap()
    }

    pub async fn decide(&self, position: i64, number: usize, approve: bool) -> Answer {
        self.post(&format!("/messages/{position}/tools/{number}/decision"), json!({"approve": approve})).await
    }

    /// All that this reader can get of a reply and its first call.
    pub async fn all_about(&self, reply: i64) -> String {
        let mut all = String::new();
        let of_reply = ["", "/context", "/tools/0"].map(|rest| format!("/messages/{reply}{rest}"));
        let of_all = ["/events?after=0&once=true", "/export?format=json", "/export?format=markdown"].map(String::from);
        for rest in of_reply.iter().chain(&of_all) {
            let response = self.client.open(&format!("/api/v1{}", self.path(rest))).await;
            all += &response.error_for_status().unwrap().text().await.unwrap();
        }
        all
    }
}

pub fn states(reply: &Message) -> Vec<ToolState> {
    reply.tools.iter().map(|call| call.state).collect()
}
