//! Outgoing webhooks, against a receiver on loopback.

use axum::http::{HeaderMap, StatusCode};
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::support::client::{Client, text, until};
use crate::support::clock::{Clock, DAY, HOUR, MINUTE};
use crate::support::server::Server;

struct Receiver {
    host: String,
    requests: mpsc::UnboundedReceiver<Request>,
}

struct Request {
    headers: HeaderMap,
    body: String,
    answer: oneshot::Sender<(u16, &'static str)>,
}

impl Receiver {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (host, (arrived, requests)) = (listener.local_addr().unwrap().to_string(), mpsc::unbounded_channel());
        let receive = async move |headers: HeaderMap, body: String| {
            let (answer, answered) = oneshot::channel();
            let _ = arrived.send(Request { headers, body, answer });
            let (status, wait) = answered.await.unwrap_or((500, ""));
            (StatusCode::from_u16(status).unwrap(), [("retry-after", wait), ("location", "/elsewhere")], "zqanswer")
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(receive)).into_future());
        Self { host, requests }
    }

    fn fields(&self) -> Value {
        json!({"url": format!("http://{}/zqpath", self.host), "events": ["todo.created"]})
    }

    /// Returns the new webhook's address in the API, and its secret.
    async fn add_for(&self, owner: &Client) -> (String, String) {
        let made = owner.post("/webhooks", self.fields()).await.ok();
        (format!("/webhooks/{}", text(&made["id"])), text(&made["secret"]))
    }

    async fn next(&mut self) -> Request {
        self.requests.recv().await.unwrap()
    }
}

impl Request {
    fn header(&self, name: &str) -> String {
        self.headers[name].to_str().unwrap().into()
    }

    fn is_signed_with(&self, secret: &str) -> bool {
        let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap();
        let signed = [self.header("webhook-id"), self.header("webhook-timestamp"), self.body.clone()].join(".");
        let given = BASE64_STANDARD.decode(self.header("webhook-signature").strip_prefix("v1,").unwrap()).unwrap();
        Hmac::<sha2::Sha256>::new_from_slice(&key).unwrap().chain_update(signed).verify_slice(&given).is_ok()
    }

    /// Returns the payload.
    fn answer(self, status: u16) -> Value {
        self.answer.send((status, "")).unwrap();
        serde_json::from_str(&self.body).unwrap()
    }
}

async fn first_webhook(owner: &Client) -> Value {
    owner.get("/webhooks").await.ok()["items"][0].take()
}

/// The newest delivery, once `wanted` holds of it.
async fn delivery(owner: &Client, wanted: impl Fn(&Value) -> bool) -> Value {
    until(async || first_webhook(owner).await["deliveries"].get(0).is_some_and(&wanted)).await;
    first_webhook(owner).await["deliveries"][0].take()
}

fn failed_with(status: u16) -> impl Fn(&Value) -> bool {
    move |delivery| delivery["error"].as_str().is_some_and(|error| error.contains(&status.to_string()))
}

