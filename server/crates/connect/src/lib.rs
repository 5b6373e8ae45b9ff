//! Talks to outside services for an agent: MCP servers and plain OAuth 2 services.
//! It stores nothing, so a flow may end on another node than it began on.

mod answer;
mod discovery;
mod error;
mod http;
mod mcp;
mod names;
mod oauth;
mod rest;
mod secrets;

pub use answer::Answer;
pub use discovery::discover;
pub use error::Error;
pub use http::Http;
pub use mcp::{Server, Session, Tool};
pub use names::model_name;
pub use oauth::{OAuthClient, Pending, Tokens};
pub use rest::{request, resolve};
