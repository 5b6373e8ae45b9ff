//! What only some services do.

use cothread_services::{Error, Event, Outgoing, Status, Webhook};
use serde_json::json;

use crate::doubles::{BOT_NAME, Kind};
use crate::rig::{Rig, lasting, serve, service};

#[tokio::test]
async fn a_socket_that_goes_silent_is_given_up() {
    for kind in [Kind::Slack, Kind::Feishu] {
        let mut rig = Rig::start(kind).await;
        rig.double.go_silent();
        tokio::time::pause();
        let status = rig.statuses.recv().await.unwrap();
        tokio::time::resume();
        assert!(matches!(&status, Status::Failed(Error::Passing(why)) if why.contains("silent")), "{status:?}");
        rig.listener.abort();
    }
}

#[tokio::test]
async fn a_missing_permission_costs_only_what_needs_it() {
    for (kind, sending) in [(Kind::Slack, "chat."), (Kind::Feishu, "messages")] {
        let mut rig = Rig::start(kind).await;
        for path in ["users", "conversations", "chats", "cardkit"] {
            rig.double.withhold(path);
        }
        rig.double.say(&rig.ada, &rig.group, "Hello");
        let message = rig.message().await;
        assert_eq!((&message.sender.name, message.chat_name), (&rig.ada.id, None));
        let draft = |text| Outgoing { streaming: true, ..rig.text(text) };
        let sent = rig.send(&draft("One"), "key").await.unwrap();
        rig.service.edit(&sent, &draft("One two")).await.unwrap();
        assert_eq!(rig.only().await.text, "One two");
        rig.double.withhold(sending);
        assert!(lasting(rig.service.delete(&sent).await).contains("some:scope"));
    }
}

#[tokio::test]
async fn slacks_two_deliveries_of_a_mention_are_one_message() {
    let mut rig = Rig::start(Kind::Slack).await;
    rig.double.mention(&rig.ada, &rig.group, "Hello");
    assert_eq!(rig.message().await, rig.message().await);
}

#[tokio::test]
async fn slacks_markup_becomes_markdown() {
    let mut rig = Rig::start(Kind::Slack).await;
    let text = format!(
        "*Bold* 2*3*4 ~old~ `*a*` <https://example.org/~a~|site> <http://a.org|a.org> <!here> <#{}|> <@U9> &amp;lt;```x *y*```",
        rig.group.id
    );
    let event = json!({"type": "message", "channel": rig.group.id, "user": rig.ada.id, "ts": "1.000001", "text": text});
    rig.double.emit(json!({"type": "events_api", "payload": {"event": event}}));
    assert_eq!(
        rig.message().await.text,
        "**Bold** 2*3*4 ~~old~~ `*a*` [site](https://example.org/~a~) a.org @here #Team @U9 &lt;\n```\nx *y*\n```"
    );
}

#[tokio::test]
async fn slack_renews_its_socket_without_a_failure() {
    let mut rig = Rig::start(Kind::Slack).await;
    rig.double.emit(json!({"type": "disconnect", "reason": "refresh_requested"}));
    assert!(matches!(rig.status().await, Status::Connected(_)));
}

#[tokio::test]
async fn slacks_token_is_not_sent_to_where_a_file_links() {
    let rig = Rig::start(Kind::Slack).await;
    let info =
        json!({"ok": true, "file": {"mode": "external", "url_private": format!("{}/elsewhere", rig.double.url)}});
    let mut settings = rig.double.settings();
    settings["api_url"] = serve(axum::Router::new().fallback(axum::Json(info))).await.into();
    let file = cothread_services::File { source: "F1".into(), name: "Sheet".into(), size: None };
    assert_eq!(lasting(service(settings).unwrap().download(&file, 100).await), "The file is not stored in Slack.");
}

#[tokio::test]
async fn telegrams_entities_answers_and_commands_are_understood() {
    let mut rig = Rig::start(Kind::Telegram).await;
    let entity =
        |kind, offset, length| json!({"type": kind, "offset": offset, "length": length, "url": "https://a.org"});
    let marked = [entity("bold", 3, 8), entity("text_link", 3, 4), entity("pre", 11, 3), entity("code", 90, 1)];
    let bot = json!({"id": rig.double.bot().id});
    let cases = [
        (
            json!({"text": "😀 site up a=1", "entities": marked}),
            "😀 **[site](https://a.org) up** \n```\na=1\n```",
            false,
        ),
        (json!({"text": "Why?", "reply_to_message": {"from": bot}}), "Why?", true),
        (json!({"text": "/new@other_bot"}), "/new@other_bot", false),
        (json!({"text": "/weather"}), "/weather", false),
        (json!({"text": "/end"}), "/end", true),
        (json!({"text": format!("@{BOT_NAME}2"), "entities": [entity("mention", 0, 14)]}), "@cothread_bot2", false),
    ];
    for (mut message, text, mentions_bot) in cases {
        (message["message_id"], message["chat"], message["from"]) = (json!(1), json!({"id": -5}), json!({"id": 6}));
        rig.double.emit(json!({"message": message}));
        let message = rig.message().await;
        assert_eq!((&*message.text, message.mentions_bot), (text, mentions_bot));
    }
}

#[tokio::test]
async fn telegrams_group_is_followed_when_it_moves() {
    let mut rig = Rig::start(Kind::Telegram).await;
    let moved = rig.double.upgrade(&rig.ada, &rig.group);
    let event = rig.event().await;
    assert!(matches!(&event, Event::Moved { from, to, .. } if *from == rig.group.id && *to == moved.id));
    assert_eq!(rig.event().await, event);
    assert_eq!(rig.send(&rig.text("Still here"), "key").await.unwrap().chat, moved.id);
}

