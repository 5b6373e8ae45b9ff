use reqwest::Method;
use serde_json::json;

use crate::stored_in;
use crate::support::client::{Answer, Client, HTTP, text};
use crate::support::server::Server;

fn api(link: &str) -> String {
    link.replace("/welcome/", "/api/v1/welcome/")
}

async fn present(url: &str, name: &str, password: &str) -> reqwest::Response {
    HTTP.post(url).json(&json!({"name": name, "password": password})).send().await.unwrap()
}

async fn sign_in(server: &Server, name: &str, password: &str) -> reqwest::Response {
    present(&format!("{}/api/v1/session", server.url), name, password).await
}

fn cookie(response: &reqwest::Response) -> String {
    response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
}

fn with_cookie(server: &Server, method: Method, path: &str, cookie: &str) -> reqwest::RequestBuilder {
    HTTP.request(method, format!("{}/api/v1{path}", server.url)).header("cookie", cookie)
}

on_both_stores! {
    async fn the_first_link_makes_the_admin_once_and_stores_no_secret(store) {
        let mut server = Server::start(store).await;
        let link = api(&server.next_address().await);
        assert_eq!(present(&link, "Ada", "short").await.status(), 422);
        let made = present(&link, " Ada ", "correct horse").await;
        let attributes = made.headers()["set-cookie"].to_str().unwrap();
        assert!(attributes.contains("HttpOnly") && attributes.contains("SameSite=Lax") && !attributes.contains("Secure"));
        let me = Answer::to(with_cookie(&server, Method::GET, "/me", &cookie(&made))).await.ok();
        assert_eq!((&me["name"], &me["admin"]), (&json!("Ada"), &json!(true)));
        assert_eq!(present(&link, "Eve", "correct horse").await.status(), 404);

        let token = server.user("Bo").await.token;
        for secret in ["correct horse", &token, cookie(&made).split_once('=').unwrap().1] {
            assert!(!stored_in(server.folder.path(), secret));
        }
    }

    async fn an_https_public_url_is_the_base_of_links_and_makes_cookies_secure(store) {
        let mut server = Server::start_with(store, &[("COTHREAD_PUBLIC_URL", "https://chat.example.com/")]).await;
        let link = server.next_address().await;
        let link = api(link.strip_prefix("https://chat.example.com").unwrap());
        let made = present(&format!("{}{link}", server.url), "Ada", "correct horse").await;
        assert!(made.headers()["set-cookie"].to_str().unwrap().contains("Secure"));
        let share = server.user("Bo").await.create().await.share().await;
        assert_eq!(share["url"], format!("https://chat.example.com/s/{}", text(&share["token"])));
    }

    async fn others_come_by_an_admins_invitation(store) {
        let server = Server::start(store).await;
        let (admin, bo) = (server.admin().await, server.user("Bo").await);
        bo.post("/invitations", json!({})).await.refused(403, "admin");
        let link = api(&text(&admin.post("/invitations", json!({})).await.ok()["url"]));
        assert_eq!(present(&link, "ＢＯ", "correct horse").await.status(), 409, "names differ by more than case or width");
        let made = present(&link, "小明", "correct horse").await;
        assert_eq!(Answer::to(with_cookie(&server, Method::GET, "/me", &cookie(&made))).await.ok()["admin"], false);

        let withdrawn = admin.post("/invitations", json!({"admin": true})).await.ok();
        assert_eq!(admin.get("/invitations").await.ok()["items"].as_array().unwrap().len(), 1);
        admin.delete(&format!("/invitations/{}", text(&withdrawn["id"]))).await.ok();
        assert_eq!(present(&api(&text(&withdrawn["url"])), "Eve", "correct horse").await.status(), 404);
        assert_eq!(admin.get("/users").await.ok()["items"].as_array().unwrap().len(), 3);
    }

    async fn a_reset_from_the_command_line_ends_old_sessions_and_guessing_is_slowed(store) {
        let server = Server::start(store).await;
        server.user("Bo").await;
        assert_eq!(sign_in(&server, "Bo", "").await.status(), 401, "an account with no password takes none");
        let reset = async |password| present(&api(&server.last_line(&["user", "reset-password", "bo"]).await), "", password).await;
        let old = cookie(&reset("first password").await);
        reset("second password").await;
        Answer::to(with_cookie(&server, Method::GET, "/me", &old)).await.refused(401, "Sign in");
        assert_eq!(sign_in(&server, "bo", "first password").await.status(), 401);
        assert_eq!(sign_in(&server, "bo", "second password").await.status(), 204);

        let guesses = futures::future::join_all((0..20).map(|_| sign_in(&server, "BO", "a guess"))).await;
        assert!(guesses.iter().any(|guess| guess.status() == 429 && guess.headers().contains_key("retry-after")));
        for words in [["user", "reset-password", "Nobody"], ["user", "add", "bo"]] {
            let failed = server.output(&words).await;
            assert!(!failed.status.success() && String::from_utf8_lossy(&failed.stderr).contains(words[2]));
        }
    }

    async fn commands_can_race_to_set_up_a_new_store(store) {
        let mut server = Server::start(store).await;
        server.settings.push(("COTHREAD_DATA_DIR", server.folder.path().join("new").display().to_string()));
        let users = futures::future::join_all(["A", "B", "C", "D"].map(|name| server.user(name))).await;
        assert!(users.iter().all(|user| user.token.starts_with("ct_")));
    }

    async fn a_cookie_alone_changes_nothing(store) {
        let mut server = Server::start(store).await;
        let cookie = cookie(&present(&api(&server.next_address().await), "Ada", "correct horse").await);
        let create = || with_cookie(&server, Method::POST, "/conversations", &cookie);
        Answer::to(create().header("origin", "http://other.example")).await.refused(403, "X-Requested-With");
        Answer::to(create().header("x-requested-with", "test")).await.ok();
        let as_a_form = HTTP.post(format!("{}/api/v1/session", server.url)).header("content-type", "text/plain");
        Answer::to(as_a_form.body(r#"{"name":"Ada","password":"correct horse"}"#)).await.refused(415, "application/json");
    }

    async fn revoking_a_token_ends_its_streams(store) {
        let server = Server::start(store).await;
        let (ada, eve) = (server.user("Ada").await, server.user("Eve").await);
        let made = ada.post("/tokens", json!({"label": "script"})).await.ok();
        let script = Client::new(&server.url, &text(&made["token"]));
        let events = script.create().await.events("").await;
        assert!(!ada.get("/tokens").await.ok().to_string().contains(&script.token));
        let path = format!("/tokens/{}", text(&made["id"]));
        assert_eq!(eve.delete(&path).await.status, 404);
        ada.delete(&path).await.ok();
        events.rest().await;
        assert_eq!(script.get("/me").await.status, 401);
    }
}
