use std::time::Duration;

use cothread_services::{Button, Error, Link, Outgoing, Place, Upload};

use crate::doubles::{Kind, SECRET};
use crate::rig::{lasting, place, serve, service};

on_every_service! {
    async fn a_reply_streams_stops_for_buttons_and_ends(rig) {
        let draft = |text| Outgoing { streaming: true, note: Some("Searching\n<b>*all*".into()), ..rig.text(text) };
        let sent = rig.send(&draft("One"), "key").await.unwrap();
        rig.service.edit(&sent, &draft("One two")).await.unwrap();
        let shown = rig.only().await;
        assert!(shown.text.starts_with("One two\n") && shown.text.ends_with("\nSearching <b>*all*"), "{shown:?}");

        let buttons = vec![Button { label: "Allow".into(), value: "1".into() }];
        rig.service.edit(&sent, &Outgoing { buttons, ..draft("One two") }).await.unwrap();
        assert_eq!(rig.only().await.buttons.len(), 1);
        rig.service.edit(&sent, &draft("One two three")).await.unwrap();
        assert_eq!(rig.only().await.buttons, []);

        // Another process ends it, with no more than what was stored.
        let (other, sent) = (service(rig.double.settings()).unwrap(), serde_json::to_string(&sent).unwrap());
        let link = Some(Link { label: "Open".into(), url: "https://example.org/c/1?a&b#m2".into() });
        for _ in 0..2 {
            let last = Outgoing { link: link.clone(), ..rig.text("Done") };
            other.edit(&serde_json::from_str(&sent).unwrap(), &last).await.unwrap();
        }
        let shown = rig.only().await;
        assert_eq!(shown.text.split_whitespace().collect::<Vec<_>>(), ["Done", "Open"]);
        assert_eq!((shown.links, shown.streaming, shown.edits), (Vec::from_iter(link.map(|link| link.url)), false, 4));
    }

    async fn deleting_twice_succeeds_and_an_old_message_may_stay(rig) {
        let sent = rig.send(&rig.text("Oops"), "one").await.unwrap();
        for _ in 0..2 {
            rig.service.delete(&sent).await.unwrap();
        }
        assert_eq!(rig.double.shown(&rig.group), []);
        lasting(rig.service.edit(&sent, &rig.text("Late")).await);

        let sent = rig.send(&rig.text("Old"), "two").await.unwrap();
        rig.double.grow_old();
        let deleted = rig.service.delete(&sent).await;
        if rig.double.kind == Kind::Slack { deleted.unwrap() } else { _ = lasting(deleted) }
    }

    async fn files_and_images_go_out_and_can_be_deleted(rig) {
        for (name, bytes, is_image) in [("报告 \"1\"\r\n.txt", &b"words"[..], false), ("a.png", b"\x89PNG\r\n", true)] {
            let file = Upload { name: name.into(), bytes: bytes.into() };
            let sent = rig.service.upload(&place(&rig.group), &file, name).await.unwrap();
            let shown = rig.only().await;
            let (name, got) = shown.file.unwrap();
            assert_eq!((&*got, shown.is_image), (bytes, is_image));
            assert!(is_image || name == "报告 _1___.txt", "{name}");
            rig.service.delete(&sent).await.unwrap();
        }
        for size in [0, 50_000_001].into_iter().filter(|size| *size == 0 || rig.double.kind != Kind::Slack) {
            let file = Upload { name: "odd".into(), bytes: vec![0; size].into() };
            assert!(lasting(rig.service.upload(&place(&rig.group), &file, "odd").await).starts_with("The file is"));
        }
    }

    async fn errors_say_what_to_do(rig) {
        let message = rig.text("Hello");
        let nowhere = Place { chat: "-404".into(), thread: None };
        lasting(rig.service.send(&nowhere, &message, "key").await);
        let buttons = vec![Button { label: "Long".into(), value: "x".repeat(65) }];
        lasting(rig.send(&Outgoing { buttons, ..message.clone() }, "key").await);
        rig.double.fail(1);
        assert!(matches!(rig.send(&message, "key").await, Err(Error::Passing(_))));
        rig.double.rate_limit(1, 700);
        assert_eq!(rig.send(&message, "key").await, Err(Error::RateLimited(Duration::from_secs(700))));
        assert!(matches!(rig.send(&message, "key").await, Err(Error::RateLimited(_))));
        assert_eq!((rig.double.shown(&rig.group), rig.double.early()), (vec![], 1));
    }

    async fn no_error_holds_a_secret(rig) {
        let echo = async |uri: axum::http::Uri, headers: axum::http::HeaderMap, body: String| {
            let all = format!("{uri} {headers:?} {body}");
            axum::Json(serde_json::json!({"ok": false, "code": 9, "error": all, "description": all, "msg": all}))
        };
        let echoing = serve(axum::Router::new().fallback(echo)).await;
        // TLS to a port that speaks none fails before any request.
        for url in [echoing.replace("http", "https"), echoing] {
            let mut settings = rig.double.settings();
            settings["api_url"] = url.into();
            let error = service(settings).unwrap().test().await.unwrap_err();
            assert!(!format!("{error} {error:?}").contains(SECRET), "{error}");
        }
    }

    async fn bad_settings_name_their_field(rig) {
        let given = rig.double.settings();
        let fields = [("token", " "), ("token", "1:a/../b"), ("api_url", "example.org"), ("app_token", ""), ("app_id", "a b"), ("encrypt_key", "")];
        for (field, value) in fields.into_iter().filter(|(field, _)| given[field].is_string()) {
            let mut settings = given.clone();
            settings[field] = value.into();
            assert!(lasting(service(settings)).starts_with(field));
        }
    }
}
