//! Turns, against a model that costs nothing.

use std::time::{Duration, Instant};

use cothread_app::wire::Event;
use futures::future::join_all;
use rustix::process::Signal;

use crate::Bench;
use crate::measure::{cpu, delays, micros_each, ms, repeated, report, spread, stamp, timed};
use crate::support::client::Events;
use crate::support::model::Call;

pub async fn turns(bench: &Bench) {
    let (mut server, user) = bench.server(&[]).await;
    for size in [100, 10_000, 100_000] {
        let chat = user.import_texts(&size.to_string(), bench.texts.first(size)).await;
        user.indexed().await;
        let mut events = chat.events("").await;
        let turn = async |_| {
            chat.ask("One word, please.").await;
            server.model.next().await.finish("Yes");
            events.through(|event| matches!(event, Event::Done(_))).await;
        };
        report(format!("a one-token turn, {size} messages"), repeated(100, turn).await);
    }
    user.create().await.ask("Doomed").await;
    let _doomed = server.model.next().await;
    let restart = async {
        server.stop(Signal::KILL).await;
        server.run().await;
        server.model.next().await
    };
    report("from kill -9 to the turn starting again", ms(timed(restart).await));
}

/// Streams stamps at a steady pace.
pub async fn speak(mut call: Call, tokens: usize, pace: Duration) {
    let mut ticks = tokio::time::interval(pace);
    for _ in 0..tokens {
        ticks.tick().await;
        call.say(&stamp());
    }
    call.finish("");
}

/// When the first token came, and how late each one was.
pub async fn listen(mut events: Events) -> (Instant, Vec<Duration>) {
    let (mut first, mut late) = (None, Vec::new());
    loop {
        match events.next().await.unwrap().1 {
            Event::Text(delta) => {
                first.get_or_insert_with(Instant::now);
                late.extend(delays(&delta.text));
            }
            Event::Done(_) => return (first.unwrap(), late),
            _ => {}
        }
    }
}

pub async fn streams(bench: &Bench) {
    const TOKENS: usize = 500;
    let (server, user) = bench.server(&[]).await;
    user.create().await.ask("warm up").await;
    server.model.next().await.finish("Yes");
    for streams in [50, 200] {
        let chats = join_all((0..streams).map(|_| user.create())).await;
        let listeners =
            join_all(chats.iter().map(|chat| chat.events(""))).await.into_iter().map(listen).map(tokio::spawn);
        let listeners = join_all(listeners);
        let (before, started) = (cpu(&server), Instant::now());
        let speakers = async {
            for _ in 0..streams {
                tokio::spawn(speak(server.model.next().await, TOKENS, Duration::from_millis(20)));
            }
        };
        tokio::join!(join_all(chats.iter().map(|chat| chat.ask("Go"))), speakers);
        let (firsts, late): (Vec<_>, Vec<_>) = listeners.await.into_iter().map(Result::unwrap).unzip();
        report(
            format!("first token, {streams} turns at once"),
            spread(firsts.into_iter().map(|first| first - started).collect()),
        );
        report("  server CPU for a token, at 50 a second each", micros_each(cpu(&server) - before, streams * TOKENS));
        report("  a token's delay", spread(late.concat()));
    }
}
