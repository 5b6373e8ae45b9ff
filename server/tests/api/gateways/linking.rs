//! Linked accounts, and the rights that come with them.

use serde_json::json;

use super::{Scene, holding, on_the_web, place_of};
use crate::support::client::until;
use crate::support::clock::{Clock, DAY, MINUTE};
use crate::support::server::Store;
use crate::support::service::Service;
use crate::support::services::Kind;
use crate::support::sharing::each;

on_each_service! {
    async fn linking_makes_the_direct_chat_private_with_its_history_until_unlinked(kind, store) + Feishu {
        let scene = Scene::start(kind, store).await;
        let Scene { service, bo, direct, admin, .. } = &scene;
        let (_, reply) = scene.exchange(bo, direct, "zqearlier", "Noted").await;
        let watched = on_the_web(admin, &reply);
        let (stream, excerpt) = (watched.listen().await, watched.excerpt(json!({})).await);
        let account = scene.link(bo).await;
        stream.rest().await;
        assert_eq!((watched.get("").await.status, excerpt.get("").await.status), (404, 404));
        let his = on_the_web(&account, &reply);
        let described = his.get("").await.ok();
        assert_eq!((&described["role"], &described["shared"]), (&json!("owner"), &json!(false)));
        assert_eq!(each(&account.get("/me/gateways").await.ok(), "linked_as"), ["Bo"]);

        // He needs no place on the list now, and the agent can search what he can read.
        scene.change(json!({"allowed_users": []})).await;
        account.create().await.say("The walrus key is zqprivate").await;
        account.indexed().await;
        let call = scene.ask(bo, direct, "Search").await;
        assert_eq!(call.history(), ["Bo: zqearlier", "Noted", "Bo: Search"]);
        let call = scene.server.model.step(call, "search_history", json!({"query": "walrus"})).await;
        assert!(call.result().contains("zqprivate"), "{}", call.result());
        assert!(scene.answer(call, direct, "Found").await.text.contains("Used search_history"));

        account.delete(&format!("{}/link", scene.path)).await.ok();
        his.say("zqunlinked").await;
        scene.change(json!({"allowed_users": [bo.id]})).await;
        let (told, _) = scene.exchange(bo, direct, "Who am I?", "A guest").await;
        assert!(!told.contains("zq") && holding(&service.shown(direct), "zqunlinked") == 0, "{told}");
    }

    async fn a_code_works_once_in_a_direct_chat_for_ten_minutes(kind, store) {
        let (server, mut clock) = Clock::start(store, &[]).await;
        let scene = Scene::on(server, kind).await;
        let (service, account) = (&scene.service, scene.server.user("Cy").await);
        let (cy, eve, group) = (service.person("Cy"), service.person("Eve"), service.group("Ops"));
        let send = async |person, chat, code: &str| scene.handled(service.say(person, chat, &format!("/link {code}"))).await;
        let (his, hers) = (service.direct(&cy), service.direct(&eve));
        scene.change(json!({"scope": "groups"})).await;
        let overheard = scene.code(&account).await;
        send(&cy, &group, &overheard).await;
        send(&eve, &hers, &overheard).await;
        let old = scene.code(&account).await;
        clock.advance(11 * MINUTE);
        send(&eve, &hers, &old).await;
        let good = scene.code(&account).await;
        send(&cy, &his, &good.to_lowercase()).await;
        send(&eve, &hers, &good).await;
        assert_eq!((holding(&service.shown(&group), "no longer works"), holding(&service.shown(&hers), "wrong, used")), (1, 3));
        assert_eq!(each(&account.get("/me/gateways").await.ok(), "linked_as"), ["Cy"]);

        scene.admin.patch(&format!("/users/{}", account.id().await), json!({"disabled": true})).await.ok();
        scene.change(json!({"allowed_users": ["*"], "scope": "all"})).await;
        scene.handled(service.say(&cy, &his, "Let me in")).await;
        assert_eq!(scene.ask(&eve, &hers, "And me?").await.history(), ["Eve (guest): And me?"]);
    }

    async fn a_group_is_a_stranger_and_only_the_asker_approves(kind, store) + Feishu {
        let (server, mut clock) = Clock::start(store, &[]).await;
        let (scene, notes) = (Scene::on(server, kind).await, Service::start(&["list"]).await);
        let Scene { service, bo, admin, server, .. } = &scene;
        let connection = admin.make("/connections", notes.as_mcp()).await;
        admin.patch(&format!("/connections/{connection}"), json!({"read_only": ["list"]})).await.ok();
        let (cy, group) = (service.person("Cy"), service.group("Ops"));
        let (account, _) = (scene.link(bo).await, scene.link(&cy).await);
        let open = account.create().await;
        open.say("The walrus key is zqprivate").await;
        open.patch("", json!({"workspace": true})).await.ok();
        account.indexed().await;

        let call = scene.ask(bo, &group, "Look").await;
        let call = server.model.step(call, "search_history", json!({"query": "walrus"})).await;
        assert!(!call.holds("zqprivate"), "{}", call.result());
        let list = call.tool("notes_list");
        call.use_tools(&[(&list, json!({"folder": "zqfolder"}))]);
        let card = service.wait_for_text(&group, "approve this call").await;
        assert!(card.text.contains("zqfolder") && card.text.contains("Everyone who can read"), "{card:?}");
        let (place, web) = (place_of(&group, &card), on_the_web(&account, &card));
        scene.handled(service.say(&cy, &place, "Let me")).await;
        service.press(&cy, &card, "Approve");
        service.wait_for_text(&place, "Only the person who asked").await;
        assert_eq!(notes.done(), [""; 0]);
        service.repeat(&service.press(bo, &card, "Approve"));
        scene.answer(server.model.next().await, &place, "Listed").await;
        assert_eq!((service.wait_for_text(&place, "approved by Bo").await.buttons, notes.done().len()), (vec![], 1));

        // What is too long to show has no button that approves it.
        scene.ask(bo, &place, "More").await.use_tools(&[(&list, json!({"folder": "long ".repeat(400)}))]);
        let card = service.wait_for_text(&place, "approve it on the web").await;
        assert_eq!((card.buttons.len(), &*card.buttons[0].0), (1, "Decline"));
        on_the_web(&account, &card).decide(5, 0, true).await.ok();
        scene.answer(server.model.next().await, &place, "Listed again").await;
        assert_eq!(notes.done().len(), 2);

        // Someone who has stopped speaking there may have left the group.
        assert_eq!(web.get("").await.ok()["role"], "collaborator");
        clock.advance(31 * DAY);
        assert_eq!(web.get("").await.status, 404);
    }

    async fn mentions_are_sent_to_those_who_ask_for_them(kind, store) + Feishu {
        let scene = Scene::start(kind, store).await;
        let (account, chat) = (scene.link(&scene.bo).await, scene.admin.create().await);
        chat.patch("", json!({"title": "Plans *for* @all"})).await.ok();
        chat.add(&account).await;
        chat.say("@Bo before").await;
        account.patch(&format!("{}/link", scene.path), json!({"mentions": true})).await.ok();
        chat.say("@Bo zqmessage").await;
        chat.annotate(1, json!({"content": "@Bo zqannotation"})).await;
        until(async || scene.gateway().await["waiting"] == 0).await;
        let shown = scene.service.wait(&scene.direct, |shown| holding(shown, "Admin mentioned you in Plans *for*") == 2).await;
        assert_eq!((shown.len(), holding(&shown, "zq")), (3, 0));
        assert!(shown[1].links[0].ends_with(&format!("/c/{}/m/2", chat.id)) && shown[2].links[0].contains("annotation="));
    }
}

