//! A chat is a conversation, on both sides.

use serde_json::json;

use super::{Scene, holding, on_the_web, place_of};
use crate::support::client::text;
use crate::support::server::Store;
use crate::support::services::{Kind, Say};
use crate::support::sharing::{each, typed};

const PICTURE: &[u8] = b"\x89PNG\r\n\x1a\n and what would be its pixels";

on_each_service! {
    async fn a_direct_chat_lasts_and_is_answered_in_order_until_new_or_end(kind, store) + Telegram {
        let scene = Scene::start(kind, store).await;
        let Scene { service, bo, direct, admin, server, .. } = &scene;
        service.reordered(|| ["one", "two"].map(|text| service.say(bo, direct, text)));
        let first = server.model.next().await;
        assert_eq!(first.history(), ["Bo (guest): one"]);
        assert!(!first.holds("group chat") && first.offered().is_empty(), "{}", first.request);
        first.finish("First");
        let second = server.model.next().await;
        assert_eq!(second.history(), ["Bo (guest): one", "First", "Bo (guest): two"]);

        // What was asked before `/new` is still answered.
        service.say(bo, direct, "/new");
        service.wait_for_text(direct, "starts a new conversation").await;
        let web = on_the_web(admin, &scene.answer(second, direct, "Second").await);
        assert!(service.shown(direct)[0].text.contains("Admin can read this chat"), "{:?}", service.shown(direct));
        assert_eq!(web.get("/memory").await.ok()["folding"], json!({"after": 80, "keep": 50, "unit": "messages"}));
        assert_eq!(web.get("").await.ok()["channel"]["connected"], false);
        web.say("zqafterwards").await;

        let mut third = scene.ask(bo, direct, "three").await;
        assert_eq!(third.history(), ["Bo (guest): three"]);
        third.say("Half");
        service.wait_for_text(direct, "Half").await;
        service.say(bo, direct, "/end");
        third.abandoned().await;
        let shown = service.wait(direct, |shown| holding(shown, "Stopped") + holding(shown, "has ended") == 2).await;
        assert_eq!((shown.len(), holding(&shown, "zqafterwards")), (5, 0), "{shown:#?}");
        assert_eq!(scene.ask(bo, direct, "/new four").await.history(), ["Bo (guest): four"]);
    }

    async fn a_group_is_heard_with_names_and_can_be_watched_and_searched(kind, store) + Slack {
        let scene = Scene::start(kind, store).await;
        let Scene { service, bo, admin, server, .. } = &scene;
        let (cy, group) = (service.person("Cy"), service.group("Ops"));
        scene.handled(service.say(&cy, &group, "The walrus job failed")).await;
        assert_eq!(admin.titles("").await.len(), 0, "talk alone makes no conversation");
        let call = scene.ask(bo, &group, "Why?").await;
        assert_eq!(call.history(), ["Cy (guest): The walrus job failed", "Bo (guest): Why?"]);
        assert!(text(&call.messages()[0]["content"]).contains("in a group chat"));
        let reply = scene.answer(call, &group, "A full disk").await;
        assert_eq!(reply.thread.is_some(), kind == Kind::Slack);

        let (place, web) = (place_of(&group, &reply), on_the_web(admin, &reply));
        let mut watcher = web.watch().await;
        service.post(&cy, &place, Say { text: "Thanks", naming: Some(bo), ..Say::default() });
        watcher.until_text(4, "Thanks @Bo").await;
        assert_eq!(scene.ask(bo, &place, "And now?").await.history()[2..], ["A full disk", "Cy (guest): Thanks @Bo", "Bo (guest): And now?"]);
        assert_eq!(web.get("").await.ok()["channel"]["name"], "Ops");
        let outsider = server.user("Di").await;
        admin.indexed().await;
        assert_eq!(each(&admin.search(&[("q", "walrus")]).await.ok(), "conversation_id"), [json!(web.id)]);
        assert_eq!(outsider.search(&[("q", "walrus")]).await.ok()["items"], json!([]));
        assert_eq!(outsider.chat(&web.id).get("").await.status, 404);
        let visitor = web.excerpt(json!({"positions": [2]})).await.join(&outsider).await;
        assert_eq!(visitor.get("").await.ok().get("channel"), None);
    }

    async fn what_is_written_on_the_web_goes_out_with_its_name_and_is_taken_back(kind, store) + Feishu {
        let scene = Scene::start(kind, store).await;
        let Scene { service, bo, direct, admin, server, .. } = &scene;
        let mut call = scene.ask(bo, direct, "Hello").await;
        call.think("zqreasoning");
        let web = on_the_web(admin, &scene.answer(call, direct, "Welcome").await);
        web.annotate(2, json!({"content": "zqannotation"})).await;
        for name in ["notes", "draft"] {
            web.post(&format!("/texts/{name}/updates"), json!({"update": typed("zqshared").0})).await.ok();
        }
        let hers = web.add(&server.user("*Di* <!here>").await).await;
        let position = hers.say("zqoriginal").await;
        assert_eq!(service.wait_for_text(direct, "zqoriginal").await.bold, ["*Di* <!here>"]);
        hers.edit(position, "Reworded").await.ok();
        service.wait_for_text(direct, "Reworded").await;
        assert_eq!((service.shown(direct).len(), holding(&service.shown(direct), "zq")), (2, 0));

        web.delete("/messages/2").await.ok();
        assert_eq!(holding(&service.wait(direct, |shown| shown.len() == 1).await, "Reworded"), 1);
        web.purge().await;
        service.wait(direct, |shown| shown.is_empty()).await;
        assert_eq!(scene.ask(bo, direct, "Again").await.history(), ["Bo (guest): Again"]);
    }

    async fn files_and_images_go_both_ways(kind, store) + Feishu {
        let scene = Scene::start(kind, store).await;
        let Scene { service, bo, direct, admin, server, .. } = &scene;
        service.post(bo, direct, Say { file: Some(("notes.txt", b"The zqcontents")), ..Say::default() });
        let call = server.model.next().await;
        assert!(call.holds("zqcontents"), "{}", call.request);
        let web = on_the_web(admin, &scene.answer(call, direct, "Read").await);
        service.post(bo, direct, Say { text: "Look", file: Some(("chart.png", PICTURE)), ..Say::default() });
        server.model.next().await.finish("Seen");
        let picture = web.message(3).await.attachments.remove(0);
        assert!(picture.image_type().is_some(), "{picture:?}");
        assert_eq!(web.download(&picture.id).await.bytes().await.unwrap(), PICTURE);

        let files = [web.upload("plan.txt", "The plan").await, web.upload("plot.png", PICTURE).await];
        web.send(json!({"content": "For you", "attachments": files})).await.ok();
        let shown = service.wait(direct, |shown| shown.len() == 5).await;
        assert_eq!(shown[3].file, Some(("plan.txt".into(), b"The plan".into())));
        assert_eq!((shown[4].is_image, &shown[4].file.as_ref().unwrap().1[..]), (true, PICTURE));
    }
}

