//! The command line. Every flag is also an environment variable.

use std::io::Write;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use cothread_llm::Starter;
use cothread_search::{Embedder, Endpoint};

use crate::db::{Db, sql};
use crate::models::{DEFAULT_WINDOW, checked_base_url};
use crate::search::{self, EmbeddingModel};
use crate::{accounts, serve, terminal};

/// Shared AI conversations for teams: live, continued by anyone, found by meaning.
#[derive(Parser)]
#[command(name = "cothread", version, args_conflicts_with_subcommands = true, after_help = terminal::EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: Serve,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the app (the default)
    Serve(Box<Serve>),
    /// Manage accounts. Works beside a running server
    #[command(subcommand)]
    User(UserCommand),
    /// Build the search index anew, and embed what is waiting. Stop the server first
    Reindex {
        /// Embed every message again too, which can take hours
        #[arg(long, env = "COTHREAD_VECTORS")]
        vectors: bool,
        #[command(flatten)]
        store: Store,
        #[command(flatten)]
        embedding: Embedding,
    },
    #[command(flatten)]
    Client(terminal::Command),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example: cothread completions bash > ~/.local/share/bash-completion/completions/cothread")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
enum UserCommand {
    /// Make an account and print its API token
    Add {
        name: String,
        /// Let them invite people and set the model
        #[arg(long, env = "COTHREAD_ADMIN")]
        admin: bool,
        #[command(flatten)]
        store: Store,
    },
    /// Print a one-time link with which someone sets a new password
    ResetPassword {
        name: String,
        #[command(flatten)]
        store: Store,
    },
}

#[derive(Args)]
pub struct Store {
    /// The folder for the database, the search index and the secret key
    #[arg(long, env = "COTHREAD_DATA_DIR", default_value = "data", value_name = "DIR")]
    pub data_dir: PathBuf,
    /// A postgres:// URL; without one the store is SQLite in the data folder
    #[arg(long, env = "COTHREAD_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    /// The address that colleagues open, and the base of every link
    #[arg(long, env = "COTHREAD_PUBLIC_URL", value_name = "URL", value_parser = checked_origin)]
    pub public_url: Option<String>,
}

#[derive(Args)]
pub struct Embedding {
    /// The model for search by meaning: a Hugging Face name, a folder, its name at --embedding-url, or "off"
    #[arg(long, env = "COTHREAD_EMBEDDING_MODEL", value_name = "MODEL", default_value = Embedder::DEFAULT_MODEL)]
    embedding_model: String,
    /// An OpenAI-compatible base ending in /v1, which is sent every message and query in place of a local model
    #[arg(long, env = "COTHREAD_EMBEDDING_URL", value_name = "URL", value_parser = checked_base_url)]
    embedding_url: Option<String>,
    /// The key for that address
    #[arg(long, env = "COTHREAD_EMBEDDING_KEY", value_name = "KEY", hide_env_values = true)]
    embedding_key: Option<String>,
}

#[derive(Args)]
pub struct Serve {
    /// The address to listen on; 0.0.0.0:3000 lets other machines in
    #[arg(long, env = "COTHREAD_LISTEN", default_value = "127.0.0.1:3000", value_name = "ADDRESS", value_parser = socket_address)]
    pub listen: SocketAddr,
    #[command(flatten)]
    pub store: Store,
    /// An OpenAI-compatible base ending in /v1; outranks the model in the settings
    #[arg(long, env = "COTHREAD_MODEL_URL", value_name = "URL", value_parser = checked_base_url, requires = "model")]
    pub model_url: Option<String>,
    /// The model's name at that address
    #[arg(long, env = "COTHREAD_MODEL", value_name = "NAME", requires = "model_url")]
    pub model: Option<String>,
    /// The key for that address
    #[arg(long, env = "COTHREAD_MODEL_KEY", value_name = "KEY", hide_env_values = true)]
    pub model_key: Option<String>,
    /// That model's context window
    #[arg(long, env = "COTHREAD_MODEL_WINDOW", value_name = "TOKENS", default_value_t = DEFAULT_WINDOW,
        value_parser = clap::value_parser!(u32).range(1024..))]
    pub model_window: u32,
    /// The model that answers while no provider is set: a Hugging Face name or a folder
    #[arg(long, env = "COTHREAD_STARTER_MODEL", value_name = "MODEL", default_value = Starter::DEFAULT_MODEL)]
    pub starter_model: String,
    #[command(flatten)]
    pub embedding: Embedding,
    /// 64 hex digits that encrypt stored secrets; without them a key is made in the data folder
    #[arg(long, env = "COTHREAD_SECRET_KEY", value_name = "HEX", hide_env_values = true)]
    pub secret_key: Option<String>,
    /// "off" lifts rate limits and stream caps, for load tests
    #[arg(long, env = "COTHREAD_RATE_LIMIT", default_value = "on")]
    pub rate_limit: Switch,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

