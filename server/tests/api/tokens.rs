use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::client::{Client, Events, text};
use crate::support::server::Server;
use crate::support::sharing::each;

async fn token(maker: &Client, mut terms: Value) -> (Client, Value) {
    terms["label"] = "Script".into();
    let made = maker.post("/tokens", terms).await.ok();
    (Client::new(&maker.base, &text(&made["token"])), made)
}

on_both_stores! {
    async fn an_expiring_token_cant_outlive_its_time_by_any_means(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let tomorrow = (jiff::Timestamp::now() + Duration::from_secs(86_400)).round(jiff::Unit::Second).unwrap().to_string();
        let (brief, made) = token(&ada, json!({"expires_at": tomorrow})).await;
        assert_eq!((&made["expires_at"], &made["expired"]), (&json!(tomorrow), &json!(false)));
        assert_eq!(token(&brief, json!({})).await.1["expires_at"], tomorrow);
        assert_eq!(brief.open("/settings").await.status(), 200);
        assert_eq!(each(&ada.get("/tokens").await.ok(), "expires_at"), [Value::Null, json!(tomorrow), json!(tomorrow)]);
        ada.post("/tokens", json!({"label": "Old", "expires_at": "2020-01-01T00:00:00Z"})).await.refused(422, "past");

        let chat = ada.create().await;
        let events = Events::open(brief.request(Method::GET, &chat.path("/events"))).await.ready().await;
        server.execute("UPDATE credentials SET expires_at = 1 WHERE label = 'Script'").await;
        brief.get("/me").await.refused(401, "token");
        chat.patch("", json!({"workspace": false})).await.ok();
        chat.say("after the end").await;
        assert!(!json!(events.rest().await).to_string().contains("after the end"));
        assert_eq!(each(&ada.get("/tokens").await.ok(), "expired"), [false, true, true]);
    }
}
