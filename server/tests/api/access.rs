use cothread_app::wire::{Event, Status};
use reqwest::Method;
use serde_json::json;

use crate::support::client::text;
use crate::support::server::Server;

on_both_stores! {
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