fn socket_address(text: &str) -> std::result::Result<SocketAddr, &'static str> {
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("Give a host and a port, such as 127.0.0.1:3000 or 0.0.0.0:3000.")
}

fn checked_origin(text: &str) -> std::result::Result<String, String> {
    let address = checked_base_url(text)?;
    let has_path = url::Url::parse(&address).is_ok_and(|url| url.path() != "/" || url.query().is_some());
    if has_path {
        Err("Cothread needs a host of its own, so the address can't have a path.".into())
    } else {
        Ok(address)
    }
}

impl Embedding {
    pub fn model(self) -> Option<EmbeddingModel> {
        let (model, key) = (self.embedding_model, self.embedding_key.filter(|key| !key.is_empty()));
        match self.embedding_url {
            _ if model == "off" => None,
            Some(base_url) => Some(EmbeddingModel::Remote(Endpoint { base_url, model, key })),
            None => Some(EmbeddingModel::Local(model)),
        }
    }
}

impl Store {
    async fn open_existing(&self) -> Result<Db> {
        let known = self.database_url.is_some() || self.data_dir.is_dir();
        ensure!(known, "there is no data folder at {}; give the server's --data-dir", self.data_dir.display());
        self.open().await
    }

    pub async fn open(&self) -> Result<Db> {
        let mut folder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        let made = folder.recursive(true).create(&self.data_dir);
        made.with_context(|| format!("the data folder {} could not be made", self.data_dir.display()))?;
        // SQLite has no lock for migrations, and a command may be run just as the server first starts.
        let migrating = std::fs::File::open(&self.data_dir)?;
        migrating.lock()?;
        Db::open(&self.data_dir, self.database_url.as_deref()).await
    }
}

/// Gives each flag that names no environment variable the one that goes with its name.
fn with_variables(command: clap::Command) -> clap::Command {
    let with_variable = |flag: clap::Arg| match flag.get_long().filter(|_| flag.get_env().is_none()) {
        Some(name) => {
            let variable = format!("COTHREAD_{}", name.to_uppercase().replace('-', "_"));
            flag.env(variable).hide_env(true)
        }
        None => flag,
    };
    command.mut_args(with_variable).mut_subcommands(with_variables)
}

impl Cli {
    pub fn read() -> Self {
        Self::from_arg_matches(&with_variables(Self::command()).get_matches()).unwrap_or_else(|error| error.exit())
    }

    pub async fn run(self) -> Result<()> {
        match self.command {
            None => serve::serve(self.serve).await,
            Some(Command::Serve(options)) => serve::serve(*options).await,
            Some(Command::User(UserCommand::Add { name, admin, store })) => add_user(&store, &name, admin).await,
            Some(Command::User(UserCommand::ResetPassword { name, store })) => reset_password(&store, &name).await,
            Some(Command::Client(command)) => command.run().await,
            Some(Command::Completions { shell }) => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "cothread", &mut script);
                Ok(std::io::stdout().write_all(&script)?)
            }
            Some(Command::Reindex { vectors, store, embedding }) => {
                search::reindex(store.open_existing().await?, &store.data_dir, embedding.model(), vectors).await
            }
        }
    }
}

async fn add_user(store: &Store, name: &str, admin: bool) -> Result<()> {
    let db = store.open().await?;
    let mut tx = db.write().await?;
    let user = accounts::create_user(&mut tx, name, admin, None).await?;
    let token = accounts::issue_token(&mut tx, user, "Made on the command line").await?;
    tx.commit().await?;
    db.close().await;
    println!("Made the account {name}. `cothread user reset-password` gives it a password. Its API token:");
    println!("{}", token.token.unwrap_or_default());
    Ok(())
}

async fn reset_password(store: &Store, name: &str) -> Result<()> {
    let db = store.open_existing().await?;
    let served: Option<String> = sql!("SELECT address FROM workspace").one(&db).await?;
    let base = store.public_url.clone().or(served).unwrap_or_else(|| "http://127.0.0.1:3000".into());
    let link = accounts::reset_link(&db, name, &base).await?;
    db.close().await;
    let link = link.with_context(|| format!("nobody is called {name} in this workspace; check --data-dir too"))?;
    println!("This link sets a new password for {name}, once, within a day:\n{link}");
    Ok(())
}
