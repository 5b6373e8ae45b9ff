//! Many people watching one conversation.

use std::time::Duration;

use cothread_app::wire::Event;
use futures::future::join_all;

use crate::Bench;
use crate::measure::{cpu, delays, mebibytes, micros_each, report, spread, stamp};
use crate::support::client::{Chat, Events};
use crate::turns::{listen, speak};

async fn gather(chat: &Chat, count: usize) -> Vec<Events> {
    let mut watchers = Vec::new();
    for _ in 0..count {
        let mut events = chat.events("").await;
        events.through(|event| *event == Event::Ready {}).await;
        watchers.push(events);
    }
    watchers
}

pub async fn watchers(bench: &Bench) {
    const POSTS: usize = 50;
    const TOKENS: usize = 1000;
    let (server, user) = bench.server(&[]).await;
    let chat = user.create().await;
    for count in [50, 500] {
        let hear = async |mut events: Events| {
            let mut late = Vec::new();
            while late.len() < POSTS {
                if let Event::Message(message) = events.next().await.unwrap().1
                    && !message.is_summary()
                {
                    late.extend(delays(&message.content));
                }
            }
            late
        };
        let heard = join_all(gather(&chat, count).await.into_iter().map(hear).map(tokio::spawn));
        for _ in 0..POSTS {
            tokio::time::sleep(Duration::from_millis(100)).await;
            chat.say(&stamp()).await;
        }
        report(
            format!("a post to {count} watchers"),
            spread(heard.await.into_iter().flat_map(Result::unwrap).collect()),
        );
    }
    for count in [100, 1000] {
        let heard = join_all(gather(&chat, count).await.into_iter().map(listen).map(tokio::spawn));
        let before = cpu(&server);
        chat.ask("Go").await;
        speak(server.model.next().await, TOKENS, Duration::from_millis(10)).await;
        let late: Vec<_> = heard.await.into_iter().flat_map(|heard| heard.unwrap().1).collect();
        report(
            format!("server CPU for a token delivered, 100 a second to {count}"),
            micros_each(cpu(&server) - before, late.len()),
        );
        report("  a token's delay", spread(late));
    }
    let (server, user) = bench.server(&[]).await;
    let (chat, before) = (user.create().await, mebibytes(&server, "VmRSS"));
    let idle = gather(&chat, 5000).await;
    report(
        "memory for an idle stream, of 5000",
        format!("{} KiB", (mebibytes(&server, "VmRSS") - before) * 1024 / idle.len() as u64),
    );
}
