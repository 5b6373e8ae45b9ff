//! Setting a gateway up.

use serde_json::json;

use super::{Scene, on_the_web};
use crate::support::client::{text, until};
use crate::support::server::{Server, Store};
use crate::support::services::{BOT_NAME, Double, Kind, SECRET};

on_each_service! {
    async fn a_gateway_is_tested_paused_and_removed_and_never_shows_its_secrets(kind, store) + Telegram {
        let scene = Scene::start(kind, store).await;
        let Scene { service, bo, direct, admin, path, .. } = &scene;
        until(async || scene.gateway().await["status"] == "connected").await;
        assert_eq!(admin.post(&format!("{path}/test"), json!({})).await.ok()["bot"], BOT_NAME);
        admin.post("/gateways", service.settings()).await.refused(409, "uses this bot already");
        let web = on_the_web(admin, &scene.exchange(bo, direct, "Hello", "Welcome").await.1);

        scene.change(json!({"paused": true})).await;
        service.disconnected().await;
        service.revoke(true);
        let refusal = admin.post(&format!("{path}/test"), json!({})).await;
        let shown = format!("{refusal:?} {} {}", scene.gateway().await, admin.open("/settings/gateways").await.text().await.unwrap());
        assert!(refusal.status == 422 && !shown.contains(SECRET) && !crate::stored_in(scene.server.folder.path(), SECRET));
        service.revoke(false);
        web.say("While paused").await;
        scene.change(json!({"paused": false})).await;
        service.wait_for_text(direct, "While paused").await;

        admin.delete(path).await.ok();
        service.disconnected().await;
        assert_eq!((web.get("").await.ok().get("channel"), web.texts().await.len()), (None, 3));
    }
}

#[tokio::test]
async fn bad_settings_are_refused_with_their_cause() {
    let (server, service) = (Server::start(Store::Sqlite).await, Double::start(Kind::Slack).await);
    let admin = server.admin().await;
    let with = |name: &str, value| {
        let mut fields = service.settings();
        fields[name] = value;
        fields
    };
    for (name, value, cause) in [
        ("token", json!(" "), "`token` is missing"),
        ("app_token", json!(null), "app_token"),
        ("api_url", json!("ftp://127.0.0.1"), "http://"),
        ("agent_id", json!("ff"), "names no agent"),
        ("allowed_users", json!([""]), "id is empty"),
        ("kind", json!("irc"), "kind"),
    ] {
        admin.post("/gateways", with(name, value)).await.refused(422, cause);
    }
    assert_eq!(admin.post("/gateways?test=true", with("token", json!("xoxb-wrong"))).await.status, 422);
    assert_eq!(admin.get("/gateways").await.ok()["items"], json!([]));

    let mut made = admin.post("/gateways", with("token", json!("xoxb-wrong"))).await.ok();
    let (path, gateway) =
        (format!("/gateways/{}", text(&made["id"])), async || admin.get("/gateways").await.ok()["items"][0].clone());
    until(async || gateway().await["status"] == "failing").await;
    assert!(text(&gateway().await["last_error"]).contains("invalid_auth"));
    made["fields"]["api_url"] = format!("{}/elsewhere", service.url).into();
    admin.put(&path, made["fields"].clone()).await.refused(422, "enter the secrets again");
    admin.put(&path, service.settings()).await.ok();
    until(async || gateway().await["status"] == "connected").await;
}

#[tokio::test]
async fn another_address_unlinks_every_account() {
    let scene = Scene::start(Kind::Feishu, Store::Sqlite).await;
    let account = scene.link(&scene.bo).await;
    let linked_as = async || account.get("/me/gateways").await.ok()["items"][0]["linked_as"].clone();
    scene.admin.put(&scene.path, scene.service.settings()).await.ok();
    assert_eq!(linked_as().await, "Bo");
    scene.admin.put(&scene.path, Double::start(Kind::Feishu).await.settings()).await.ok();
    assert_eq!(linked_as().await, json!(null));
}

#[tokio::test]
async fn a_gateways_agent_cannot_be_deleted() {
    let scene = Scene::start(Kind::Telegram, Store::Sqlite).await;
    let agent = scene.admin.make("/agents", json!({"name": "Narrow", "tools": []})).await;
    let path = format!("/agents/{agent}");
    scene.change(json!({"agent_id": agent})).await;
    scene.admin.delete(&path).await.refused(409, "A gateway uses this agent");
    scene.change(json!({"agent_id": null})).await;
    scene.admin.delete(&path).await.ok();
}

#[tokio::test]
async fn a_gateway_keeps_its_bot() {
    for (kind, field, another) in [(Kind::Telegram, "token", "8:other"), (Kind::Feishu, "app_id", "cli_other")] {
        let scene = Scene::start(kind, Store::Sqlite).await;
        until(async || scene.gateway().await["status"] == "connected").await;
        let mut fields = scene.service.settings();
        fields[field] = another.into();
        scene.admin.put(&scene.path, fields).await.refused(422, "bot can't change");
        scene.change(json!({"token": "7000000000:renewed"})).await;
    }
}
