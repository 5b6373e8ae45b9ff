use std::collections::BTreeSet;

use cothread_app::wire::{MAX_MESSAGE_BYTES, Status};
use futures::future::join_all;
use reqwest::Method;
use serde_json::json;

use crate::support::client::{Answer, text};
use crate::support::server::Server;

on_both_stores! {
    async fn posts_sent_together_get_positions_with_no_gaps(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let chats = [ada.create().await, ada.create().await];
        let positions = join_all((0..120).map(async |index| (index % 2, chats[index % 2].say("hello").await))).await;
        let expected: BTreeSet<_> = (0..2).flat_map(|chat| (1..=60).map(move |position| (chat, position))).collect();
        assert_eq!(positions.into_iter().collect::<BTreeSet<_>>(), expected);
    }

    async fn a_resend_makes_one_message_one_turn_and_one_model_call(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await.create().await;
        let bo = ada.invite(&server.user("Bo").await).await;
        let draft = json!({"client_id": "same", "content": "once"});
        let answers = join_all((0..8).map(|_| ada.post("/messages", draft.clone()))).await;
        assert_eq!(answers.iter().filter(|answer| answer.status == 201).count(), 1);
        assert!(answers.iter().all(|answer| answer.status < 300 && answer.body["id"] == answers[0].body["id"]));
        server.model.next().await.finish("one");
        ada.settled().await;
        assert_eq!(ada.post("/messages", draft.clone()).await.status, 200);
        assert_eq!(bo.post("/messages", draft).await.status, 201, "an id is its author's own");
        assert_eq!(server.model.next().await.history(), ["Ada: once", "one", "Bo: once"]);
    }

    async fn pages_lie_before_after_or_around_a_position(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Long", (1..=250).map(|line| line.to_string())).await;
        for (query, first, last) in [
            ("", 151, 250), ("after=0&limit=3", 1, 3), ("after=248", 249, 250), ("before=3", 1, 2), ("before=200&limit=10", 190, 199),
            ("around=100&limit=5", 98, 102), ("around=1&limit=5", 1, 5), ("around=999&limit=5", 246, 250), ("limit=1000", 1, 250),
            ("after=250", 1, 0), ("before=1", 1, 0), ("after=9223372036854775807", 1, 0), ("before=-9223372036854775808", 1, 0),
        ] {
            let positions: Vec<i64> = chat.page(query).await.items.iter().map(|message| message.position).collect();
            assert_eq!(positions, (first..=last).collect::<Vec<_>>(), "{query}");
        }
    }

    async fn bad_input_is_named_and_stores_nothing(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let post = |body| chat.post("/messages", body);
        post(json!({"content": "x"})).await.refused(422, "client_id");
        post(json!({"client_id": "a", "content": " \n"})).await.refused(422, "empty");
        post(json!({"client_id": "a", "content": 5})).await.refused(422, "content");
        post(json!({"client_id": "a", "content": "x", "aks": false})).await.refused(422, "aks");
        post(json!({"client_id": "a", "content": "x", "reply_to": 1})).await.refused(422, "reply_to");
        post(json!({"client_id": "a", "content": "x".repeat(MAX_MESSAGE_BYTES + 1)})).await.refused(413, "2 MiB");
        let raw = chat.client.request(Method::POST, &chat.path("/messages")).header("content-type", "application/json");
        Answer::to(raw.body("{\"content\": ")).await.refused(400, "line 1");
        chat.get("/messages?limit=1001").await.refused(422, "1000");
        chat.get("/messages?before=x").await.refused(400, "before");
        chat.get("/messages?before=1&after=1").await.refused(422, "only one");
        chat.get("/messages/abc").await.refused(404, "exist");
        chat.client.get("/nothing").await.refused(404, "address");
        chat.client.send(Method::PUT, &chat.path(""), json!({})).await.refused(405, "PUT");
        chat.client.post("/conversations", json!({"title": "x".repeat(301)})).await.refused(422, "300");

        let megabyte = "补数 and more\n".repeat(70_000);
        assert_eq!(chat.say(&megabyte).await, 1);
        assert_eq!(chat.message(1).await.content, megabyte);
    }

    async fn an_automatic_title_follows_its_message_until_someone_names_it(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let title = async || text(&chat.get("").await.ok()["title"]);
        chat.say("The password is hunter2\nand more").await;
        assert_eq!(title().await, "The password is hunter2");
        chat.edit(1, "The password is hidden").await.ok();
        assert_eq!(title().await, "The password is hidden");
        chat.delete("/messages/1").await.ok();
        assert_eq!(title().await, "");
        chat.say("Second").await;
        assert_eq!(title().await, "Second");
        chat.client.send(Method::PATCH, &chat.path(""), json!({"title": " Named\n"})).await.ok();
        chat.delete("/messages/2").await.ok();
        assert_eq!(title().await, "Named");
    }

    async fn a_deleted_message_leaves_a_tombstone_and_no_text_in_the_feed(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.say("first secret").await;
        chat.say("second secret").await;
        chat.delete("/messages/1").await.ok();
        chat.edit(2, "harmless").await.ok();
        chat.edit(1, "back").await.refused(409, "deleted");
        assert_eq!(chat.settled().await, [("".into(), Status::Sent), ("harmless".into(), Status::Sent)]);
        assert!(chat.message(1).await.deleted && chat.message(2).await.edited_at.is_some());
        let replay = format!("{:?}", chat.events("after=0&once=true").await.rest().await);
        assert!(replay.contains("harmless") && !replay.contains("secret"), "{replay}");
    }

    async fn the_list_is_paged_by_latest_activity(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let line = |day| format!("{}\n", json!({"conversation": day, "author": "A", "text": "x", "time": format!("2020-01-0{day}")}));
        let oldest = ada.import((1..=5).map(line).collect::<String>()).await.ok()["conversations"][0]["id"].clone();
        ada.chat(&text(&oldest)).say("revived").await;
        let (mut titles, mut query) = (Vec::new(), Some(String::new()));
        while let Some(before) = query {
            let page = ada.get(&format!("/conversations?limit=2{before}")).await.ok();
            titles.extend(page["items"].as_array().unwrap().iter().map(|item| text(&item["title"])));
            query = page["next"].as_str().map(|next| format!("&before={next}"));
        }
        assert_eq!(titles, ["1", "5", "4", "3", "2"]);
    }
}

#[tokio::test]
async fn a_body_is_read_as_its_schema_says() {
    let server = Server::start(crate::support::server::Store::Sqlite).await;
    let chat = server.user("Ada").await.create().await;
    chat.say("First").await;
    assert_eq!(chat.send(json!({"content": "Second", "reply_to": 1.0})).await.ok()["reply_to"], 1);
    chat.send(json!({"content": "Third", "reply_to": 1.5})).await.refused(422, "reply_to");
    chat.send(json!({"content": "Third", "quote": [1, "First"]})).await.refused(422, "an object");
    chat.patch("", json!(["A title"])).await.refused(422, "an object");
    chat.post("/shares", json!({"role": {"visitor": null}})).await.refused(422, "a name");
    chat.post("/shares", json!({"role": "visitor", "positions": vec![1; 2_300_000]})).await.refused(413, "values");
}
