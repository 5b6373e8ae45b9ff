//! Whatever happens, and however often a reader reconnects, its page plus its events equals a fresh page.

use cothread_app::transcript::Transcript;
use cothread_app::wire::{Event, Status};
use futures::FutureExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::support::client::{Chat, Watcher};
use crate::support::model::{Call, Model};
use crate::support::server::Server;

const TEXTS: [&str; 5] = ["plain ", "补数🙂 ", "\n```rust\nfn f() {}\n```\n", "$x^2$ ", "nul\0 "];

async fn step(random: &mut StdRng, chats: &[Chat], model: &Model, calls: &mut Vec<Call>) {
    calls.extend(std::iter::from_fn(|| model.next().now_or_never()));
    let (chat, text) = (chats.choose(random).unwrap(), *TEXTS.choose(random).unwrap());
    let newest = chat.page("limit=1").await.last_position;
    let position = (newest - random.random_range(0..6)).max(1);
    let status = match random.random_range(0..28) {
        0..5 => {
            chat.write(text, random.random(), Some(position).filter(|_| random.random_ratio(1, 4))).await;
            return;
        }
        5..9 => return calls.last_mut().into_iter().for_each(|call| call.say(text)),
        9 => return calls.last_mut().into_iter().for_each(|call| call.think(text)),
        10 | 11 => return calls.pop().into_iter().for_each(|call| call.finish(text)),
        12 => return drop(calls.pop()),
        13 => chat.edit(position, text).await.status,
        14 => chat.delete(&format!("/messages/{position}")).await.status,
        15 => chat.act("/stop").await.status,
        23 => {
            chat.client
                .send(reqwest::Method::PUT, &chat.path(&format!("/messages/{position}/pin")), json!({}))
                .await
                .status
        }
        16..22 => review(random, chat, position, text).await,
        22 => chat.mark(position, *[Some("wrong"), Some("decision"), None].choose(random).unwrap()).await.status,
        _ => {
            chat.act(&format!(
                "/messages/{position}/{}",
                ["retry", "cancel", "front", "choose"].choose(random).unwrap()
            ))
            .await
            .status
        }
    };
    assert!([200, 201, 204, 403, 409, 422].contains(&status), "{status}");
}

/// Starts a thread, or does something to an annotation, which may be a deleted one.
async fn review(random: &mut StdRng, chat: &Chat, position: i64, text: &str) -> u16 {
    let replay = chat.events("after=0&once=true").await.rest().await.into_iter();
    let all: Vec<_> =
        replay.filter_map(|event| if let Event::Annotation(it) = event { Some(it) } else { None }).collect();
    let Some(annotation) = all.choose(random).filter(|_| random.random_ratio(3, 4)) else {
        let new = json!({"content": text, "quote": random.random::<bool>().then_some("plain")});
        return chat.post(&format!("/messages/{position}/annotations"), new).await.status;
    };
    let path = format!("/annotations/{}", annotation.id);
    match random.random_range(0..6) {
        0 | 1 => chat.delete(&path).await.status,
        2 => chat.patch(&path, json!({"content": text})).await.status,
        3 => chat.patch(&path, json!({"resolved": !annotation.resolved})).await.status,
        _ => {
            let reply = json!({"content": text, "reply_to": annotation.id});
            chat.post(&format!("/messages/{}/annotations", annotation.position), reply).await.status
        }
    }
}

async fn disturb(random: &mut StdRng, chat: &Chat, watcher: &mut Watcher) {
    match random.random_range(0..12) {
        0 => watcher.events = chat.events(&format!("html=true&after={}", watcher.transcript.cursor())).await,
        1 if random.random() => *watcher = chat.watch().await,
        2..8 => drop(watcher.until(|_| false).now_or_never()),
        _ => {}
    }
}

/// Waits for the reader to reach a fresh page's cursor, and compares everything but text that is still growing.
async fn compare(chat: &Chat, watcher: &mut Watcher, seed: u64) {
    loop {
        let fresh = Transcript::new(chat.page("limit=1000&html=true&annotations=true").await);
        watcher.until(|seen| seen.cursor() >= fresh.cursor()).await;
        let streaming = fresh.messages().filter(|message| message.status == Status::Streaming);
        for reply in streaming {
            let has_its_text =
                |seen: &Transcript| seen.get(reply.position).unwrap().content.starts_with(&reply.content);
            watcher.until(|seen| has_its_text(seen) || seen.cursor() > fresh.cursor()).await;
        }
        // A turn may have moved on while the page or the events were read.
        if chat.page("limit=1").await.cursor == fresh.cursor() {
            let settled = |transcript: &Transcript| {
                let messages = transcript.messages().map(|message| match message.status {
                    Status::Streaming => json!([message.position, message.attempt, message.last_error]),
                    _ => json!(message),
                });
                (messages.collect::<Vec<_>>(), transcript.layout(None), transcript.queue())
            };
            assert_eq!(watcher.transcript.threads(fresh.window()), fresh.threads(fresh.window()), "seed {seed}");
            return assert_eq!(settled(&watcher.transcript), settled(&fresh), "seed {seed}");
        }
    }
}

on_both_stores! {
    async fn page_plus_events_equals_a_fresh_page(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        for seed in 0..6 {
            let random = &mut StdRng::seed_from_u64(seed);
            let owner = ada.create().await;
            owner.say("start").await;
            let chats = [owner.invite(&bo).await, owner];
            let (mut watchers, mut calls) = ([chats[0].watch().await, chats[1].watch().await], Vec::new());
            for round in 1..=120 {
                step(random, &chats, &server.model, &mut calls).await;
                for (chat, watcher) in chats.iter().zip(&mut watchers) {
                    disturb(random, chat, watcher).await;
                    if round % 30 == 0 {
                        compare(chat, watcher, seed).await;
                    }
                }
            }

            let answer_the_rest = async {
                calls.into_iter().for_each(|call| call.finish("end"));
                loop {
                    server.model.next().await.finish("end");
                }
            };
            tokio::select! { _ = chats[0].settled() => {}, () = answer_the_rest => {} }
            for (chat, watcher) in chats.iter().zip(&mut watchers) {
                compare(chat, watcher, seed).await;
                assert!(watcher.transcript.messages().map(|message| message.position).eq(watcher.transcript.window()));
            }
        }
    }
}
