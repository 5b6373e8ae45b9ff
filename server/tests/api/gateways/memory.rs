//! What an agent learns in a chat, and what guests may spend there.

use serde_json::json;

use super::{Scene, on_the_web, place_of};
use crate::support::client::until;
use crate::support::clock::{Clock, DAY, MINUTE};
use crate::support::services::Kind;
use crate::support::sharing::each;

on_each_service! {
    async fn after_idling_a_group_is_remembered_in_its_own_channel_alone(kind, store) + Feishu {
        let (server, mut clock) = Clock::start(store, &[]).await;
        let scene = Scene::on(server, kind).await;
        let Scene { service, bo, direct, admin, server, .. } = &scene;
        let agent = admin.make("/agents", json!({"name": "Keeper", "memory": true})).await;
        scene.change(json!({"agent_id": agent})).await;
        let (ops, other) = (service.group("Ops"), service.group("Other"));
        let place = place_of(&ops, &scene.exchange(bo, &ops, "We export early", "Noted").await.1);
        clock.advance(31 * MINUTE);
        server.model.next().await.finish("team #1: The export runs at zqdawn.\npersonal #1: Bo drinks zqtea.");
        let learnt = async || admin.get(&format!("/agents/{agent}/learnings")).await.ok();
        until(async || each(&learnt().await, "channel") == [true]).await;
        assert!(scene.exchange(bo, &place, "Still there?", "Still here").await.0.contains("We export early"));

        for elsewhere in [&other, direct] {
            assert!(!scene.exchange(bo, elsewhere, "When?", "No idea").await.0.contains("zq"));
        }
        assert!(!admin.create_with(&agent).await.told(&server.model, "When?").await.contains("zq"));
        // On Slack, a mention outside a thread starts another one.
        if kind != Kind::Slack {
            scene.ask(bo, &ops, "/new").await.finish("none");
        }
        let (told, reply) = scene.exchange(bo, &ops, "When?", "At dawn").await;
        assert!(told.contains("zqdawn") && !told.contains("zqtea") && !told.contains("We export early"), "{told}");
        let later = on_the_web(admin, &reply);
        later.add(&server.user("Di").await).await;
        assert!(!later.told(&server.model, "When?").await.contains("zqdawn"), "Di can't read its source");
    }
}

on_both_stores! {
    async fn the_budget_for_guests_says_why_it_stops_them_and_renews_each_day(store) {
        let (server, mut clock) = Clock::start(store, &[]).await;
        clock.set("2040-01-01T12:00:00Z".parse().unwrap());
        let scene = Scene::on(server, Kind::Feishu).await;
        let Scene { service, bo, direct, .. } = &scene;
        scene.answer(scene.ask(bo, direct, "One").await.costing(900, 100), direct, "Costly").await;
        scene.change(json!({"guest_budget": 1000})).await;
        service.say(bo, direct, "/new Two");
        service.wait_for_text(direct, "today's budget of 1000 tokens").await;
        clock.advance(DAY);
        scene.exchange(bo, direct, "Three", "Renewed").await;
    }

    async fn what_was_learnt_of_a_guest_is_theirs_once_they_link_and_never_reaches_a_group(store) {
        let scene = Scene::start(Kind::Feishu, store).await;
        let Scene { service, bo, direct, admin, server, .. } = &scene;
        let agent = admin.make("/agents", json!({"name": "Keeper", "memory": true})).await;
        let learnings = format!("/agents/{agent}/learnings");
        scene.change(json!({"agent_id": agent})).await;
        scene.exchange(bo, direct, "I like tea", "Noted").await;
        scene.ask(bo, direct, "/end").await.finish("personal #1: Bo drinks zqtea.");
        until(async || each(&admin.get(&learnings).await.ok(), "channel") == [true]).await;
        assert!(scene.exchange(bo, direct, "What do I drink?", "As a guest").await.0.contains("zqtea"));
        let account = scene.link(bo).await;
        assert_eq!(admin.get(&learnings).await.ok()["items"], json!([]));
        assert!(account.create_with(&agent).await.told(&server.model, "What do I drink?").await.contains("zqtea"));
        assert!(!scene.exchange(bo, &service.group("Ops"), "What do I drink?", "No idea").await.0.contains("zqtea"));
    }
}
