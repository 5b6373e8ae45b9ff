//! A connection's tools, and what their asker must agree to first.

use std::time::Duration;

use cothread_app::wire::{Request, RequestKind, ToolUse, Verdict};

use super::{Arguments, Hindrance, Outcome, Output, Toolbox, failure};
use crate::clock::{self, DAY};
use crate::connections::{Connection, Refusal, Sessions};
use crate::db::{args, for_rows, sql};
use crate::problem::Problem;
use crate::viewer::outside::{OTHERS_WROTE, by_speaking};

/// How long a request waits for its answer.
pub const PATIENCE: Duration = DAY;

impl Toolbox<'_> {
    pub(super) async fn consent(
        &self,
        connection: &Connection,
        tool: Option<&str>,
        arguments: &Arguments,
        calls: &[ToolUse],
        number: usize,
    ) -> Outcome<()> {
        let action =
            tool.map(|tool| connection.action(tool, &arguments.0)).transpose().map_err(failure)?.unwrap_or_default();
        let is_skip = |it: &Request| {
            it.kind == RequestKind::Authorise
                && it.verdict != Some(Verdict::Granted)
                && it.connection_id == connection.id.to_string()
        };
        if connection.needs_authorising() {
            if calls[..number].iter().filter_map(|call| call.request.as_deref()).any(is_skip) {
                return Err(failure(format!("{} was not authorised. Go on without it.", connection.name)));
            }
            return Err(Hindrance::Ask(self.request(RequestKind::Authorise, connection, action).await?));
        }
        let Some(tool) = tool else { return Ok(()) };
        let only_reads = connection.only_reads(tool);
        let now =
            self.request(if only_reads { RequestKind::Read } else { RequestKind::Write }, connection, action).await?;
        // An approval is for the readers whom it named.
        let is_approved = calls[number].request.as_deref().is_some_and(|then| {
            let are_same = now.seen_by.iter().all(|name| then.seen_by.contains(name))
                && now.seen_more_widely <= then.seen_more_widely;
            then.kind != RequestKind::Authorise && then.verdict == Some(Verdict::Granted) && are_same
        });
        if is_approved || only_reads && self.is_askers_alone().await? { Ok(()) } else { Err(Hindrance::Ask(now)) }
    }

    /// Where anyone else has had a say in what the model is told, as in a fork, even a read could be theirs.
    pub(super) async fn is_askers_alone(&self) -> Result<bool, Problem> {
        let others = format!("SELECT {OTHERS_WROTE}
            OR EXISTS (SELECT 1 FROM tool_calls WHERE conversation = $1 AND (sources IS NOT NULL OR name = 'delegate' AND output IS NOT NULL))
            OR EXISTS (SELECT 1 FROM outside_replies WHERE conversation = $1 AND by_recall)");
        let is_own = self.standing.is_private() && self.agent.is_trusted_by(self.asker);
        Ok(is_own && !sql!(others, self.conversation, self.asker).one::<bool>(&self.site().db).await?)
    }

    async fn request(
        &self,
        kind: RequestKind,
        connection: &Connection,
        action: String,
    ) -> Result<Box<Request>, Problem> {
        // Whoever speaks in a gateway's chat could read there before, so their joining needs no new approval.
        let text = format!(
            "SELECT name FROM users WHERE id IN (SELECT m.user_id FROM ({{rows}}) v CROSS JOIN members m
                WHERE m.conversation = v.column1 AND m.user_id <> v.column2 AND m.expires_at > v.column3
                    AND NOT ((SELECT channel FROM conversations WHERE id = v.column1) IS NOT NULL AND {}))
             ORDER BY folded_name LIMIT 100",
            by_speaking("m")
        );
        let others = for_rows(text, self.audiences().into_iter().map(|id| args![id, self.asker, clock::now()]));
        Ok(Box::new(Request {
            kind,
            asker_id: self.asker.to_string(),
            asker: self.standing.name.clone(),
            connection_id: connection.id.to_string(),
            connection: connection.name.clone(),
            action,
            seen_by: others.all(&self.site().db).await?,
            seen_more_widely: self.standing.wide,
            expires_at: clock::rfc3339(clock::after(PATIENCE)),
            verdict: None,
            decided_at: None,
        }))
    }

    pub(super) async fn call_outside(
        &self,
        connection: &Connection,
        tool: &str,
        arguments: &Arguments,
        sessions: &mut Sessions,
    ) -> Outcome {
        let answer = match connection.call(self.site(), sessions, tool, &arguments.0).await {
            Ok(answer) => answer,
            Err(Refusal::Failed(cause)) => return Err(failure(cause)),
            Err(Refusal::Unauthorised) => {
                return Err(Hindrance::Ask(self.request(RequestKind::Authorise, connection, tool.to_owned()).await?));
            }
        };
        let mut files = Vec::new();
        for ((media_type, bytes), number) in answer.images.into_iter().zip(1..=4) {
            files.push(
                self.stage(&format!("{tool}-{number}.{}", media_type.trim_start_matches("image/")), bytes).await?,
            );
        }
        Ok(Output {
            failed: answer.failed,
            files,
            to_look_at: true,
            outside: true,
            searchable: true,
            ..answer.text.into()
        })
    }
}
