use std::process::{Child, Command, Output, Stdio};

use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::net::unix::pipe::Receiver;

use super::client::Client;
use super::model::Model;
use super::postgres;

#[derive(Clone, Copy, Debug)]
pub enum Store {
    Sqlite,
    Postgres,
}

pub struct Server {
    process: Option<(Child, Lines<BufReader<Receiver>>)>,
    pub url: String,
    pub model: Model,
    pub folder: TempDir,
    pub settings: Vec<(&'static str, String)>,
}

impl Server {
    /// With the mock model, and search by word alone.
    pub async fn start(store: Store) -> Self {
        Self::start_with(store, &[]).await
    }

    /// An empty value takes a setting away.
    pub async fn start_with(store: Store, changes: &[(&'static str, &str)]) -> Self {
        let (model, folder) = (Model::start().await, tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        let mut settings = vec![
            ("COTHREAD_DATA_DIR", folder.path().display().to_string()),
            ("COTHREAD_MODEL_URL", model.url.clone()),
            ("COTHREAD_MODEL", "mock".into()),
            ("COTHREAD_EMBEDDING_MODEL", "off".into()),
        ];
        if let Store::Postgres = store {
            settings.push(("COTHREAD_DATABASE_URL", postgres::new_database().await));
        }
        settings.extend(changes.iter().map(|(name, value)| (*name, value.to_string())));
        let mut server = Self { process: None, url: "http://127.0.0.1:0".into(), model, folder, settings };
        server.run().await;
        server
    }

    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
    }

    /// Changes the database behind the server's back.
    pub async fn execute(&self, statement: &str) {
        let statement = sqlx::raw_sql(AssertSqlSafe(statement));
        let file = format!("sqlite:{}/cothread.db", self.folder.path().display());
        match self.setting("COTHREAD_DATABASE_URL") {
            Some(url) => drop(statement.execute(&mut PgConnection::connect(url).await.unwrap()).await.unwrap()),
            None => drop(statement.execute(&mut SqliteConnection::connect(&file).await.unwrap()).await.unwrap()),
        }
    }

    /// Starts it, on the same port if it has run before. With `COTHREAD_LOG` set, it logs to `log` in its folder.
    pub async fn run(&mut self) {
        let mut serve = self.command(&["serve", "--listen", self.url.trim_start_matches("http://")]);
        if self.setting("COTHREAD_LOG").is_some() {
            serve.stderr(std::fs::File::create(self.folder.path().join("log")).unwrap());
        }
        let mut child = serve.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(Receiver::from_owned_fd(child.stdout.take().unwrap().into()).unwrap()).lines();
        self.process = Some((child, lines));
        self.url = self.next_address().await;
    }

    /// The next address that it prints: first its own, then the link that makes the admin.
    pub async fn next_address(&mut self) -> String {
        loop {
            let line = self.process.as_mut().unwrap().1.next_line().await.unwrap().expect("the server ended");
            if let Some(start) = line.find("http") {
                return line[start..].to_owned();
            }
        }
    }

    pub fn pid(&self) -> rustix::process::Pid {
        rustix::process::Pid::from_child(&self.process.as_ref().unwrap().0)
    }

    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(self.pid(), signal).unwrap();
    }

    /// Sends a signal and waits for the end. Returns whether the exit was clean.
    pub async fn stop(&mut self, signal: rustix::process::Signal) -> bool {
        self.signal(signal);
        let (mut child, _) = self.process.take().unwrap();
        tokio::task::spawn_blocking(move || child.wait().unwrap().success()).await.unwrap()
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cothread"));
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("COTHREAD_")) {
            command.env_remove(name);
        }
        for (name, value) in &self.settings {
            if value.is_empty() {
                command.env_remove(name)
            } else {
                command.env(name, value)
            };
        }
        command.args(words);
        command
    }

    pub async fn output(&self, words: &[&str]) -> Output {
        let mut command = self.command(words);
        tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap()
    }

    /// The last line that a command prints.
    pub async fn last_line(&self, words: &[&str]) -> String {
        let output = self.output(words).await;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().lines().last().unwrap().to_owned()
    }

    pub async fn user(&self, name: &str) -> Client {
        Client::new(&self.url, &self.last_line(&["user", "add", name]).await)
    }

    pub async fn admin(&self) -> Client {
        Client::new(&self.url, &self.last_line(&["user", "add", "Admin", "--admin"]).await)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.process {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