#[tokio::test]
async fn a_slack_thread_is_a_conversation_that_starts_from_its_first_message() {
    let scene = Scene::start(Kind::Slack, Store::Sqlite).await;
    let (service, bo, group) = (&scene.service, &scene.bo, scene.service.group("Ops"));
    let [disk, network] =
        ["Disk is full", "Network is down"].map(|text| service.thread(&group, &service.say(bo, &group, text)));
    for (thread, first) in [(&disk, "Bo (guest): Disk is full"), (&network, "Bo (guest): Network is down")] {
        let call = scene.ask(bo, thread, "Why?").await;
        assert_eq!(call.history(), [first, "Bo (guest): Why?"]);
        scene.answer(call, thread, "Because").await;
    }
}

on_both_stores! {
    async fn a_locked_conversation_says_so_and_takes_nothing(store) {
        let scene = Scene::start(Kind::Feishu, store).await;
        let Scene { service, bo, direct, admin, .. } = &scene;
        let web = on_the_web(admin, &scene.exchange(bo, direct, "Hello", "Welcome").await.1);
        web.patch("", json!({"locked": true})).await.ok();
        service.say(bo, direct, "Anyone?");
        service.wait_for_text(direct, "locked on the web").await;
        assert_eq!(web.texts().await, ["Hello", "Welcome"]);
    }

    async fn a_telegram_group_keeps_its_conversation_when_it_gets_another_id(store) {
        let scene = Scene::start(Kind::Telegram, store).await;
        let group = scene.service.group("Ops");
        scene.change(json!({"allowed_channels": [group.id]})).await;
        scene.exchange(&scene.bo, &group, "Before", "zqearlier").await;
        let larger = scene.service.upgrade(&scene.bo, &group);
        assert!(scene.exchange(&scene.bo, &larger, "After", "Still here").await.0.contains("zqearlier"));
    }
}
