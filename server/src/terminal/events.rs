//! A conversation's events, without a gap or a repeat however often the connection breaks.

use std::time::Duration;

use cothread_app::wire::{Delta, Event, Message};
use eventsource_stream::Eventsource;
use futures::StreamExt;
use futures::stream::BoxStream;
use reqwest::Method;
use tokio::time::{Instant, sleep, timeout};

use super::client::Client;
use super::failure::Failure;
use super::screen;

/// Three of the server's heartbeats.
const LONGEST_SILENCE: Duration = Duration::from_secs(45);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

type Stream = BoxStream<'static, (Option<i64>, Event)>;

/// It ends when the connection does.
pub async fn open(client: &Client, path: &str) -> Result<Stream, Failure> {
    let response = client.send(client.request(Method::GET, path)).await?;
    let events = response.bytes_stream().eventsource().scan((), |(), event| std::future::ready(event.ok()));
    let parse = |raw: eventsource_stream::Event| {
        let event = Event::parse(&raw.event, &raw.data);
        std::future::ready(event.map(|event| (raw.id.parse().ok().filter(|_| event.has_id()), event)))
    };
    Ok(events.filter_map(parse).boxed())
}

/// The pauses between tries at a server that is away.
pub struct Patience {
    pause: Duration,
    ends: Option<Instant>,
}

impl Patience {
    /// With no `limit`, it tries for good.
    pub fn new(limit: Option<Duration>) -> Self {
        Self { pause: Duration::ZERO, ends: limit.map(|limit| Instant::now() + limit) }
    }

    /// Gives the failure back if it is not worth another try.
    pub async fn wait_out(&mut self, failure: Failure) -> Result<(), Failure> {
        if !failure.is_passing() || self.ends.is_some_and(|ends| ends < Instant::now()) {
            return Err(failure);
        }
        if self.pause.is_zero() {
            screen::note(&format!("{failure} Trying again…"));
        }
        self.pause = (self.pause * 2).clamp(Duration::from_millis(200), LONGEST_PAUSE);
        sleep(self.pause).await;
        Ok(())
    }
}

pub struct Follower {
    client: Client,
    conversation: String,
    cursor: i64,
    patience: Option<Duration>,
    stream: Option<Stream>,
}

impl Follower {
    pub fn new(client: &Client, conversation: &str, cursor: i64, patience: Option<Duration>) -> Self {
        Self { client: client.clone(), conversation: conversation.to_owned(), cursor, patience, stream: None }
    }

    pub async fn next(&mut self) -> Result<Event, Failure> {
        let mut patience = Patience::new(self.patience);
        loop {
            if let Some(stream) = &mut self.stream {
                if let Ok(Some((id, event))) = timeout(LONGEST_SILENCE, stream.next()).await {
                    self.cursor = id.unwrap_or(self.cursor);
                    return Ok(event);
                }
                self.stream = None;
                sleep(Duration::from_millis(100)).await;
            }
            match open(&self.client, &format!("/conversations/{}/events?after={}", self.conversation, self.cursor))
                .await
            {
                Ok(stream) => self.stream = Some(stream),
                Err(failure) => patience.wait_out(failure).await?,
            }
        }
    }
}

/// How much of a reply has been printed.
#[derive(Clone, Copy, Default)]
pub struct Printed {
    attempt: i64,
    pub bytes: usize,
}

impl Printed {
    /// What is new in a stretch of the reply's text, after a line that says so if the reply has started again.
    fn advance(&mut self, attempt: i64, offset: usize, text: &str) -> String {
        let mut new = String::new();
        if attempt > self.attempt {
            new += if self.bytes > 0 { "\n\n[The answer starts again.]\n\n" } else { "" };
            *self = Self { attempt, bytes: 0 };
        }
        let unprinted =
            self.bytes.checked_sub(offset).and_then(|known| text.get(known..)).filter(|_| attempt == self.attempt);
        self.bytes += unprinted.map_or(0, str::len);
        new + unprinted.unwrap_or_default()
    }

    pub fn by_delta(&mut self, delta: &Delta) -> String {
        self.advance(delta.attempt, delta.offset as usize, &delta.text)
    }

    pub fn by_message(&mut self, message: &Message) -> String {
        self.advance(message.attempt, 0, &message.content)
    }
}
