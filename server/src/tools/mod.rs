//! The tools of a turn: which ones its asker and its agent may use, and running them.

mod command;
mod delegation;
mod offers;
mod outside;
mod reading;
mod routes;
mod sandboxes;
mod standing;
mod web;

use std::io::Write;

use cothread_app::wire::{Attachment, BuiltIn, Request, ToolUse};
use offers::Offer;
pub use offers::Toolbox;
pub use outside::PATIENCE;
pub use routes::routes;
pub use sandboxes::Sandboxes;
use serde_json::{Map, Value};
pub use standing::Standing;

use crate::apps::builder;
use crate::attachments;
use crate::connections::Sessions;
use crate::id::Id;
use crate::problem::Problem;
use crate::tool_calls::PLAN;
use crate::viewer::outside::Reference;

#[derive(Default)]
pub struct Output {
    pub text: String,
    pub failed: bool,
    /// Passages that follow the text, for readers who may have them.
    pub sources: Vec<Reference>,
    /// The attachment that the text was copied from.
    pub read_from: Option<Id>,
    /// Staged, for the reply to list.
    pub files: Vec<Attachment>,
    /// The files are pictures that the model should see.
    pub to_look_at: bool,
    /// It drew on other conversations or a connection.
    pub outside: bool,
    /// It is new to the workspace, so search should find it.
    pub searchable: bool,
}

/// Why a call has no output.
pub enum Hindrance {
    /// The model is told this, and goes on.
    Failed(String),
    /// Nothing was done, and its asker has to answer this first.
    Ask(Box<Request>),
}

type Outcome<T = Output> = Result<T, Hindrance>;

impl From<Problem> for Hindrance {
    fn from(problem: Problem) -> Self {
        failure(problem)
    }
}

fn failure(cause: impl ToString) -> Hindrance {
    Hindrance::Failed(cause.to_string())
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

struct Arguments(Map<String, Value>);

impl Arguments {
    fn optional(&self, name: &str) -> Option<&str> {
        self.0.get(name).and_then(Value::as_str).filter(|text| !text.trim().is_empty())
    }

    fn text(&self, name: &str) -> Outcome<&str> {
        self.optional(name).ok_or_else(|| failure(format!("`{name}` is missing, or is not a string.")))
    }
}

/// A call that its asker and its agent may make now.
pub struct Cleared<'a> {
    offer: Offer<'a>,
    arguments: Arguments,
    number: usize,
}

impl Toolbox<'_> {
    /// Checks the call numbered `number` of a reply's `calls`.
    pub async fn clear(&self, calls: &[ToolUse], number: usize, input: &str) -> Outcome<Cleared<'_>> {
        let name = &calls[number].name;
        let offer = self.find(name).ok_or_else(|| failure(format!("There is no tool `{name}` in this turn.")))?;
        let arguments = serde_json::from_str(input)
            .map_err(|error| failure(format!("The arguments are not a JSON object: {error}.")));
        let arguments = Arguments(arguments?);
        let has_plan = calls[..=number].iter().any(|call| !call.plan.is_empty());
        match offer {
            Offer::Plan if calls[number].plan.is_empty() => return Err(failure("Give `steps`, each with a `title`.")),
            _ if self.agent.fields.plan && !has_plan => {
                return Err(failure(format!("Write your plan with `{PLAN}` first.")));
            }
            Offer::BuiltIn(BuiltIn::Delegate) => delegation::within_limit(&calls[..number])?,
            Offer::Outside(connection, tool) => self.consent(connection, tool, &arguments, calls, number).await?,
            _ => {}
        }
        Ok(Cleared { offer, arguments, number })
    }

    /// `made` are the files that the `reply` has already.
    pub async fn run(
        &self,
        Cleared { offer, arguments, number }: Cleared<'_>,
        sessions: &mut Sessions,
        reply: i64,
        made: &[Attachment],
    ) -> Outcome {
        match offer {
            Offer::BuiltIn(BuiltIn::RunCommand) => self.run_command(arguments.text("command")?, made).await,
            Offer::BuiltIn(BuiltIn::FetchUrl) => self.fetch(arguments.text("url")?).await,
            Offer::BuiltIn(BuiltIn::RenderPage) => self.render(arguments.text("url")?).await,
            Offer::BuiltIn(BuiltIn::SearchWeb) => self.search_web(arguments.text("query")?).await,
            Offer::BuiltIn(BuiltIn::SearchHistory) => self.search_history(arguments.text("query")?).await,
            Offer::BuiltIn(BuiltIn::ReadFile) => self.read_file(&arguments).await,
            Offer::BuiltIn(BuiltIn::Delegate) => self.delegate(&arguments, reply, number).await,
            Offer::Proposal => {
                Ok(builder::accept(&self.site().db, self.conversation, self.asker, arguments.0).await?.into())
            }
            Offer::Skill => self.load_skill(&arguments).await,
            Offer::Plan => Ok("The plan is shown.".to_owned().into()),
            Offer::Outside(_, None) => Ok("It is connected, and you now have its tools.".to_owned().into()),
            Offer::Outside(connection, Some(tool)) => self.call_outside(connection, tool, &arguments, sessions).await,
        }
    }

    async fn stage(&self, name: &str, bytes: Vec<u8>) -> Outcome<Attachment> {
        let mut file = self.scratch()?;
        let written = tokio::task::spawn_blocking(move || file.write_all(&bytes).map(|()| file)).await;
        let file = written.map_err(Problem::from)?.map_err(Problem::from)?;
        Ok(attachments::stage(self.site(), self.conversation, self.asker, name, file).await?)
    }

    fn scratch(&self) -> Result<std::fs::File, Problem> {
        Ok(tempfile::tempfile_in(self.site().files.scratch())?)
    }
}
