//! What a visitor reads. `leaks` searches random excerpts for what they must not.

use std::collections::BTreeSet;

use cothread_app::wire::Event;
use serde_json::{Value, json};

use crate::support::client::text;
use crate::support::server::Server;
use crate::support::sharing::each;

const MAIL: &str = "ada@northwind.io";

fn is_message(position: i64) -> impl Fn(&Event) -> bool {
    move |event| matches!(event, Event::Message(message) if message.position == position)
}

on_both_stores! {
    async fn an_excerpt_holds_only_the_chosen_messages_and_the_allowed_fields(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.say("first").await;
        let (ticked, other) = (chat.upload("Falcon.txt", "The falcon flies").await, chat.upload("b.txt", "b").await);
        let draft = json!({
            "content": "Is FALCON up?", "ask": true, "reply_to": 1, "quote": {"position": 1},
            "attachments": [ticked, other],
        });
        chat.send(draft).await.ok();
        let mut call = server.model.next().await;
        call.think("hmm");
        call.finish("Fal**con** is up");
        chat.settled().await;
        chat.mark(3, Some("verified")).await.ok();
        chat.say("fourth").await;
        chat.say("fifth").await;
        let link = chat.excerpt(json!({"positions": [3, 2], "masks": ["falcon"], "files": [ticked]})).await;

        let page = link.get("/messages?annotations=true").await.ok();
        assert!(!page.to_string().to_lowercase().replace('*', "").contains("falcon"));
        assert_eq!(each(&page, "author"), [json!({"id": null, "name": "Ada"}), json!({"id": null, "name": "AI"})]);
        assert_eq!(each(&page, "reply_to"), [Value::Null, json!(2)]);
        assert_eq!((&page["first_position"], &page["last_position"]), (&json!(2), &json!(3)));
        let fields = page["items"].as_array().unwrap().iter().flat_map(|message| message.as_object().unwrap().keys());
        let allowed = "ask attachments attempt author author_type content created_at deleted id last_error position \
            replaced reply_to status";
        assert_eq!(fields.map(String::as_str).collect::<BTreeSet<_>>(), allowed.split(' ').collect());

        let files = page["items"][0]["attachments"].as_array().unwrap();
        assert_eq!((files.len(), &files[0]["size"]), (1, &json!(1024)));
        let download =
            async |file: &str| link.holder.open(&format!("/api/v1{}/{file}", link.path("/attachments"))).await;
        let file = download(&ticked).await;
        assert!(!format!("{:?}", file.headers()).contains("Falcon"));
        let content = file.text().await.unwrap();
        assert!(content.ends_with(" flies") && !content.contains("falcon"), "{content}");
        assert_eq!(download(&other).await.status(), 404);
        chat.delete("/messages/2").await.ok();
        assert_eq!(download(&ticked).await.status(), 404);
    }

    async fn a_bad_choice_is_named(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Plans", ["one", "two"]).await;
        let unsent = chat.upload("a.txt", "a").await;
        for (field, value, cause) in
            [("positions", json!([3]), "3"), ("positions", json!([]), "empty"), ("files", json!([unsent]), "files")]
        {
            chat.post("/shares", json!({"role": "visitor", field: value})).await.refused(422, cause);
        }
        assert_eq!(chat.preview(json!({"masks": ["ONE", "tow"]})).await["unused_masks"], json!(["tow"]));
    }

    async fn likely_secrets_are_proposed_and_hidden_unless_revealed(store) {
        let server = Server::start(store).await;
        let question = format!("Ask {MAIL} about postgres://app:tr0ub4dor@db.internal/main");
        let chat = server.user("Ada").await.import_texts("Plans", [question.as_str(), "Change tr0ub4dor"]).await;
        let proposed = chat.preview(json!({})).await["secrets"].as_array().unwrap().clone();
        assert!(proposed.contains(&json!({"kind": "email", "text": MAIL})), "{proposed:?}");
        assert!(proposed.contains(&json!({"kind": "password", "text": "tr0ub4dor"})), "{proposed:?}");
        for (choice, shows_mail) in
            [(json!({}), false), (json!({"reveal": [MAIL]}), true), (json!({"positions": [2]}), false)]
        {
            let shown = chat.excerpt(choice).await.texts().await.concat();
            assert!(
                shown.contains("Change") && !shown.contains("tr0ub4dor") && shown.contains(MAIL) == shows_mail,
                "{shown}"
            );
        }
    }

    async fn only_a_live_excerpt_takes_later_messages_and_only_once_they_are_finished(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.say("The word is tr0ub4dor").await;
        let (frozen, live) = (chat.excerpt(json!({})).await, chat.excerpt(json!({"live": true})).await);
        let mut events = live.listen().await;
        chat.ask("Who?").await;
        let mut call = server.model.next().await;
        call.say(&MAIL[..8]);
        chat.watch().await.until_text(3, &MAIL[..8]).await;
        assert_eq!(live.texts().await, ["The word is tr0ub4dor", "Who?"]);
        call.finish(&format!("{} knows", &MAIL[8..]));
        let seen = format!("{:?}", events.through(is_message(3)).await);
        assert!(seen.contains("knows") && !seen.contains(&MAIL[..8]), "{seen}");

        // Long enough to be scanned before its transaction. Its secret is hidden in earlier messages too.
        chat.say(&format!("{} postgres://app:tr0ub4dor@db.internal/main", "and ".repeat(2000))).await;
        assert!(!format!("{:?}", events.through(is_message(4)).await.last()).contains("tr0ub4dor"));
        let reload = format!("{:?}", events.through(|event| matches!(event, Event::Conversation(_))).await);
        assert!(reload.contains("The word is") && !reload.contains("tr0ub4dor"), "{reload}");
        assert!(!live.texts().await.concat().contains("tr0ub4dor"));
        assert_eq!(frozen.texts().await, ["The word is tr0ub4dor"]);
    }

    async fn what_is_edited_or_deleted_since_is_withheld(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        for content in ["one", "two", "three", "four"] {
            chat.say(content).await;
        }
        let cursor = chat.preview(json!({})).await["cursor"].clone();
        chat.edit(4, "unseen").await.ok();
        chat.say("unseen too").await;
        let link = chat.excerpt(json!({"previewed_at": cursor})).await;
        assert_eq!(link.texts().await, ["one", "two", "three", ""]);
        let mut events = link.listen().await;
        chat.edit(1, "unseen").await.ok();
        chat.delete("/messages/2").await.ok();
        assert!(!format!("{:?}", events.through(is_message(2)).await).contains("unseen"));
        assert_eq!(each(&link.get("/messages").await.ok(), "deleted"), [true, true, false, true]);
        assert_eq!(link.get("").await.ok()["title"], "three");
    }

    async fn a_reply_chosen_since_the_preview_is_left_out(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Plans", ["one", "unseen", "three", "four"]).await;
        chat.act("/messages/2/retry").await.ok();
        server.model.next().await.finish("previewed");
        chat.settled().await;
        let cursor = chat.preview(json!({})).await["cursor"].clone();
        chat.act("/messages/2/choose").await.ok();
        chat.mark(4, Some("verified")).await.ok();
        assert_eq!(chat.excerpt(json!({"previewed_at": cursor})).await.texts().await, ["one", "three", "four"]);
    }

    async fn an_outsider_reaches_no_earlier_wording_and_no_replaced_reply(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.ask("Is the old-wording safe?").await;
        server.model.next().await.finish("old-reply");
        chat.settled().await;
        chat.send(json!({"content": "See", "quote": {"position": 1, "text": "old-wording"}})).await.ok();
        chat.send(json!({"content": "And", "quote": {"position": 2}})).await.ok();
        chat.edit(1, "Is it safe?").await.ok();
        chat.act("/messages/2/retry").await.ok();
        server.model.next().await.finish("Yes");
        chat.settled().await;
        let link = chat.excerpt(json!({"positions": [1, 2, 3, 4, 5], "live": true})).await;
        let visitor = link.guest("Vi").await;
        assert_eq!(visitor.texts().await, ["Is it safe?", "See", "And", "Yes"]);
        let replay = format!("{:?}", visitor.events("after=0&once=true").await.rest().await);
        let page = link.holder.open(&format!("/s/{}", link.token)).await.text().await.unwrap();
        assert!([replay, page].iter().all(|bytes| bytes.contains("Is it safe?") && !bytes.contains("old-")));
        assert_eq!(visitor.get("/messages/2").await.status, 404);
        visitor.get("/messages/5/context").await.refused(403, "visitor");
    }

    async fn the_title_and_the_link_preview_come_from_the_excerpt(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.say("Private start").await;
        chat.say("Falcon is late").await;
        let share = async |title: Option<&str>| {
            chat.excerpt(json!({"positions": [2], "masks": ["falcon"], "title": title})).await
        };
        let link = share(None).await;
        let title = text(&link.get("").await.ok()["title"]);
        assert!(title.ends_with(" is late") && !title.contains("Falcon"), "{title}");
        let page = link.holder.open(&format!("/s/{}", link.token)).await.text().await.unwrap();
        for name in ["og:title", "og:description"] {
            assert!(page.split('<').any(|tag| tag.contains(name) && tag.contains(" is late")), "{name}");
        }
        assert!(!page.contains("Private") && !page.contains("Falcon"));

        chat.patch("", json!({"title": "Named"})).await.ok();
        assert_eq!(link.get("").await.ok()["title"], title);
        assert_eq!(share(None).await.get("").await.ok()["title"], "Named");
        assert!(!text(&share(Some(&format!("For {MAIL}"))).await.get("").await.ok()["title"]).contains(MAIL));
    }

    async fn a_quote_of_part_of_a_secret_is_left_out(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Plans", ["Project Bluefalcon is late"]).await;
        for passage in ["is late", "Bluefal"] {
            chat.send(json!({"content": "Why?", "quote": {"position": 1, "text": passage}})).await.ok();
        }
        let page = chat.excerpt(json!({"masks": ["bluefalcon"]})).await.get("/messages").await.ok();
        assert_eq!(each(&page, "quote"), [Value::Null, json!({"position": 1, "text": "is late"}), Value::Null]);
    }
}
