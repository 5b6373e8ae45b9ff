//! The inbox, and what is unread.

use cothread_app::wire::Event;
use reqwest::Method;
use serde_json::json;

use crate::support::client::{Client, Events, text};
use crate::support::server::Server;
use crate::support::sharing::each;

/// Each notice's kind and snippet, in order of those.
async fn notices(person: &Client) -> Vec<String> {
    let inbox = person.get("/inbox").await.ok();
    let line = |notice: &serde_json::Value| format!("{}: {}", text(&notice["kind"]), text(&notice["snippet"]));
    let mut lines: Vec<_> = inbox["items"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

on_both_stores! {
    async fn the_inbox_gathers_mentions_replies_and_annotations_as_they_stand_now(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await.create().await;
        let bo = ada.invite(&server.user("Bo").await).await;
        ada.ask("For @Ada").await;
        server.model.next().await.finish("Hello @Bo");
        ada.settled().await;
        let thread = bo.annotate(2, json!({"content": "Wrong"})).await;
        ada.annotate(2, json!({"content": "Why?", "reply_to": thread})).await;
        let answer = bo.write("I agree", false, Some(1)).await;
        bo.write("**Look**, @ada", false, Some(1)).await;
        assert_eq!(notices(&ada.client).await, ["annotation: Wrong", "mention: Look, @ada", "reply: I agree"]);
        assert_eq!(notices(&bo.client).await, ["reply: Why?"]);

        bo.delete(&format!("/messages/{answer}")).await.ok();
        bo.delete(&format!("/annotations/{thread}")).await.ok();
        bo.edit(4, "Never mind, @Ada").await.ok();
        ada.edit(1, "For @Bo").await.ok();
        assert_eq!(notices(&ada.client).await, ["mention: Never mind, @Ada"]);
        assert_eq!(notices(&bo.client).await, ["mention: For @Bo", "reply: Why?"]);
    }

    async fn a_mention_reaches_only_those_who_read_it_all(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Plans", ["one"]).await;
        let (stranger, visitor) = (server.user("Eve").await, server.user("Vi").await);
        chat.excerpt(json!({})).await.join(&visitor).await;
        chat.say("@Eve @Vi before").await;
        chat.patch("", json!({"workspace": true})).await.ok();
        chat.annotate(1, json!({"content": "@Eve @Vi open"})).await;
        for person in [&stranger, &visitor] {
            assert_eq!(notices(person).await, ["mention: @Eve @Vi open"]);
        }
        chat.patch("", json!({"workspace": false})).await.ok();
        for person in [&stranger, &visitor] {
            assert!(notices(person).await.is_empty());
            assert_eq!(person.get("/conversations").await.ok()["unseen_notices"], 0);
        }
    }

    async fn notices_arrive_live_are_paged_and_are_seen_by_their_reader_alone(store) {
        let server = Server::start(store).await;
        let (chat, bo) = (server.user("Ada").await.create().await, server.user("Bo").await);
        chat.invite(&bo).await;
        let mut sidebar = Events::open(bo.request(Method::GET, "/events")).await.ready().await;
        for _ in 0..3 {
            chat.say("@Bo").await;
        }
        sidebar.through(|event| *event == Event::Sidebar {}).await;
        let first = bo.get("/inbox?limit=2").await.ok();
        let rest = bo.get(&format!("/inbox?before={}", text(&first["next"]))).await.ok();
        assert_eq!([each(&first, "id"), each(&rest, "id")].concat(), each(&bo.get("/inbox").await.ok(), "id"));
        let some = json!({"ids": each(&first, "id")});
        for (person, seen, unseen) in [(&chat.client, &some, 3), (&bo, &some, 1), (&bo, &json!({}), 0)] {
            person.post("/inbox/seen", seen.clone()).await.ok();
            assert_eq!(bo.get("/conversations").await.ok()["unseen_notices"], unseen);
        }
    }

    async fn unread_counts_other_peoples_messages_after_ones_place(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await.import_texts("Plans", (1..=150).map(|line| line.to_string())).await;
        let (bo, cy) = (ada.add(&server.user("Bo").await).await, server.user("Cy").await.chat(&ada.id));
        ada.patch("", json!({"workspace": true})).await.ok();
        let unread = async || {
            let counts = [&ada, &bo, &cy].map(async |chat| chat.get("").await.ok()["unread"].clone());
            futures::future::join_all(counts).await
        };
        assert_eq!(unread().await, [0, 100, 0]);
        for (chat, position) in [(&bo, 148), (&bo, 10), (&cy, 9999)] {
            chat.patch("/bookmark", json!({"read_position": position})).await.ok();
        }
        bo.say("mine").await;
        ada.delete("/messages/149").await.ok();
        assert_eq!(unread().await, [1, 1, 1]);
        assert_eq!(bo.get("").await.ok()["read_position"], 148);
    }
}
