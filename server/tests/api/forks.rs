//! Forks, whose copies follow their originals.

use cothread_app::wire::Status;
use serde_json::json;

use crate::stored_in;
use crate::support::server::Server;
use crate::support::sharing::each;

on_both_stores! {
    async fn a_fork_is_private_links_back_and_goes_on_by_itself(store) {
        let server = Server::start(store).await;
        let (ada, bo, cy) = (server.user("Ada").await, server.user("Bo").await, server.user("Cy").await);
        let chat = ada.import_texts("Plans", ["walrus", "two", "three"]).await;
        chat.annotate(1, json!({"content": "Why?"})).await;
        let fork = chat.add(&bo).await.fork(2).await;
        assert_eq!(
            fork.get("").await.ok()["forked_from"],
            json!({"conversation_id": chat.id, "title": "Plans", "position": 2})
        );
        assert_eq!(ada.chat(&fork.id).get("").await.status, 404);
        assert!(fork.add(&cy).await.get("").await.ok()["forked_from"].is_null());
        assert_eq!(fork.get("/annotations").await.ok()["items"], json!([]));
        fork.ask("other").await;
        assert_eq!(server.model.next().await.history(), ["Author: walrus", "two", "Bo: other"]);
        cy.indexed().await;
        assert_eq!(each(&cy.search(&[("q", "walrus")]).await.ok(), "conversation_id"), [fork.id.as_str()]);
        fork.delete("/messages/1").await.ok();
        assert_eq!(chat.texts().await, ["walrus", "two", "three"]);
    }

    async fn a_fork_from_a_replaced_reply_chooses_it_and_takes_no_turn_along(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        chat.ask("Which?").await;
        server.model.next().await.finish("first");
        chat.settled().await;
        chat.act("/messages/2/retry").await.ok();
        let mut call = server.model.next().await;
        call.say("sec");
        chat.watch().await.until_text(3, "sec").await;
        chat.act("/messages/3/fork").await.refused(409, "still being written");
        let queued = chat.fork(chat.ask("Next").await).await.page("").await.items;
        let statuses: Vec<_> = queued.iter().map(|message| message.status).collect();
        assert_eq!(statuses, [Status::Sent, Status::Sent, Status::Stopped, Status::Sent]);
        assert!(queued.iter().any(|message| message.is_reply() && !message.replaced && !message.content.is_empty()));
        assert!(chat.message(2).await.replaced && !chat.fork(2).await.message(2).await.replaced);
    }

    async fn edits_and_deletions_reach_copies_but_new_words_need_access(store) {
        let server = Server::start(store).await;
        let (chat, bo) = (server.user("Ada").await.create().await, server.user("Bo").await);
        for content in ["one", "two", "three"] {
            chat.say(content).await;
        }
        let fork = chat.add(&bo).await.fork(3).await;
        let distant = fork.add(&server.user("Cy").await).await.fork(2).await;
        distant.say("own").await;
        let mut watcher = distant.watch().await;
        chat.edit(1, "first").await.ok();
        chat.delete("/messages/3").await.ok();
        watcher.until_text(1, "first").await;
        assert_eq!([fork.texts().await, distant.texts().await], [["first", "two", ""], ["first", "two", "own"]]);
        assert_eq!(fork.get("").await.ok()["title"], "first");

        chat.delete(&format!("/members/{}", bo.id().await)).await.ok();
        chat.edit(1, "private").await.ok();
        assert_eq!([fork.texts().await, distant.texts().await], [["", "two", ""], ["", "two", "own"]]);
        assert_eq!(fork.get("").await.ok()["title"], "");
    }

    async fn a_purge_empties_copies_and_their_files_while_the_trash_does_not(store) {
        let server = Server::start(store).await;
        let (chat, files) = (server.user("Ada").await.create().await, server.folder.path().join("files"));
        let file = chat.upload("a.txt", "walrus").await;
        chat.send(json!({"content": "one", "attachments": [file]})).await.ok();
        let fork = chat.add(&server.user("Bo").await).await.fork(1).await;
        fork.say("own").await;
        chat.fork(1).await.purge().await;
        chat.delete("").await.ok();
        assert_eq!(fork.download(&file).await.text().await.unwrap(), "walrus");
        chat.client.delete(&format!("/trash/{}", chat.id)).await.ok();
        assert_eq!(fork.texts().await, ["", "own"]);
        assert!(fork.download(&file).await.status() == 404 && !stored_in(&files, "walrus"));
    }

    async fn forking_while_messages_are_deleted_leaves_no_copy(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.import_texts("Plans", (1..=12).map(|line| line.to_string())).await;
        let mut forks = vec![chat.add(&server.user("Bo").await).await];
        for position in 1..=12 {
            let (path, newest) = (format!("/messages/{position}"), forks.last().unwrap());
            let (deeper, beside, deleted) = tokio::join!(newest.fork(12), chat.fork(12), chat.delete(&path));
            deleted.ok();
            forks.extend([beside, deeper]);
        }
        for fork in forks {
            assert_eq!(fork.texts().await, [""; 12]);
        }
    }
}
