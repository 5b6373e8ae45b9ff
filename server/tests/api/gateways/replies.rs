//! How a reply looks on a service.

use serde_json::json;

use super::{Scene, holding};
use crate::support::client::until;
use crate::support::server::Store;
use crate::support::services::Kind;

on_each_service! {
    async fn a_reply_streams_into_one_message_that_links_to_the_web(kind, store) {
        let scene = Scene::start(kind, store).await;
        let Scene { service, bo, direct, .. } = &scene;
        let mut call = scene.ask(bo, direct, "Tell me").await;
        call.say("The **first** half");
        assert_eq!(service.wait_for_text(direct, "The first half").await.bold, ["first"]);
        // Far more pieces than any service takes edits.
        (0..200).for_each(|_| call.say(" and"));
        call.finish(" <!channel> @everyone <at id=all></at> <b>x</b> a_b_c & the end");
        let shown = service.wait(direct, |shown| holding(shown, "the end") == 1 && !shown[0].streaming).await;
        assert!(shown[0].text.contains("<b>x</b> a_b_c & the end") && shown[0].bold == ["first"], "{shown:?}");
        let id = &scene.admin.get("/conversations").await.ok()["items"][0]["id"];
        assert_eq!(shown[0].links, [format!("{}/c/{}/m/2", scene.server.url, id.as_str().unwrap())]);
        assert_eq!((shown.len(), service.limited()), (1, 0));

        scene.ask(bo, direct, "More").await.refuse(401, json!({"message": "The key is wrong"}));
        service.wait_for_text(direct, "The key is wrong").await;
    }

    async fn a_long_reply_with_code_arrives_whole_and_in_order(kind, store) {
        let scene = Scene::start(kind, store).await;
        let Scene { service, bo, direct, .. } = &scene;
        // Feishu's messages hold more, so it gets more.
        let lines = if kind == Kind::Feishu { 1200 } else { 300 };
        let code: Vec<String> = (0..lines).map(|line| format!("if a < b && c > {line:04} {{ 😀 }}")).collect();
        let reply = format!("Before it.\n\n```rust\n{}\n```\n\nAfter it.", code.join("\n"));
        assert!(reply.chars().count() > 7500);
        scene.ask(bo, direct, "Write").await.finish(&format!("{}{reply}", "Some words. ".repeat(130)));
        let shown = service.wait(direct, |shown| holding(shown, "After it.") == 1).await;
        let arrived: Vec<&str> = shown.iter().flat_map(|part| &part.code_blocks).flat_map(|block| block.lines()).collect();
        assert_eq!(arrived, code);
        assert!(shown.len() > 1 && shown[0].text.starts_with("Some words.") && holding(&shown, "Before it.") == 1);
    }
}

#[tokio::test]
async fn a_reply_that_keeps_growing_holds_up_no_other_thread() {
    let scene = Scene::start(Kind::Slack, Store::Sqlite).await;
    let group = scene.service.group("Ops");
    let mut endless = scene.ask(&scene.bo, &group, "Count").await;
    endless.say("Counting");
    scene.service.wait_for_text(&group, "Counting").await;
    let endless = parking_lot::Mutex::new(endless);
    let counting = until(async || {
        endless.lock().say(" on");
        false
    });
    tokio::select! {
        () = counting => unreachable!(),
        (_, reply) = scene.exchange(&scene.bo, &group, "Meanwhile", "Answered") => {
            assert_ne!(reply.thread, scene.service.shown(&group)[0].thread);
        }
    }
}
