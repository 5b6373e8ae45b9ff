//! Approvals in a chat: the card that asks, and the press that answers.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Decision, Message, Request, RequestKind, ToolState, Verdict};
use cothread_services::{Button, Outgoing, Press, escape};

use super::copies::{Content, Slot};
use super::inbox::Arrival;
use super::people::Person;
use super::policy::{self, Admission};
use super::{Bridge, outbox};
use crate::db::sql;
use crate::id::Id;
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};
use crate::tool_calls::CallPath;
use crate::turns;
use crate::viewer::Collaborator;

/// A longer input is approved on the web, where all of it can be read.
const MOST_INPUT_CHARS: usize = 1500;

/// What a button stands for.
struct Choice {
    conversation: Id,
    position: i64,
    number: i64,
    approve: bool,
}

impl Choice {
    fn value(&self) -> String {
        format!("{}:{}:{}:{}", self.conversation, self.position, self.number, self.approve)
    }

    fn parse(value: &str) -> Option<Self> {
        let [conversation, position, number, approve] = value.split(':').collect::<Vec<_>>()[..] else { return None };
        Some(Self {
            conversation: conversation.parse().ok()?,
            position: position.parse().ok()?,
            number: number.parse().ok()?,
            approve: approve.parse().ok()?,
        })
    }
}

fn fenced(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

impl Bridge {
    /// A card for each call of a reply that has asked for something.
    pub(super) async fn requests(&self, conversation: Id, reply: &Message, url: &str) -> Result<Vec<(Slot, Content)>> {
        let (words, mut cards) = (self.gateway.words(), Vec::new());
        for (number, call) in reply.tools.iter().enumerate() {
            let Some(request) = &call.request else { continue };
            let card = if call.state == ToolState::Waiting {
                let choice = Choice { conversation, position: reply.position, number: number as i64, approve: false };
                self.open_card(request, choice, url).await?
            } else {
                let outcome = match request.verdict {
                    Some(Verdict::Granted) => words.approved,
                    Some(Verdict::Declined) => words.declined,
                    Some(Verdict::Expired) | None => words.unanswered,
                };
                let (outcome, connection) =
                    (outcome.replacen("{}", &escape(&request.asker), 1), escape(&request.connection));
                self.parts(&format!("{connection}: {outcome}"), None).pop()
            };
            cards.extend(card.map(|card| (Slot::Request(number), Content::Message(card))));
        }
        Ok(cards)
    }

    async fn open_card(&self, request: &Request, decline: Choice, url: &str) -> Result<Option<Outgoing>> {
        const INPUT: &str = "SELECT input FROM tool_calls WHERE conversation = $1 AND position = $2 AND number = $3";
        let words = self.gateway.words();
        let button = |label: &str, choice: &Choice| Button { label: label.to_owned(), value: choice.value() };
        let card = |lead: &str, more: &str, buttons: Vec<Button>| {
            let lead = lead.replacen("{}", &escape(&request.connection), 1);
            let mut parts =
                self.parts(&format!("**{}**: {lead}\n\n{more}", escape(&request.asker)), Some(url.to_owned()));
            parts.pop().filter(|_| parts.is_empty()).map(|part| Outgoing { buttons, ..part })
        };
        let lead = match request.kind {
            RequestKind::Authorise => return Ok(card(words.authorise, "", vec![button(words.skip, &decline)])),
            RequestKind::Write => words.approve_write,
            RequestKind::Read => words.approve_read,
        };
        let input: String = sql!(INPUT, decline.conversation, decline.position, decline.number).one(self.db()).await?;
        let readers = match (request.seen_more_widely, request.seen_by.join(", ")) {
            (true, _) => words.seen_by_all.to_owned(),
            (false, names) if names.is_empty() => names,
            (false, names) => words.seen_by.replacen("{}", &escape(&names), 1),
        };
        let deed = format!("{}\n{input}", request.action);
        let both = vec![button(words.approve, &Choice { approve: true, ..decline }), button(words.decline, &decline)];
        // Nobody can approve what they have not been shown.
        let whole = (deed.chars().count() <= MOST_INPUT_CHARS)
            .then(|| card(lead, &format!("{}\n\n{readers}", fenced(&deed)), both));
        Ok(whole.flatten().or_else(|| card(lead, words.too_long_to_show, vec![button(words.decline, &decline)])))
    }

    pub(super) async fn take_press(&self, arrival: &Arrival, press: Press) -> Result<()> {
        const CARD: &str = "SELECT thread, direct FROM deliveries
            WHERE conversation = $1 AND position = $2 AND gateway = $3 AND NOT inbound";
        let (db, gateway) = (self.db(), &self.gateway);
        let Some(choice) = Choice::parse(&press.value) else { return arrival.finish(db.into()).await };
        let person = Person::find(db, gateway.id, &press.user).await?;
        let is_heard = policy::of_person(&gateway.fields, &press.user, person.account.is_some()) == Admission::Allowed;
        let card = sql!(CARD, choice.conversation, choice.position, gateway.id).optional(db).await?;
        let Some((thread, direct)): Option<(String, bool)> = card.filter(|_| is_heard) else {
            return arrival.finish(db.into()).await;
        };
        let is_theirs = match self.decide(person.account, choice).await {
            Err(problem) if problem.status.is_server_error() => return Err(problem),
            // A second press finds nothing waiting, and the card says so already.
            Err(problem) => problem.status == StatusCode::CONFLICT,
            Ok(_) => true,
        };
        let mut tx = db.write().await?;
        arrival.finish((&mut tx).into()).await?;
        if !is_theirs {
            outbox::add_note(&mut tx, gateway.id, (&arrival.channel, &thread), direct, gateway.words().not_yours)
                .await?;
        }
        Ok(tx.commit().await?)
    }

    async fn decide(&self, account: Option<Id>, choice: Choice) -> Result<StatusCode> {
        let Choice { conversation, position, number, approve } = choice;
        let account = account.ok_or_else(Problem::not_found)?;
        let presser = Collaborator::bridged(self.db(), account, conversation).await?;
        turns::decide(
            State(self.turns.clone()),
            presser,
            Path(CallPath { position, number }),
            Json(Decision { approve }),
        )
        .await
    }
}
