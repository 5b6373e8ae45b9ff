//! Repeats, failures, restarts and several nodes.

use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;

use super::{Scene, holding, on_the_web};
use crate::support::client::{Answer, HTTP, text, until};
use crate::support::clock::{Clock, MINUTE};
use crate::support::server::{Server, Store};
use crate::support::services::Kind;

/// The model is slow, and the service repeats its event: at once, and again after minutes and a restart.
async fn answers_a_repeated_event_once(kind: Kind, store: Store) {
    let (server, mut clock) = Clock::start(store, &[]).await;
    let mut scene = Scene::on(server, kind).await;
    let (service, bo, direct) = (scene.service.clone(), scene.bo.clone(), scene.direct.clone());
    if kind == Kind::FeishuWebhook {
        service.deliver_to(&format!("{}/api/v1{}/events", scene.server.url, scene.path)).await;
    }
    let said = service.say(&bo, &direct, "Once");
    let call = scene.server.model.next().await;
    service.acknowledged(&said).await;
    clock.advance(Duration::from_secs(3));
    service.repeat(&said);
    service.acknowledged(&said).await;
    let reply = scene.answer(call, &direct, "Answered").await;
    scene.server.stop(Signal::TERM).await;
    clock.advance(6 * MINUTE);
    scene.server.run().await;
    service.repeat(&said);
    scene.handled(said).await;
    assert_eq!(on_the_web(&scene.admin, &reply).texts().await, ["Once", "Answered"]);
    assert_eq!(service.shown(&direct).len(), 1);
}

on_each_service! {
    async fn a_repeated_event_is_acknowledged_at_once_and_answered_once(kind, store) + Feishu {
        answers_a_repeated_event_once(kind, store).await;
    }

    async fn a_crash_in_mid_reply_leaves_one_message_and_loses_no_question(kind, store) + Slack {
        let mut scene = Scene::start(kind, store).await;
        let (service, bo, direct) = (scene.service.clone(), scene.bo.clone(), scene.direct.clone());
        let mut doomed = scene.ask(&bo, &direct, "One").await;
        doomed.say("First try");
        service.wait_for_text(&direct, "First try").await;
        // An edit shows that the first call has been recorded.
        doomed.say(", and more");
        service.wait_for_text(&direct, "and more").await;
        service.acknowledged(&service.say(&bo, &direct, "Two")).await;
        scene.server.stop(Signal::KILL).await;
        service.say(&bo, &direct, "Three");
        scene.server.run().await;
        for (question, answer) in [("One", "Second try"), ("Two", "Next"), ("Three", "Last")] {
            let call = scene.server.model.next().await;
            assert_eq!(call.history().pop().unwrap(), format!("Bo (guest): {question}"));
            call.finish(answer);
        }
        let shown = service.wait(&direct, |shown| holding(shown, "Last") == 1).await;
        assert_eq!(shown.iter().map(|it| it.text.lines().next().unwrap()).collect::<Vec<_>>(), ["Second try", "Next", "Last"]);
    }

    async fn deliveries_keep_their_order_through_limits_failures_and_lost_connections(kind, store) + Feishu {
        let scene = Scene::start(kind, store).await;
        let Scene { service, bo, direct, admin, .. } = &scene;
        let web = on_the_web(admin, &scene.exchange(bo, direct, "Hello", "Welcome").await.1);
        until(async || scene.gateway().await["waiting"] == 0).await;
        service.rate_limit(1, 2);
        service.fail(1);
        web.say("Earlier").await;
        web.say("Later").await;
        let shown = service.wait(direct, |shown| holding(shown, "Later") == 1).await;
        assert!(shown.len() == 3 && shown[1].text.contains("Earlier"), "{shown:?}");
        assert_eq!((service.limited(), service.early()), (1, 0));
        assert!(text(&scene.gateway().await["last_error"]).contains("will be tried again"));

        service.revoke(true);
        until(async || scene.gateway().await["status"] == "failing").await;
        service.revoke(false);
        scene.exchange(bo, direct, "Back?", "Back again").await;
        assert_eq!(scene.gateway().await["status"], "connected");
    }
}

#[tokio::test]
async fn feishus_webhook_answers_a_repeated_event_once() {
    answers_a_repeated_event_once(Kind::FeishuWebhook, Store::Sqlite).await;
}

#[tokio::test]
async fn feishus_webhook_refuses_an_event_without_its_signature() {
    let scene = Scene::start(Kind::FeishuWebhook, Store::Sqlite).await;
    let event = json!({"schema": "2.0", "header": {"event_type": "im.message.receive_v1"}, "event": {}});
    let address = format!("{}/api/v1{}/events", scene.server.url, scene.path);
    for body in [event.to_string(), scene.service.signed(&event).1] {
        assert_eq!(Answer::to(HTTP.post(&address).body(body)).await.status, 401);
    }
}

