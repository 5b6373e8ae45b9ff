use cothread_app::wire::{Event, Status};
use rustix::process::Signal;
use serde_json::json;

use crate::support::client::Client;
use crate::support::server::{Server, Store};

on_both_stores! {
    async fn a_kill_in_mid_reply_loses_nothing_acknowledged_and_the_turn_ends_once(store) {
        let mut server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let mut watcher = chat.watch().await;
        chat.ask("one").await;
        let mut doomed = server.model.next().await;
        doomed.say("First try");
        watcher.until_text(2, "First try").await;
        chat.ask("two").await;
        chat.say("acknowledged").await;
        server.stop(Signal::KILL).await;

        server.run().await;
        watcher.events = chat.events(&format!("after={}", watcher.transcript.cursor())).await;
        let mut again = server.model.next().await;
        assert_eq!(again.history(), ["Ada: one"]);
        again.say("Second");
        watcher.until_text(2, "Second").await;
        again.finish(" try");
        server.model.next().await.finish("Next");
        let texts = ["one", "Second try", "two", "acknowledged", "Next"].map(|text| (text.to_owned(), Status::Sent));
        assert_eq!(chat.settled().await, texts);
        let replay = chat.events("after=0&once=true").await.rest().await;
        assert_eq!(replay.iter().filter(|event| matches!(event, Event::Done(done) if done.position == 2)).count(), 1);
        chat.client.indexed().await;
        assert_eq!(chat.client.search(&[("q", "acknowledged")]).await.ok()["items"][0]["position"], 4);
    }

    async fn clean_restarts_end_streams_and_cost_a_turn_no_attempts(store) {
        let mut server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.ask("one").await;
        for _ in 0..6 {
            let (_call, events) = (server.model.next().await, chat.events("").await);
            assert!(server.stop(Signal::TERM).await);
            events.rest().await;
            server.run().await;
        }
        server.model.next().await.finish("Answered");
        assert_eq!(chat.settled().await[1], ("Answered".into(), Status::Sent));
    }

    async fn a_purged_conversation_leaves_no_text_in_the_database_file(store) {
        let mut server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let chat = ada.import_texts("Secret plans", (0..1200).map(|line| format!("Secret plans {line}"))).await;
        let file = chat.upload("Secret plans.txt", "Secret plans").await;
        chat.send(json!({"content": "@Ada", "attachments": [file], "quote": {"position": 1}})).await.ok();
        chat.annotate(2, json!({"content": "Secret plans?", "quote": "Secret plans"})).await;
        chat.patch("", json!({"tags": ["Secret plans"]})).await.ok();
        chat.excerpt(json!({"masks": ["Secret plans"]})).await;
        chat.purge().await;
        ada.indexed().await;
        server.stop(Signal::TERM).await;
        std::fs::remove_dir_all(server.folder.path().join("index")).unwrap();
        assert!(!crate::stored_in(server.folder.path(), "Secret plans"));
    }

    async fn the_index_is_rebuilt_when_it_is_missing(store) {
        let mut server = Server::start(store).await;
        let ada = server.user("Ada").await;
        ada.import_texts("Kept", ["the walrus"]).await;
        ada.import_texts("Gone", ["another walrus"]).await.delete("").await.ok();
        ada.indexed().await;
        server.stop(Signal::KILL).await;
        std::fs::remove_dir_all(server.folder.path().join("index")).unwrap();
        server.run().await;
        ada.indexed().await;
        let found = ada.search(&[("q", "walrus")]).await.ok();
        assert_eq!((found["items"].as_array().unwrap().len(), found["items"][0]["title"].as_str()), (1, Some("Kept")));
    }
}

/// Only PostgreSQL lets a second server take over, so only there can a worker outlive its lease.
#[tokio::test]
async fn a_worker_paused_past_its_lease_writes_nothing_more() {
    crate::unless_stuck(async {
        let paused = Server::start(Store::Postgres).await;
        let database = paused.setting("COTHREAD_DATABASE_URL").unwrap();
        let chat = paused.user("Ada").await.create().await;
        chat.ask("one").await;
        let mut stale = paused.model.next().await;
        stale.say("stale");
        chat.watch().await.until_text(2, "stale").await;
        paused.signal(Signal::STOP);

        let other = Server::start_with(Store::Sqlite, &[("COTHREAD_DATABASE_URL", database)]).await;
        let there = Client::new(&other.url, &chat.client.token).chat(&chat.id);
        let mut fresh = other.model.next().await;
        fresh.say("fresh");
        stale.say(" and late");
        paused.signal(Signal::CONT);
        stale.abandoned().await;
        fresh.finish("");
        assert_eq!(there.settled().await[1..], [("fresh".into(), Status::Sent)]);
        assert_eq!(chat.settled().await, there.settled().await);
    })
    .await;
}
