//! Who is in a conversation, and in what role.

use cothread_app::wire::Event;
use futures::future::join_all;
use reqwest::Method;
use serde_json::json;

use crate::support::client::{Chat, Events};
use crate::support::server::Server;
use crate::support::sharing::{Link, each};

on_both_stores! {
    async fn someone_added_by_name_hears_of_it_at_once(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo Li").await);
        let chat = ada.import_texts("Plans", ["one"]).await;
        let mut sidebar = Events::open(bo.request(Method::GET, "/events")).await.ready().await;
        chat.post("/members", json!({"name": "Bob"})).await.refused(422, "Nobody");
        assert_eq!(chat.post("/members", json!({"name": "@bo  LI"})).await.ok()["name"], "Bo Li");
        sidebar.through(|event| *event == Event::Sidebar {}).await;
        assert_eq!(bo.titles("filter=shared").await, ["Plans"]);
        assert_eq!(each(&bo.get("/inbox").await.ok(), "kind"), ["invitation"]);
        for name in ["Bo Li", "Ada"] {
            chat.post("/members", json!({"name": name})).await.refused(409, "already");
        }
    }

    async fn a_collaborator_made_a_visitor_keeps_only_the_excerpt(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let chat = ada.import_texts("Plans", ["one", "two"]).await;
        let door = chat.link(json!({"role": "collaborator"})).await;
        let excerpt = chat.link(json!({"role": "visitor", "positions": [2], "title": "Part"})).await;
        let (his, member) = (door.join(&bo).await, format!("/members/{}", bo.id().await));
        let events = his.listen().await;
        chat.patch(&member, json!({"role": "visitor", "share_id": door.id})).await.refused(422, "share_id");
        chat.patch(&member, json!({"role": "visitor", "share_id": excerpt.id})).await.ok();
        chat.say("later").await;
        assert!(!format!("{:?}", events.rest().await).contains("later"));
        assert_eq!(his.texts().await, ["two"]);
        assert_eq!(bo.titles("").await, ["Part"]);
        assert_eq!(each(&bo.get("/inbox").await.ok(), "title"), ["Part"]);
        bo.post(&door.path("/join"), json!({})).await.refused(404, "no longer works");

        chat.patch(&member, json!({"role": "collaborator"})).await.ok();
        chat.revoke(&door).await;
        chat.revoke(&excerpt).await;
        assert_eq!(his.texts().await, ["one", "two", "later"]);
    }

    async fn someone_who_left_can_return_by_a_link_but_not_someone_removed(store) {
        let server = Server::start(store).await;
        let (chat, bo) = (server.user("Ada").await.create().await, server.user("Bo").await);
        let (link, member) = (chat.link(json!({"role": "collaborator"})).await, format!("/members/{}", bo.id().await));
        let his = link.join(&bo).await;
        his.delete(&member).await.ok();
        assert_eq!(his.get("").await.status, 404);
        link.join(&bo).await;
        chat.delete(&member).await.ok();
        bo.post(&link.path("/join"), json!({})).await.refused(404, "no longer works");
        assert_eq!(chat.invite(&bo).await.get("").await.ok()["role"], "collaborator");
        chat.delete(&format!("/members/{}", chat.client.id().await)).await.refused(403, "can't leave");
    }

    async fn two_handovers_at_once_leave_one_owner(store) {
        let server = Server::start(store).await;
        let (chat, bo, cy) =
            (server.user("Ada").await.create().await, server.user("Bo").await, server.user("Cy").await);
        let guest = chat.link(json!({"role": "collaborator", "anonymous": true})).await.guest("Gus").await;
        let (his, hers) = (chat.add(&bo).await, chat.add(&cy).await);
        let hand_to = async |id: String| chat.patch(&format!("/members/{id}"), json!({"role": "owner"})).await;
        hand_to(guest.client.id().await).await.refused(422, "account");
        let (first, second) = tokio::join!(hand_to(bo.id().await), hand_to(cy.id().await));
        assert!(matches!((first.status, second.status), (204, 403) | (403, 204)), "{first:?} {second:?}");
        let heir = if first.status == 204 { his } else { hers };
        let roles = each(&heir.get("/members").await.ok(), "role");
        assert_eq!(roles, ["owner", "collaborator", "collaborator", "collaborator"]);
        assert_eq!(each(&heir.client.get("/inbox").await.ok(), "kind"), ["handover"]);
        assert_eq!(each(&heir.client.get("/shares").await.ok(), "role"), ["collaborator"]);
        assert_eq!(chat.client.get("/shares").await.ok()["items"], json!([]));
        chat.delete("").await.refused(403, "owner");
    }

    async fn access_changes_in_many_conversations_at_once_never_wait_for_each_other(store) {
        let server = Server::start(store).await;
        let (ada, mut chats) = (server.user("Ada").await, Vec::new());
        for _ in 0..6 {
            let chat = ada.create().await;
            chats.push((chat.link(json!({"role": "collaborator", "anonymous": true})).await, chat));
        }
        for _ in 0..40 {
            let guest = chats[0].0.guest("Gus").await.client;
            join_all(chats.iter().map(|(link, _)| link.join(&guest))).await;
        }
        let churn = async |(link, chat): &(Link, Chat)| {
            chat.patch("", json!({"workspace": true})).await.ok();
            chat.fork(chat.say("@Gus").await).await.purge().await;
            chat.revoke(link).await;
            each(&chat.get("/members").await.ok(), "name")
        };
        assert_eq!(join_all(chats.iter().map(churn)).await, [["Ada"]; 6]);
    }

    async fn a_lock_stops_the_owner_from_writing_too_but_not_from_deleting(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await.create().await;
        let bo = ada.add(&server.user("Bo").await).await;
        let (his, mut events) = (bo.say("a secret").await, bo.listen().await);
        ada.patch("", json!({"locked": true})).await.ok();
        events.through(|event| matches!(event, Event::Conversation(_))).await;
        for chat in [&ada, &bo] {
            chat.send(json!({"content": "More"})).await.refused(403, "locked");
            chat.mark(his, Some("wrong")).await.refused(403, "locked");
        }
        bo.delete(&format!("/messages/{his}")).await.refused(403, "locked");
        ada.delete(&format!("/messages/{his}")).await.ok();
        ada.patch("", json!({"locked": false})).await.ok();
        assert_eq!(bo.say("More").await, 2);
    }

    async fn the_workspace_is_every_account_and_no_guest(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let chat = ada.import_texts("Plans", ["walrus"]).await;
        let elsewhere = ada.create().await.link(json!({"role": "collaborator", "anonymous": true})).await;
        let (guest, his) = (elsewhere.guest("Gus").await.client, bo.chat(&chat.id));
        let mut sidebar = Events::open(bo.request(Method::GET, "/events")).await.ready().await;
        let hits = async || each(&bo.search(&[("q", "walrus")]).await.ok(), "title");
        ada.indexed().await;
        assert!(hits().await.is_empty());

        chat.patch("", json!({"workspace": true})).await.ok();
        sidebar.through(|event| *event == Event::Sidebar {}).await;
        assert_eq!(bo.titles("filter=workspace").await, ["Plans"]);
        assert_eq!(hits().await, ["Plans"]);
        his.say("Hello").await;
        assert_eq!(guest.chat(&chat.id).get("").await.status, 404);
        assert_eq!(guest.titles("").await, [""]);
        assert_eq!(guest.search(&[("q", "walrus")]).await.ok()["items"], json!([]));

        let events = his.listen().await;
        chat.patch("", json!({"workspace": false})).await.ok();
        chat.say("later").await;
        assert!(!format!("{:?}", events.rest().await).contains("later"));
        assert!(hits().await.is_empty() && bo.titles("").await.is_empty());
    }
}
