//! Passages that messages and annotations quote.

use serde_json::json;

use crate::support::server::Server;
use crate::support::sharing::each;

on_both_stores! {
    async fn a_quote_must_be_in_its_message_and_is_given_to_the_model(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Plans", ["one", "Run the **backfill** first"]).await;
        let quoting =
            |at: i64, text: &str| json!({"content": "Why?", "ask": true, "quote": {"position": at, "text": text}});
        chat.send(quoting(2, "Run nothing")).await.refused(422, "not in message 2");
        chat.send(quoting(3, "")).await.refused(422, "not in message 3");
        chat.send(quoting(2, "the backfill")).await.ok();
        assert!(server.model.next().await.history()[2].ends_with("> the backfill"));
        assert_eq!(chat.send(quoting(2, "")).await.ok()["quote"]["text"], "Run the backfill first");
    }

    async fn a_quote_is_emptied_once_its_message_no_longer_holds_it(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.say("kept and secret").await;
        for passage in ["kept", "secret"] {
            chat.send(json!({"content": "See", "quote": {"position": 1, "text": passage}})).await.ok();
            chat.annotate(1, json!({"content": "See", "quote": passage})).await;
        }
        let (fork, mut watcher) = (chat.fork(3).await, chat.watch().await);
        let hold = async |expected: [&str; 2]| {
            for chat in [&chat, &fork] {
                let quotes = chat.page("after=1").await.items.into_iter().map(|message| message.quote.unwrap().text);
                assert_eq!(quotes.collect::<Vec<_>>(), expected);
            }
            assert_eq!(each(&chat.get("/annotations").await.ok(), "quote"), expected);
        };
        chat.edit(1, "kept").await.ok();
        hold(["kept", ""]).await;
        watcher.until(|transcript| transcript.get(3).unwrap().quote.as_ref().unwrap().text.is_empty()).await;
        chat.delete("/messages/1").await.ok();
        hold(["", ""]).await;
    }
}