#[tokio::test]
async fn telegram_resumes_from_a_cursor_unless_it_is_stale() {
    let mut rig = Rig::start(Kind::Telegram).await;
    let bot = rig.double.bot().id;
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    for (cursor, first) in
        [(format!("{bot}:800002:{now}"), "two"), (format!("{bot}:900000:1"), "one"), (format!("7:900000:{now}"), "one")]
    {
        rig.listener.abort();
        rig.double.drop_connection();
        rig.double.disconnected().await;
        let [_, last] = ["one", "two"].map(|text| rig.double.say(&rig.ada, &rig.direct, text));
        *rig.store.cursor.lock() = Some(cursor);
        rig.listen();
        assert_eq!(rig.message().await.text, first);
        if first == "one" {
            rig.message().await;
        }
        rig.double.acknowledged(&last).await;
    }
    assert!(rig.store.cursor.lock().as_ref().unwrap().starts_with(&format!("{bot}:800007:")));
}

#[tokio::test]
async fn telegram_tells_of_another_reader_or_a_webhook() {
    let mut rig = Rig::start(Kind::Telegram).await;
    let api = format!("{}/bot{}", rig.double.url, rig.double.settings()["token"].as_str().unwrap());
    rig.double.connected().await;
    reqwest::get(format!("{api}/getUpdates")).await.unwrap();
    assert!(matches!(rig.status().await, Status::Failed(Error::Passing(why)) if why.starts_with("Another program")));
    reqwest::get(format!("{api}/setWebhook?url=https://example.org")).await.unwrap();
    assert!(lasting(rig.service.test().await).contains("webhook"));
}

#[tokio::test]
async fn feishu_shows_a_message_once_when_an_answer_is_lost() {
    for streaming in [false, true] {
        let rig = Rig::start(Kind::Feishu).await;
        rig.double.lose_answers(1);
        let first = Outgoing { streaming, ..rig.text("Once") };
        assert!(matches!(rig.send(&first, "key").await, Err(Error::Passing(_))));
        let sent = rig.send(&rig.text("Once"), "key").await.unwrap();
        assert!(!rig.only().await.streaming);
        rig.service.edit(&sent, &rig.text("Once more")).await.unwrap();
        assert_eq!(rig.only().await.text, "Once more");
    }
}

#[tokio::test]
async fn feishu_keeps_a_repeat_that_says_more() {
    let rig = Rig::start(Kind::Feishu).await;
    rig.double.lose_answers(1);
    rig.send(&rig.text("Half"), "key").await.unwrap_err();
    rig.send(&rig.text("Half and whole"), "key").await.unwrap();
    rig.double.wait_for_text(&rig.group, "whole").await;
}

#[tokio::test]
async fn feishu_streams_past_twenty_edits_and_the_end_of_its_token() {
    let rig = Rig::start(Kind::Feishu).await;
    let draft = |n: usize| Outgoing { streaming: true, ..rig.text(&n.to_string()) };
    let sent = rig.send(&draft(0), "key").await.unwrap();
    for n in 1..=25 {
        if n == 5 {
            rig.double.grow_old();
        }
        while let Err(error) = rig.service.edit(&sent, &draft(n)).await {
            let Error::RateLimited(wait) = error else { panic!("{error}") };
            tokio::time::sleep(wait).await;
        }
    }
    let shown = rig.only().await;
    assert_eq!((&*shown.text, shown.edits, shown.streaming), ("25", 25, true));
}

#[tokio::test]
async fn feishus_webhook_takes_only_what_is_signed_and_encrypted_for_it() {
    let rig = Rig::start(Kind::FeishuWebhook).await;
    let settings = rig.double.settings();
    let event = |token: &serde_json::Value, app: &serde_json::Value| json!({"header": {"token": token, "app_id": app}});
    let good = event(&settings["verification_token"], &settings["app_id"]);
    let ask = async |event: &serde_json::Value, spoil: fn(&mut Webhook)| {
        let ([timestamp, nonce, signature, _], body) = rig.double.signed(event);
        let (timestamp, nonce, signature) = (Some(&*timestamp.1), Some(&*nonce.1), Some(&*signature.1));
        let mut request = Webhook { timestamp, nonce, signature, body: body.as_bytes() };
        spoil(&mut request);
        rig.service.webhook(request, &*rig.store).await
    };
    assert_eq!(ask(&good, |_| {}).await, Ok(json!({})));
    let spoilers: [fn(&mut Webhook); 6] = [
        |request| request.signature = None,
        |request| request.nonce = Some("other"),
        |request| request.body = br#"{"type": "url_verification", "challenge": "x", "token": "zqsecret-verify"}"#,
        |request| request.body = br#"{"encrypt": "AAAAAAAAAAAAAAAAAAAAAA=="}"#,
        |request| request.body = br#"{"encrypt": "AAAAAAAAAAAAAAAAAAAAAAAAAAAA"}"#,
        |request| request.body = b"",
    ];
    for spoil in spoilers {
        lasting(ask(&good, spoil).await);
    }
    lasting(ask(&event(&json!("other"), &settings["app_id"]), |_| {}).await);
    lasting(ask(&event(&settings["verification_token"], &json!("cli_other")), |_| {}).await);
}
