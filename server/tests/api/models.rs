use cothread_app::wire::Status;
use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use crate::stored_in;
use crate::support::client::text;
use crate::support::server::Server;

const NO_MODEL: [(&str, &str); 3] =
    [("COTHREAD_MODEL_URL", ""), ("COTHREAD_MODEL", ""), ("COTHREAD_STARTER_MODEL", "./no-such-folder")];

on_both_stores! {
    async fn a_saved_key_is_used_but_never_shown_stored_plain_or_sent_elsewhere(store) {
        let mut server = Server::start_with(store, &NO_MODEL).await;
        let (admin, bo) = (server.admin().await, server.user("Bo").await);
        let mut fields = json!({"dialect": "openai_compatible", "base_url": server.model.url, "model": "large", "key": " sk-secret\n"});
        bo.post("/providers", fields.clone()).await.refused(403, "admin");
        let saved = admin.post("/providers", fields.clone()).await.ok();
        assert_eq!(saved["has_key"], true);
        assert!(!format!("{saved}{}", admin.get("/providers").await.ok()).contains("sk-secret"));
        assert!(!stored_in(server.folder.path(), "sk-secret"));

        let path = format!("/providers/{}", text(&saved["id"]));
        (fields["key"], fields["model"]) = (json!(null), json!("small"));
        admin.send(Method::PUT, &path, fields.clone()).await.ok();
        let chat = bo.create().await;
        chat.ask("hello").await;
        let call = server.model.next().await;
        assert_eq!((call.authorization.as_deref(), &call.request["model"]), (Some("Bearer sk-secret"), &json!("small")));
        call.refuse(401, json!({"message": "sk-secret is not valid"}));
        chat.settled().await;
        assert!(!chat.message(1).await.last_error.unwrap().contains("sk-secret"));

        fields["base_url"] = json!(format!("{}/elsewhere", server.model.url));
        admin.send(Method::PUT, &path, fields.clone()).await.refused(422, "enter the key again");
        admin.post("/providers/test", json!({"id": saved["id"], "fields": fields})).await.refused(422, "enter the key again");

        server.stop(Signal::TERM).await;
        server.settings.push(("COTHREAD_SECRET_KEY", "ab".repeat(32)));
        server.run().await;
        chat.act("/messages/1/retry").await.ok();
        chat.settled().await;
        assert!(chat.message(1).await.last_error.unwrap().contains("another secret key"));
    }

    async fn a_provider_can_be_listed_tried_chosen_and_removed(store) {
        let server = Server::start_with(store, &NO_MODEL).await;
        let admin = server.admin().await;
        let fields = |model| json!({"dialect": "openai_compatible", "base_url": server.model.url, "model": model});
        assert_eq!(admin.post("/providers/models", json!({"fields": fields("")})).await.ok()["items"][0]["name"], "mock");
        let trial = || admin.post("/providers/test", json!({"fields": fields("mock")}));
        assert_eq!(tokio::join!(trial(), async { server.model.next().await.finish("Hi") }).0.ok()["reply"], "Hi");
        let refusal = async { server.model.next().await.refuse(404, json!({"message": "no such model"})) };
        tokio::join!(trial(), refusal).0.refused(422, "no such model");
        admin.post("/providers", json!({"dialect": "ollama", "base_url": "localhost:11434", "model": "x"})).await.refused(422, "http://");

        let current = async || text(&admin.get("/model").await.ok()["name"]);
        let first = format!("/providers/{}", text(&admin.post("/providers", fields("first")).await.ok()["id"]));
        admin.post("/providers", fields("second")).await.ok();
        assert_eq!(current().await, "second");
        admin.post(&format!("{first}/choose"), json!({})).await.ok();
        assert_eq!(current().await, "first");
        admin.delete(&first).await.ok();
        assert_eq!(current().await, "second");
    }

    async fn a_starter_model_that_cannot_be_had_fails_the_turn_with_the_cause(store) {
        let server = Server::start_with(store, &NO_MODEL).await;
        let chat = server.user("Ada").await.create().await;
        assert_eq!(chat.client.get("/model").await.ok()["source"], "starter");
        chat.ask("hello").await;
        assert_eq!(chat.settled().await[0].1, Status::Failed);
        assert!(chat.message(1).await.last_error.unwrap().contains("no-such-folder"));
    }
}
