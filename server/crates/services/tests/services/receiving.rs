use std::sync::atomic::Ordering;

use cothread_services::{Bot, Error, Event, Sender, Status};

use crate::doubles::{BOT_NAME, Kind, SECRET, Say};
use crate::rig::{lasting, place, service};

on_every_service! {
    async fn a_test_names_the_bot_and_refuses_a_wrong_token(rig) {
        assert_eq!(rig.service.test().await, Ok(Bot { id: rig.double.bot().id, name: BOT_NAME.into() }));
        let mut settings = rig.double.settings();
        settings["token"] = format!("1:{SECRET}-wrong").into();
        let why = lasting(service(settings).unwrap().test().await);
        assert!(why.contains("refused") && !why.contains(SECRET), "{why}");
    }

    async fn a_direct_message_comes_as_it_was_typed(rig) {
        let said = rig.double.say(&rig.ada, &rig.direct, "Is a < b && 你好 😀?");
        let message = rig.message().await;
        assert_eq!((&*message.text, &message.id, &message.place), ("Is a < b && 你好 😀?", &said.0, &place(&rig.direct)));
        assert_eq!(message.sender, Sender { id: rig.ada.id.clone(), name: "Ada".into(), is_bot: false });
        assert!(message.direct && !message.mentions_bot && message.chat_name.is_none());
        rig.double.acknowledged(&said).await;
    }

    async fn a_group_has_names_mentions_bots_and_threads(rig) {
        let first = rig.double.say(&rig.double.other_bot("deploy_bot"), &rig.group, "Deployed");
        let message = rig.message().await;
        assert!(message.sender.is_bot && !message.direct && !message.mentions_bot);
        assert_eq!((message.chat_name.as_deref(), message.place), (Some("Team"), place(&rig.group)));

        let (thread, bo) = (rig.double.thread(&rig.group, &first), rig.double.person("Bo"));
        rig.double.say(&rig.ada, &thread, "Good");
        assert!(!rig.message().await.mentions_bot);
        rig.double.post(&rig.ada, &thread, Say { text: "😀 ask", mention: true, naming: Some(&bo), file: None });
        let message = rig.message().await;
        assert_eq!((&*message.text, message.mentions_bot, &message.place), ("😀 ask @Bo", true, &place(&thread)));

        rig.service.send(&message.place, &rig.text("Asked"), "key").await.unwrap();
        rig.double.wait_for_text(&thread, "Asked").await;
    }

    async fn a_command_comes_bare(rig) {
        rig.double.say(&rig.ada, &rig.direct, "/link AB_12");
        assert_eq!(rig.message().await.text, "/link AB_12");
        rig.double.mention(&rig.ada, &rig.group, "/new");
        let message = rig.message().await;
        assert_eq!((&*message.text, message.mentions_bot), ("/new", true));
    }

    async fn a_repeat_has_the_same_key_and_order_survives_reordering(rig) {
        let say = |text| rig.double.say(&rig.ada, &rig.direct, text);
        let (one, two) = rig.double.reordered(|| (say("one"), say("two")));
        let (second, first) = (rig.message().await, rig.message().await);
        assert_eq!((&*first.text, &*second.text), ("one", "two"));
        assert!(first.order < second.order && first.key != second.key);
        rig.double.acknowledged(&one).await;
        rig.double.repeat(&two);
        assert_eq!(rig.message().await, second);
        rig.double.acknowledged(&two).await;
    }

    async fn an_event_is_acknowledged_only_once_it_is_stored(rig) {
        rig.store.to_fail.store(1, Ordering::Relaxed);
        let store = rig.store.clone();
        let gate = store.gate.lock().await;
        let said = rig.double.say(&rig.ada, &rig.direct, "Keep this");
        assert_eq!(rig.message().await.text, "Keep this");
        rig.service.test().await.unwrap();
        assert!(!rig.double.is_acknowledged(&said));
        drop(gate);
        rig.double.acknowledged(&said).await;
    }

    async fn an_unknown_event_holds_nothing_up(rig) {
        let strange = rig.double.emit(serde_json::json!({"type": "of_tomorrow", "message": 7, "event": []}));
        rig.double.say(&rig.ada, &rig.direct, "Next");
        assert_eq!(rig.message().await.text, "Next");
        if rig.double.kind != Kind::FeishuWebhook {
            rig.double.acknowledged(&strange).await;
        }
    }

    async fn a_connection_comes_back_and_misses_nothing(rig) {
        if rig.double.kind != Kind::FeishuWebhook {
            rig.double.connected().await;
            rig.double.drop_connection();
            assert!(matches!(rig.status().await, Status::Failed(Error::Passing(_))));
            assert!(matches!(rig.status().await, Status::Connected(_)));
        }
        rig.listener.abort();
        rig.double.revoke(true);
        rig.listen();
        while !matches!(rig.status().await, Status::Failed(Error::Lasting(_) | Error::Denied(_))) {}
        rig.double.say(&rig.ada, &rig.direct, "Meanwhile");
        rig.double.revoke(false);
        while !matches!(rig.status().await, Status::Connected(_)) {}
        assert_eq!(rig.message().await.text, "Meanwhile");
    }

    async fn files_and_images_download_within_a_limit(rig) {
        for (name, text) in [("笔记.txt", ""), ("plan.png", ""), ("plan.png", "Look")] {
            rig.double.post(&rig.ada, &rig.direct, Say { text, file: Some((name, b"twelve bytes")), ..Say::default() });
            let message = rig.message().await;
            let [file] = &message.files[..] else { panic!("{message:?}") };
            assert!(message.text == text && (file.name == name || name.ends_with(".png")), "{message:?}");
            rig.double.grow_old();
            assert_eq!(rig.service.download(file, 12).await.unwrap(), "twelve bytes");
            let understated = cothread_services::File { size: Some(1), ..file.clone() };
            assert!(lasting(rig.service.download(&understated, 11).await).contains("larger than 11"));
        }
    }

    async fn a_press_tells_who_pressed_what(rig) {
        let mut question = rig.text("May I?");
        question.streaming = true;
        question.buttons = ["Yes", "No"].map(|label| cothread_services::Button { label: label.into(), value: label.repeat(9) }).into();
        let sent = rig.send(&question, "key").await.unwrap();
        let said = rig.double.press(&rig.ada, &rig.only().await, "No");
        let Event::Press(press) = rig.event().await else { panic!() };
        assert_eq!((&press.user, &press.chat, &press.value), (&rig.ada.id, &rig.group.id, &"No".repeat(9)));
        rig.double.repeat(&said);
        assert_eq!(rig.event().await.key(), press.key);

        rig.service.edit(&sent, &rig.text("Refused")).await.unwrap();
        assert_eq!(rig.only().await.buttons, []);
    }
}
