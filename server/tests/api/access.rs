use cothread_app::wire::{Event, Status};
use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::support::client::{Client, text};
use crate::support::server::Server;

/// Posts `body` only once the server has begun to wait for it and `meanwhile` is done. Returns the status.
async fn post_slowly(client: &Client, path: &str, body: &str, meanwhile: impl Future<Output = ()>) -> u16 {
    let (host, token) = (client.base.trim_start_matches("http://"), &client.token);
    let head = format!(
        "POST /api/v1{path} HTTP/1.1\r\nhost: {host}\r\nauthorization: Bearer {token}\r\n\
         content-type: application/json\r\ncontent-length: {}\r\nexpect: 100-continue\r\n\r\n",
        body.len()
    );
    let (reader, mut writer) = TcpStream::connect(host).await.unwrap().into_split();
    let mut lines = BufReader::new(reader).lines();
    let mut status = async || loop {
        if let Some(line) = lines.next_line().await.unwrap().unwrap().strip_prefix("HTTP/1.1 ") {
            break line[..3].parse::<u16>().unwrap();
        }
    };
    writer.write_all(head.as_bytes()).await.unwrap();
    assert_eq!(status().await, 100);
    meanwhile.await;
    writer.write_all(body.as_bytes()).await.unwrap();
    status().await
}

on_both_stores! {
    async fn disabling_an_account_ends_its_links_for_outsiders_and_no_others(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let chat = ada.create().await;
        chat.say("Internal").await;
        let (open, colleague) = (chat.excerpt(json!({})).await, chat.invite(&bo).await);
        let guest = chat.link(json!({"role": "collaborator", "anonymous": true})).await.guest("Gus").await;
        let stream = guest.events("").await;
        let account = format!("/users/{}", ada.id().await);
        server.admin().await.send(Method::PATCH, &account, json!({"disabled": true})).await.ok();
        open.get("/messages").await.refused(404, "no longer works");
        stream.rest().await;
        assert_eq!((guest.get("").await.status, colleague.get("").await.status), (404, 200));
    }

    async fn a_request_held_open_keeps_no_rights(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let (hers, his) = (format!("/members/{}", ada.id().await), format!("/members/{}", bo.id().await));
        for (rest, body) in [
            ("/shares", r#"{"role": "collaborator"}"#),
            ("/shares/preview", r#"{"role": "visitor"}"#),
            ("/texts/notes/sync", "{}"),
            ("/messages/1/annotations", r#"{"content": "Still here"}"#),
            ("/attachments?name=late.txt", "bytes"),
        ] {
            let chat = ada.create().await;
            chat.say("Hello").await;
            let heir = chat.add(&bo).await;
            let oust = async {
                chat.patch(&his, json!({"role": "owner"})).await.ok();
                heir.delete(&hers).await.ok();
            };
            assert_eq!(post_slowly(&ada, &chat.path(rest), body, oust).await, 404, "{rest}");
        }
        let (admin, account) = (server.admin().await, format!("/users/{}", ada.id().await));
        let disable = async { drop(admin.send(Method::PATCH, &account, json!({"disabled": true})).await.ok()) };
        let line = r#"{"conversation": "Late", "author": "A", "text": "Hello"}"#;
        assert_eq!(post_slowly(&ada, "/imports", line, disable).await, 401);
    }

    async fn outsiders_neither_follow_nor_stop_a_running_turn(store) {
        let server = Server::start(store).await;
        let (chat, stranger) = (server.user("Ada").await.create().await, server.admin().await);
        chat.ask("private").await;
        let mut call = server.model.next().await;
        call.say("still ");
        chat.watch().await.until_text(2, "still ").await;
        let visitor = chat.excerpt(json!({})).await.guest("Vi").await;

        assert_eq!(stranger.chat(&chat.id).get("/events").await, stranger.chat("ff").get("/events").await);
        assert_eq!(stranger.chat(&chat.id).act("/stop").await.status, 404);
        assert_eq!(stranger.get("/conversations").await.ok()["items"], json!([]));
        visitor.act("/stop").await.refused(403, "visitor");
        assert_eq!(visitor.settled().await, [("private".into(), Status::Sent)]);
        call.finish("going");
        assert_eq!(chat.settled().await[1], ("still going".into(), Status::Sent));
    }

    async fn a_collaborator_continues_but_does_not_own(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await.create().await;
        let bo = ada.invite(&server.user("Bo").await).await;
        let (hers, his) = (ada.say("hers").await, bo.ask("his").await);
        server.model.next().await.finish("for him");
        bo.settled().await;

        bo.client.send(Method::PATCH, &bo.path(""), json!({"title": "Mine"})).await.refused(403, "owner");
        bo.delete("").await.refused(403, "owner");
        bo.get("/shares").await.refused(403, "owner");
        bo.post("/shares", json!({"role": "collaborator"})).await.refused(403, "owner");
        bo.delete(&format!("/messages/{hers}")).await.refused(403, "your own");
        bo.edit(hers, "changed").await.refused(403, "author");
        ada.edit(his, "changed").await.refused(403, "author");
        let owner = text(&bo.get("/members").await.ok()["items"][0]["id"]);
        bo.delete(&format!("/members/{owner}")).await.refused(403, "owner");
        bo.delete("/messages/3").await.ok();
        ada.delete(&format!("/messages/{his}")).await.ok();
        assert_eq!(bo.get("").await.ok()["role"], "collaborator");
    }

    async fn a_link_grants_no_more_than_was_asked_for(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.post("/shares", json!({"role": "visitor"})).await.refused(422, "empty");
        chat.post("/shares", json!({"role": "collaborator", "positions": [1]})).await.refused(422, "positions");
        chat.post("/shares", json!({"role": "collaborator", "masks": ["x"]})).await.refused(422, "masks");
        chat.invite(&chat.client).await;
        assert_eq!(chat.get("").await.ok()["role"], "owner");
    }

    async fn losing_access_closes_the_stream_before_anything_later(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let (bo_id, admin) = (bo.id().await, server.admin().await);
        for (how, status) in [("remove", 404), ("revoke", 404), ("delete", 404), ("disable", 401)] {
            let chat = ada.create().await;
            let share = chat.share().await;
            let join = format!("/shares/{}/join", text(&share["token"]));
            bo.post(&join, json!({})).await.ok();
            chat.say("walrus").await;
            let (mut owner, mut events) = (chat.watch().await, bo.chat(&chat.id).events("sidebar=true").await);
            events.through(|event| *event == Event::Ready {}).await;
            ada.indexed().await;
            assert_eq!(bo.search(&[("q", "walrus")]).await.ok()["items"].as_array().unwrap().len(), 1);
            match how {
                "remove" => chat.delete(&format!("/members/{bo_id}")).await.ok(),
                "revoke" => chat.delete(&format!("/shares/{}", text(&share["id"]))).await.ok(),
                "delete" => chat.delete("").await.ok(),
                _ => admin.send(Method::PATCH, &format!("/users/{bo_id}"), json!({"disabled": true})).await.ok(),
            };
            if how != "delete" {
                chat.say("@Bo after-removal").await;
                owner.until_text(2, "@Bo after-removal").await;
            }
            assert!(!format!("{:?}", events.rest().await).contains("after-removal"), "{how}");
            assert_eq!(bo.chat(&chat.id).get("/events").await.status, status, "{how}");
            assert_eq!(bo.post(&join, json!({})).await.status, status, "{how}");
            for answer in [bo.search(&[("q", "walrus")]).await, bo.get("/inbox").await] {
                assert!(answer.status == 401 || answer.body["items"] == json!([]), "{how}: {answer:?}");
            }
        }
    }
}
