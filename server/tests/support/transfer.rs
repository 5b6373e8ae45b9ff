//! Imports, exports and the client commands, as the tests and the benchmarks use them.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

use super::client::{Chat, Client, text};

/// Lines of a Claude Code transcript, each following the one before. An entry is a role and its content.
pub fn agent_lines(entries: &[(&str, Value)]) -> Vec<String> {
    let line = |(at, (role, content)): (usize, &(&str, Value))| {
        let message = json!({"id": format!("message-{at}"), "role": role, "content": content});
        let parent = at.checked_sub(1).map(|parent| format!("record-{parent}"));
        let record = json!({
            "type": role, "uuid": format!("record-{at}"), "parentUuid": parent, "sessionId": "one", "isSidechain": false,
            "timestamp": "2026-05-08T13:56:00Z", "message": message,
        });
        format!("{record}\n")
    };
    entries.iter().enumerate().map(line).collect()
}

pub fn says(text: &str) -> (&'static str, Value) {
    ("assistant", json!([{"type": "text", "text": text}]))
}

pub fn calls(id: &str, input: Value) -> (&'static str, Value) {
    ("assistant", json!([{"type": "tool_use", "id": id, "name": "Bash", "input": input}]))
}

pub fn result(id: &str, output: &str) -> (&'static str, Value) {
    ("user", json!([{"type": "tool_result", "tool_use_id": id, "content": output}]))
}

#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ended {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        self.out
    }

    #[track_caller]
    pub fn failed(self, code: i32, cause: &str) {
        assert!(self.code == code && self.err.contains(cause), "{self:?}");
    }
}

pub struct Running {
    child: Child,
    printed: Vec<u8>,
}

impl Running {
    pub async fn pipe_in(mut self, input: &str) -> Self {
        self.child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
        self
    }

    /// All that it has printed, once that holds `wanted`.
    pub async fn prints(&mut self, wanted: &str) -> String {
        while !String::from_utf8_lossy(&self.printed).contains(wanted) {
            let read = self.child.stdout.as_mut().unwrap().read_buf(&mut self.printed).await.unwrap();
            assert!(read > 0, "it ended after {}", String::from_utf8_lossy(&self.printed));
        }
        String::from_utf8_lossy(&self.printed).into_owned()
    }

    pub async fn end(self) -> Ended {
        let output = self.child.wait_with_output().await.unwrap();
        let out = String::from_utf8_lossy(&[self.printed, output.stdout].concat()).into_owned();
        Ended { code: output.status.code().unwrap(), out, err: String::from_utf8(output.stderr).unwrap() }
    }
}

impl Client {
    /// Starts a command as this user.
    pub fn start(&self, words: &[&str]) -> Running {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cothread"));
        command.env_clear().env("COTHREAD_SERVER", &self.base).env("COTHREAD_TOKEN", &self.token).args(words);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        Running { child: command.spawn().unwrap(), printed: Vec::new() }
    }

    pub async fn run(&self, words: &[&str]) -> Ended {
        self.start(words).end().await
    }

    /// Imports a file, and returns its first conversation.
    pub async fn import_one(&self, file: impl Into<reqwest::Body>) -> Chat {
        self.chat(&text(&self.import(file).await.ok()["conversations"][0]["id"]))
    }

    pub async fn bytes(&self, path: &str) -> Vec<u8> {
        self.open(&format!("/api/v1{path}")).await.error_for_status().unwrap().bytes().await.unwrap().into()
    }
}

impl Chat {
    pub async fn export(&self, format: &str) -> String {
        String::from_utf8(self.client.bytes(&self.path(&format!("/export?format={format}"))).await).unwrap()
    }
}