#[tokio::test]
async fn feishu_gets_no_second_copy_when_its_answer_is_lost() {
    let scene = Scene::start(Kind::Feishu, Store::Sqlite).await;
    scene.service.lose_answers(1);
    scene.handled(scene.service.say(&scene.bo, &scene.direct, "/help")).await;
    assert_eq!(holding(&scene.service.shown(&scene.direct), "/unlink"), 1);
    assert!(text(&scene.gateway().await["last_error"]).contains("will be tried again"));
}

#[tokio::test]
async fn a_copy_that_is_too_old_to_delete_shows_as_an_error_and_holds_nothing_up() {
    let scene = Scene::start(Kind::Telegram, Store::Sqlite).await;
    let web = on_the_web(&scene.admin, &scene.exchange(&scene.bo, &scene.direct, "Hello", "Welcome").await.1);
    scene.service.grow_old();
    web.delete("/messages/2").await.ok();
    web.say("Later").await;
    scene.service.wait_for_text(&scene.direct, "Later").await;
    assert!(text(&scene.gateway().await["last_error"]).contains("could not be sent, changed or deleted"));
}

#[tokio::test]
async fn of_two_nodes_one_holds_a_gateway_and_the_other_takes_over() {
    let key = "5e".repeat(32);
    let server = Server::start_with(Store::Postgres, &[("COTHREAD_SECRET_KEY", &key)]).await;
    let mut scene = Scene::on(server, Kind::Slack).await;
    let (service, bo, direct) = (scene.service.clone(), scene.bo.clone(), scene.direct.clone());
    service.connected().await;
    let shared = ["COTHREAD_DATABASE_URL", "COTHREAD_SECRET_KEY", "COTHREAD_MODEL_URL"];
    let shared = shared.map(|name| (name, scene.server.setting(name).unwrap()));
    let second = Server::start_with(Store::Sqlite, &shared).await;
    let mut web = on_the_web(&scene.admin, &scene.exchange(&bo, &direct, "Hello", "Welcome").await.1);
    web.client.base.clone_from(&second.url);
    web.say("From the second node").await;
    service.wait_for_text(&direct, "From the second node").await;
    scene.handled(service.say(&bo, &direct, "/help")).await;
    assert_eq!(service.connections(), 1);

    scene.server.stop(Signal::KILL).await;
    web.say("While nobody holds it").await;
    scene.exchange(&bo, &direct, "Anyone?", "Taken over").await;
    assert_eq!((service.shown(&direct).len(), service.connections()), (5, 1));
}

on_each_service! {
    async fn messages_wait_while_the_token_is_refused(kind, store) {
        let scene = Scene::start(kind, store).await;
        let Scene { service, bo, direct, admin, .. } = &scene;
        let web = on_the_web(admin, &scene.exchange(bo, direct, "Hello", "Welcome").await.1);
        service.revoke(true);
        web.say("While refused").await;
        until(async || scene.gateway().await["last_error"].to_string().contains("are waiting")).await;
        service.revoke(false);
        service.wait_for_text(direct, "While refused").await;
    }
}

#[tokio::test]
async fn an_album_is_one_question_with_all_its_photos() {
    let scene = Scene::start(Kind::Telegram, Store::Sqlite).await;
    let Scene { service, bo, direct, admin, .. } = &scene;
    service.album(bo, direct, "Which is best?", &[b"one", b"two", b"six"]);
    let reply = scene.answer(scene.server.model.next().await, direct, "The second").await;
    let page = on_the_web(admin, &reply).get("/messages").await.ok();
    let messages = page["items"].as_array().unwrap();
    assert_eq!((messages.len(), messages[0]["attachments"].as_array().unwrap().len()), (2, 3));
    assert_eq!(messages[0]["content"], "Which is best?");
}

#[tokio::test]
async fn a_mention_starts_a_thread_even_after_a_slash_command() {
    let scene = Scene::start(Kind::Slack, Store::Sqlite).await;
    let (service, bo, group) = (&scene.service, &scene.bo, scene.service.group("Ops"));
    service.say(bo, &group, "/cothread what now");
    service.wait_for_text(&group, "/link").await;
    service.say(bo, &group, "/new First");
    assert_eq!(scene.answer(scene.server.model.next().await, &group, "In the channel").await.thread, None);
    assert!(scene.exchange(bo, &group, "Second", "In a thread").await.1.thread.is_some());
}
