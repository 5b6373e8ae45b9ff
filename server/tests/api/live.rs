use cothread_app::wire::{Done, Event, Status};
use reqwest::Method;

use crate::support::client::Events;
use crate::support::server::Server;

fn streamed(events: &[Event]) -> String {
    events
        .iter()
        .filter_map(|event| if let Event::Text(delta) = event { Some(delta.text.as_str()) } else { None })
        .collect()
}

fn contents(events: &[Event]) -> Vec<&str> {
    events
        .iter()
        .filter_map(|event| if let Event::Message(message) = event { Some(message.content.as_str()) } else { None })
        .collect()
}

fn is_done(event: &Event) -> bool {
    matches!(event, Event::Done(_))
}

fn is_ready(event: &Event) -> bool {
    *event == Event::Ready {}
}

on_both_stores! {
    async fn readers_who_come_in_mid_reply_get_each_word_once(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let (mut first, mut watcher) = (chat.events("").await, chat.watch().await);
        first.through(is_ready).await;
        chat.ask("count").await;
        let mut call = server.model.next().await;
        let (mut whole, mut readers) = (String::new(), vec![first]);
        for number in 1..=100 {
            call.say(&format!("{number}数 "));
            whole += &format!("{number}数 ");
            if number == 40 || number == 60 {
                watcher.until_text(2, &whole).await;
                assert_eq!(chat.page("").await.items[1].content, whole);
                readers.push(chat.events("").await);
                let mut late = chat.events("once=true").await;
                assert_eq!(streamed(&late.through(|event| matches!(event, Event::Text(_))).await), whole);
            }
        }
        call.finish("");
        for mut reader in readers {
            let events = reader.through(is_done).await;
            assert_eq!(streamed(&events), whole);
            assert_eq!(contents(&events).last().unwrap(), &whole);
            assert_eq!(events.last(), Some(&Event::Done(Done { position: 2, status: Status::Sent })));
        }
    }

    async fn a_stream_resumes_from_its_header_else_its_query_else_now(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let mut cursors = Vec::new();
        for text in ["one", "two", "three"] {
            chat.say(text).await;
            cursors.push(chat.page("").await.cursor);
        }
        let after = format!("after={}", cursors[0]);
        assert_eq!(contents(&chat.events(&after).await.through(is_ready).await), ["two", "three"]);
        let retry = chat.client.request(Method::GET, &chat.path(&format!("/events?{after}"))).header("last-event-id", cursors[1]);
        assert_eq!(contents(&Events::open(retry).await.through(is_ready).await), ["three"]);
        assert_eq!(chat.events("").await.through(is_ready).await.len(), 1);
        assert_eq!(chat.events("after=999").await.through(is_ready).await[0], Event::Reset {});
        assert_eq!(chat.events("after=0&within=2").await.through(is_ready).await, [Event::Reset {}, Event::Ready {}]);
    }

    async fn a_reader_that_falls_far_behind_catches_up_and_holds_nobody_back(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let (mut stalled, mut keeping_up) = (chat.watch().await, chat.watch().await);
        let padding = "x".repeat(100_000);
        for position in 1..=200 {
            chat.say(&format!("{position} {padding}")).await;
            keeping_up.until(|transcript| transcript.get(position).is_some()).await;
        }
        stalled.until(|transcript| transcript.cursor() == keeping_up.transcript.cursor()).await;
        assert!(stalled.transcript == keeping_up.transcript);
    }

    async fn a_quiet_stream_has_a_heartbeat_and_tells_proxies_not_to_buffer(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let request = || chat.client.request(Method::GET, &chat.path("/events")).header("accept-encoding", "gzip, br");
        let response = request().send().await.unwrap();
        assert_eq!(response.headers()["x-accel-buffering"], "no");
        assert!(!response.headers().contains_key("content-encoding"));
        assert_eq!(Events::open(request()).await.through(|event| *event == Event::Ping {}).await.len(), 2);
    }

    async fn a_sidebar_hears_of_new_conversations_and_of_activity(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await.create().await, server.user("Bo").await);
        let mut events = Events::open(bo.request(Method::GET, "/events")).await;
        events.through(is_ready).await;
        ada.invite(&bo).await;
        assert_eq!(events.next().await.unwrap().1, Event::Sidebar {});
        ada.say("news").await;
        events.through(|event| *event == Event::Sidebar {}).await;
    }
}
