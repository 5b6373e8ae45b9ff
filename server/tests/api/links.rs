//! The terms of a link: sign-in, expiry, password, and its end.

use rustix::process::Signal;
use serde_json::json;

use crate::stored_in;
use crate::support::client::{HTTP, text, until};
use crate::support::server::Server;
use crate::support::sharing::each;

on_both_stores! {
    async fn a_link_needs_an_account_unless_it_is_for_anyone(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let chat = ada.import_texts("Plans", ["walrus"]).await;
        let guest =
            ada.create().await.link(json!({"role": "collaborator", "anonymous": true})).await.guest("Gus").await;
        for role in ["visitor", "collaborator"] {
            let link = chat.link(json!({"role": role})).await;
            for outsider in [&link.holder, &guest.client] {
                assert_eq!(outsider.get(&link.path("")).await.status, 401);
                assert_eq!(outsider.get(&link.path("/messages")).await.status, 401);
                assert_eq!(outsider.post(&link.path("/join"), json!({"name": "Eve"})).await.status, 401);
                let page = outsider.open(&format!("/s/{}", link.token)).await.text().await.unwrap();
                assert!(!page.contains("Plans") && !page.contains("walrus"));
            }
            assert_eq!(link.join(&bo).await.get("").await.ok()["role"], role);
        }
    }

    async fn a_guest_joins_with_a_name_and_is_known_as_a_guest(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let link = chat.link(json!({"role": "collaborator", "anonymous": true})).await;
        link.holder.post(&link.path("/join"), json!({"name": " "})).await.refused(422, "empty");
        let guest = link.guest("Ada").await;
        guest.ask("Trust me").await;
        assert_eq!(server.model.next().await.history(), ["Ada (guest): Trust me"]);
        assert!(chat.message(1).await.author.guest);
        assert_eq!(each(&chat.get("/members").await.ok(), "guest"), [false, true]);
        assert_eq!(each(&chat.client.get("/users?q=").await.ok(), "name"), ["Ada"]);
    }

    async fn revoking_or_expiry_ends_streams_and_the_access_that_the_link_gave(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        for (role, expires) in [("visitor", false), ("visitor", true), ("collaborator", false), ("collaborator", true)]
        {
            let chat = ada.import_texts(&format!("{role} {expires}"), ["one"]).await;
            let named = chat.add(&bo).await;
            let link = chat.link(json!({"role": role, "anonymous": true, "expires_at": "2999-01-01T00:00:00Z"})).await;
            link.join(&bo).await;
            let guest = link.guest("Gus").await;
            let mut streams = vec![guest.listen().await];
            if role == "visitor" {
                streams.push(link.listen().await);
            }
            if expires {
                server.execute("UPDATE shares SET expires_at = 1").await;
            } else {
                chat.revoke(&link).await;
            }
            for stream in streams {
                stream.rest().await;
            }
            link.get("").await.refused(404, "no longer works");
            assert_eq!(guest.get("/messages").await.status, 404, "{role} {expires}");
            assert_eq!(named.texts().await, ["one"]);
            assert_eq!(each(&chat.get("/shares").await.ok(), "expired"), vec![true; expires.into()]);
        }
    }

    async fn an_expiry_must_be_a_time_to_come_and_passes_to_those_who_join(store) {
        let server = Server::start(store).await;
        let (chat, bo) = (server.user("Ada").await.create().await, server.user("Bo").await);
        let terms = |at: &str| json!({"role": "collaborator", "expires_at": at});
        chat.post("/shares", terms("2001-01-01T00:00:00Z")).await.refused(422, "past");
        chat.post("/shares", terms("2999-01-01")).await.refused(422, "zone");
        let his = chat.link(terms("2999-01-01T08:00:00+08:00")).await.join(&bo).await;
        assert!(text(&chat.get("/shares").await.ok()["items"][0]["expires_at"]).starts_with("2999-01-01T00:00:00"));
        // The link's own row stays, so only the check made at each read can refuse him.
        server.execute("UPDATE members SET expires_at = 1 WHERE expires_at = 32472144000000").await;
        assert_eq!(his.get("").await.status, 404);
        assert!(bo.titles("").await.is_empty());
    }

    async fn a_password_guards_every_route_and_guessing_is_slowed(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Plans", ["walrus"]).await;
        let link = chat.excerpt(json!({"password": "sesame"})).await;
        let (page, join) = (format!("{}/s/{}", server.url, link.token), link.path("/join"));
        let preview = link.get("").await.ok();
        assert!(preview["needs_password"] == true && preview["title"].is_null());
        for rest in ["/messages", "/events", "/attachments/ff"] {
            link.get(rest).await.refused(403, "password");
        }
        link.holder.post(&join, json!({})).await.refused(403, "password");
        let read =
            async |cookie: &str| HTTP.get(&page).header("cookie", cookie).send().await.unwrap().text().await.unwrap();
        let locked = read(&format!("cothread_link_{}=sesame", link.id)).await;
        assert!(!locked.contains("walrus") && !locked.contains("Plans"));

        let wrong = HTTP.post(&page).body("password=open").send().await.unwrap();
        assert!(!wrong.headers().contains_key("set-cookie"));
        let right = HTTP.post(&page).body("password=sesame").send().await.unwrap();
        assert!(
            read(right.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap()).await.contains("walrus")
        );
        let joined = link.holder.post(&join, json!({"password": "sesame"})).await.ok();
        assert_eq!(joined["conversation_id"], chat.id);

        // Too long to be hashed, so guesses come far faster than the limit lets them through.
        let guess = async || link.holder.post(&join, json!({"password": "x".repeat(2000)})).await.status;
        let statuses = futures::future::join_all((0..40).map(|_| guess())).await;
        assert!(statuses.contains(&429) && statuses.iter().all(|status| [403, 429].contains(status)), "{statuses:?}");
    }

    async fn the_owner_sees_every_link_with_its_uses(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let door = ada.import_texts("Door", ["one"]).await.link(json!({"role": "collaborator"})).await;
        let window = ada.import_texts("Window", ["one", "two"]).await.excerpt(json!({})).await;
        for _ in 0..2 {
            door.join(&bo).await;
            window.get("").await.ok();
        }
        until(async || each(&ada.get("/shares").await.ok(), "uses") == [2, 1]).await;
        let listed = ada.get("/shares").await.ok();
        assert_eq!(each(&listed, "token"), [window.token, door.token]);
        assert_eq!(each(&listed, "messages"), [json!(2), json!(null)]);
        assert_eq!(bo.get("/shares").await.ok()["items"], json!([]));
        assert_eq!(bo.create().await.delete(&format!("/shares/{}", window.id)).await.status, 404);
    }

    async fn a_token_stays_out_of_logs_files_referrers_and_search_engines(store) {
        let mut server = Server::start_with(store, &[("COTHREAD_LOG", "trace")]).await;
        let link = server.user("Ada").await.import_texts("Plans", ["one"]).await.excerpt(json!({})).await;
        let page = link.holder.open(&format!("/s/{}", link.token)).await;
        assert_eq!(page.headers()["referrer-policy"], "no-referrer");
        assert_eq!(page.headers()["x-robots-tag"], "noindex");
        let guest = link.guest("Vi").await;
        link.listen().await;
        link.get("/messages?limit=no").await.refused(400, "limit");
        server.stop(Signal::TERM).await;
        assert!(link.token.len() >= 32 && server.folder.path().join("log").metadata().unwrap().len() > 0);
        assert!(!stored_in(server.folder.path(), &link.token) && !stored_in(server.folder.path(), &guest.client.token));
    }
}