on_both_stores! {
    async fn a_finished_run_and_a_new_document_are_sent_whole_to_those_who_read_them(store) {
        let (server, mut receiver) = (Server::start(store).await, Receiver::start().await);
        let (admin, bo) = (server.admin().await, server.user("Bo").await);
        let mut fields = receiver.fields();
        fields["events"] = json!(["run.finished", "document.created"]);
        admin.post("/webhooks", fields).await.ok();
        server.model.summarise(|_| Some("The walruses were counted. #1".into()));
        for (person, answer) in [(&bo, "zqprivate"), (&admin, "Seven.")] {
            let run = person.make("/runs", json!({"instruction": "Count"})).await;
            server.model.next().await.finish(answer);
            person.finished(&run).await;
        }
        let sent = receiver.next().await.answer(200);
        assert_eq!([&sent["type"], &sent["data"]["status"], &sent["data"]["output"]], ["run.finished", "completed", "Seven."]);
        assert_eq!(sent["data"]["url"], format!("{}/runs/{}", server.url, text(&sent["data"]["id"])));

        let chat = admin.create().await;
        chat.told(&server.model, "How many walruses are on the beach?").await;
        chat.patch("", json!({"archived": true})).await.ok();
        let sent = receiver.next().await.answer(200);
        let content = text(&sent["data"]["content"]);
        assert!(content.contains("were counted") && content.contains(&format!("]({}/c/{}/m/1)", server.url, chat.id)), "{sent}");
    }

    async fn a_new_todo_is_delivered_signed(store) {
        let (server, mut receiver) = (Server::start(store).await, Receiver::start().await);
        let admin = server.admin().await;
        let (path, secret) = receiver.add_for(&admin).await;
        let chat = admin.create().await;
        let id = chat.todo("Renew the 证书").await;
        let request = receiver.next().await;
        assert!(request.is_signed_with(&secret) && request.header("content-type") == "application/json");
        let payload = request.answer(204);
        assert_eq!([&payload["type"], &payload["data"]["title"]], ["todo.created", "Renew the 证书"]);
        assert_eq!(payload["data"]["url"], format!("{}/todos/{id}", server.url));
        assert_eq!(payload["data"]["occurrences"][0]["url"], format!("{}/c/{}/m/1", server.url, chat.id));
        assert!(delivery(&admin, |delivery| delivery["error"].is_null()).await["next_attempt_at"].is_null());

        let replaced = text(&admin.post(&format!("{path}/secret"), json!({})).await.ok()["secret"]);
        let answer = async {
            let request = receiver.next().await;
            assert!(request.is_signed_with(&replaced) && !request.is_signed_with(&secret));
            assert_eq!(request.answer(307)["type"], "webhook.test");
        };
        let test = format!("{path}/test");
        let tested = tokio::join!(admin.post(&test, json!({})), answer).0.ok();
        assert!(failed_with(307)(&tested["deliveries"][0]) && receiver.requests.is_empty());
        assert!(tested["secret"].is_null() && !tested.to_string().contains("zqanswer"));
        assert!(!crate::stored_in(server.folder.path(), "zqpath"));
        let reader = admin.post("/tokens", json!({"label": "Reader", "read_only": true})).await.ok();
        let reader = Client::new(&server.url, &text(&reader["token"]));
        assert_eq!(first_webhook(&reader).await["url"], format!("http://{}", receiver.host));
    }

    async fn only_an_admin_names_or_allows_a_local_address(store) {
        let (server, receiver) = (Server::start(store).await, Receiver::start().await);
        let (admin, bo) = (server.admin().await, server.user("Bo").await);
        bo.post("/webhooks", receiver.fields()).await.refused(422, "private or reserved");
        bo.post("/webhooks", json!({"url": "no address", "events": ["run.finished"]})).await.refused(422, "web address");
        admin.post("/webhooks", json!({"url": receiver.fields()["url"], "events": []})).await.refused(422, "one event");
        let error_of_test = async |path: String| text(&bo.post(&format!("{path}/test"), json!({})).await.ok()["deliveries"][0]["error"]);
        let by_name = json!({"url": format!("http://{}", receiver.host.replace("127.0.0.1", "localhost")), "events": ["todo.created"]});
        let by_name = bo.make("/webhooks", by_name).await;
        assert!(error_of_test(format!("/webhooks/{by_name}")).await.contains("private or reserved"));

        admin.put("/tool-settings", json!({"allowed_addresses": [receiver.host]})).await.ok();
        let (path, _) = receiver.add_for(&bo).await;
        admin.delete(&path).await.refused(404, "exist");
        admin.put("/tool-settings", json!({"allowed_addresses": []})).await.ok();
        assert!(error_of_test(path).await.contains("private or reserved") && receiver.requests.is_empty());
    }

    async fn a_delivery_is_retried_across_restarts_until_it_is_given_up(store) {
        let ((mut server, mut clock), mut receiver) = (Clock::start(store, &[]).await, Receiver::start().await);
        let admin = server.admin().await;
        let (path, secret) = receiver.add_for(&admin).await;
        admin.create().await.todo("Renew it").await;
        let unanswered = receiver.next().await;
        server.stop(Signal::KILL).await;
        clock.advance(2 * MINUTE);
        server.run().await;
        let again = receiver.next().await;
        assert_eq!((again.header("webhook-id"), &again.body), (unanswered.header("webhook-id"), &unanswered.body));
        assert!(again.is_signed_with(&secret) && again.header("webhook-timestamp") > unanswered.header("webhook-timestamp"));
        again.answer.send((429, "7200")).unwrap();
        let next = text(&delivery(&admin, failed_with(429)).await["next_attempt_at"]);
        assert!(next.parse::<jiff::Timestamp>().unwrap() > clock.now() + HOUR);

        for attempt in 3..=10 {
            clock.advance(2 * DAY);
            receiver.next().await.answer(500 + attempt);
            let failed = delivery(&admin, failed_with(500 + attempt)).await;
            assert_eq!((&failed["attempts"], failed["next_attempt_at"].is_null()), (&json!(attempt), attempt == 10));
        }
        admin.post(&format!("{path}/retry"), json!({})).await.ok();
        receiver.next().await.answer(410);
        delivery(&admin, failed_with(410)).await;
        assert_eq!(first_webhook(&admin).await["enabled"], false);
    }

    async fn a_webhook_tells_only_of_what_its_owner_can_read_when_it_is_delivered(store) {
        let (server, mut receiver) = (Server::start(store).await, Receiver::start().await);
        let (admin, bo) = (server.admin().await, server.user("Bo").await);
        receiver.add_for(&admin).await;
        let (private, left, open) = (bo.create().await, bo.create().await, bo.create_open().await);
        open.todo("First").await;
        // The rest wait behind this one.
        let held = receiver.next().await;
        left.add(&admin).await;
        private.todo("zqsecret, private").await;
        left.todo("zqsecret, no longer shared").await;
        open.todo("zqsecret, deleted").await;
        open.todo("zqsecret, edited").await;
        left.delete(&format!("/members/{}", admin.id().await)).await.ok();
        open.delete("/messages/2").await.ok();
        open.edit(3, "Reworded").await.ok();
        assert_eq!(first_webhook(&admin).await["deliveries"], json!([]));
        held.answer(200);
        let payload = receiver.next().await.answer(200);
        assert!(payload["data"]["title"] == "Reworded" && !payload.to_string().contains("zqsecret"));

        // One of the three is open, which is not enough to know of the todo.
        for chat in [&private, &private, &open] {
            chat.say("Where are the salary bands?").await;
        }
        until(async || bo.todos("").await[0].made_by.is_none()).await;
        open.todo("Last").await;
        assert_eq!(receiver.next().await.answer(200)["data"]["title"], "Last");
        until(async || first_webhook(&admin).await["deliveries"].as_array().unwrap().len() == 3).await;
    }

    async fn two_nodes_make_one_todo_and_deliver_it_once(store) {
        const KEY: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";
        let (server, mut receiver) = (Server::start_with(store, &[("COTHREAD_SECRET_KEY", KEY)]).await, Receiver::start().await);
        let file = format!("sqlite:{}/cothread.db", server.folder.path().display());
        let url = server.setting("COTHREAD_DATABASE_URL").unwrap_or(&file);
        let _other = Server::start_with(store, &[("COTHREAD_SECRET_KEY", KEY), ("COTHREAD_DATABASE_URL", url)]).await;
        let admin = server.admin().await;
        receiver.add_for(&admin).await;
        let chat = admin.create().await;
        for ticket in [1, 2, 3, 4, 5].repeat(3) {
            chat.say(&format!("Who has ticket {ticket}?")).await;
        }
        let mut titles = std::collections::BTreeSet::new();
        while titles.len() < 5 {
            assert!(titles.insert(text(&receiver.next().await.answer(200)["data"]["title"])));
        }
        chat.todo("Last").await;
        assert_eq!(receiver.next().await.answer(200)["data"]["title"], "Last");
        assert_eq!(admin.todos("").await.len(), 6);
    }
}