#[tokio::test]
async fn a_code_typed_in_another_direct_chat_hands_over_the_history_and_unpublishes_it() {
    let scene = Scene::start(Kind::Slack, Store::Sqlite).await;
    let Scene { service, bo, direct, admin, .. } = &scene;
    let watched = on_the_web(admin, &scene.exchange(bo, direct, "zqearlier", "Noted").await.1);
    let document = format!("/documents/{}", watched.id);
    watched.post("/document", json!({})).await.ok();
    admin.patch(&document, json!({"published": true})).await.ok();
    let (account, elsewhere) = (scene.server.user("Bo").await, service.direct(&service.person("Cy")));
    scene.handled(service.say(bo, &elsewhere, &format!("/link {}", scene.code(&account).await))).await;
    assert_eq!((watched.get("").await.status, admin.get(&document).await.status), (404, 404));
    assert_eq!(account.get(&document).await.ok()["published"], false);

    scene.handled(service.mention(bo, direct, "/help")).await;
    account.patch(&format!("{}/link", scene.path), json!({"mentions": true})).await.ok();
    let chat = admin.create().await;
    chat.add(&account).await;
    chat.say("@Bo hello").await;
    service.wait_for_text(direct, "mentioned you").await;
}

#[tokio::test]
async fn a_code_in_a_blocked_or_ignored_group_is_spent_in_silence() {
    let scene = Scene::start(Kind::Telegram, Store::Sqlite).await;
    let (service, account) = (&scene.service, scene.server.user("Cy").await);
    let (eve, blocked, ignored) = (service.person("Eve"), service.group("Ops"), service.group("Sales"));
    let hers = service.direct(&eve);
    scene.change(json!({"blocked_channels": [blocked.id], "allowed_channels": ["-1"]})).await;
    for group in [&blocked, &ignored] {
        let link = format!("/link {}", scene.code(&account).await);
        scene.handled(service.say(&scene.bo, group, &link)).await;
        scene.handled(service.say(&eve, &hers, &link)).await;
        assert_eq!(service.shown(group).len(), 0);
    }
    scene.handled(service.say(&eve, &hers, "/start WRONG")).await;
    assert_eq!((service.shown(&hers).len(), holding(&service.shown(&hers), "wrong, used")), (2, 2));
}

#[tokio::test]
async fn blocking_a_linked_person_takes_them_out_of_the_groups_conversations() {
    let scene = Scene::start(Kind::Telegram, Store::Sqlite).await;
    let (account, group) = (scene.link(&scene.bo).await, scene.service.group("Ops"));
    let web = on_the_web(&account, &scene.exchange(&scene.bo, &group, "Hello", "Welcome").await.1);
    web.get("").await.ok();
    scene.change(json!({"blocked_users": [scene.bo.id]})).await;
    assert_eq!(web.get("").await.status, 404);
}
