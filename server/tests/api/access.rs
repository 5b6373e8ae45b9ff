use cothread_app::wire::{Event, Status};
use reqwest::Method;
use serde_json::json;

use crate::support::client::{Client, text};
use crate::support::server::Server;

const PUBLIC: [&str; 3] = ["post /session", "get /welcome/{token}", "post /welcome/{token}"];

on_both_stores! {
    async fn every_route_needs_a_caller_and_hides_other_peoples_conversations(store) {
        let server = Server::start(store).await;
        let (ada, admin, nobody) = (server.user("Ada").await, server.admin().await, Client::new(&server.url, "wrong"));
        let chat = ada.create().await;
        chat.ask("private").await;
        let mut call = server.model.next().await;
        call.say("still ");

        let document = nobody.get("/openapi.json").await.ok();
        let mut private_routes = 0;
        for (path, item) in document["paths"].as_object().unwrap() {
            let path = path.strip_prefix("/api/v1").unwrap();
            for method in item.as_object().unwrap().keys().filter(|key| *key != "parameters") {
                let call_as = async |client: &Client, id: &str| {
                    let part = |part| match part { "{id}" => id, _ if part.starts_with('{') => "1", _ => part };
                    let path = path.split('/').map(part).collect::<Vec<_>>().join("/");
                    client.send(Method::from_bytes(method.to_uppercase().as_bytes()).unwrap(), &path, json!({})).await
                };
                if !PUBLIC.contains(&format!("{method} {path}").as_str()) {
                    assert_eq!(call_as(&nobody, &chat.id).await.status, 401, "{method} {path}");
                }
                if path.starts_with("/conversations/{id}") {
                    let answer = call_as(&admin, &chat.id).await;
                    assert_eq!(answer.status, 404, "{method} {path}");
                    assert_eq!(answer, call_as(&admin, "00000000000000ff").await, "{method} {path}");
                    private_routes += 1;
                }
            }
        }
        assert!(private_routes > 15);
        assert_eq!(admin.get("/conversations").await.ok()["items"], json!([]));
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
        chat.post("/shares", json!({"role": "visitor"})).await.refused(422, "visitor");
        chat.post("/shares", json!({"role": "collaborator", "anonymous": true})).await.refused(422, "sign-in");
        chat.post("/shares", json!({"role": "collaborator", "masks": ["x"]})).await.refused(422, "masks");
        chat.invite(&chat.client).await;
        assert_eq!(chat.get("").await.ok()["role"], "owner");
    }

    async fn losing_access_closes_the_stream_before_anything_later(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let bo_id = text(&bo.get("/me").await.ok()["id"]);
        for how in ["remove", "revoke", "delete"] {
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
                _ => chat.delete("").await.ok(),
            };
            if how != "delete" {
                chat.say("after-removal").await;
                owner.until_text(2, "after-removal").await;
            }
            assert!(!format!("{:?}", events.rest().await).contains("after-removal"), "{how}");
            assert_eq!(bo.chat(&chat.id).get("/events").await.status, 404, "{how}");
            assert_eq!(bo.post(&join, json!({})).await.status, 404, "{how}");
            assert_eq!(bo.search(&[("q", "walrus")]).await.ok()["items"], json!([]), "{how}");
        }
    }
}
