//! Deleting, restoring and purging a conversation.

use rustix::process::Signal;
use serde_json::json;

use crate::stored_in;
use crate::support::client::until;
use crate::support::server::Server;
use crate::support::sharing::each;

on_both_stores! {
    async fn restoring_brings_back_people_but_not_links_for_anyone(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let chat = ada.import_texts("Plans", ["walrus"]).await;
        let (his, open) = (chat.add(&bo).await, chat.excerpt(json!({})).await);
        let (guest, signed) = (open.guest("Vi").await, chat.link(json!({"role": "visitor"})).await);
        let visitor = signed.join(&server.user("Cy").await).await;
        let streams = [chat.listen().await, his.listen().await, visitor.listen().await, open.listen().await];
        let (restore, hits) =
            (format!("/trash/{}/restore", chat.id), async || each(&bo.search(&[("q", "walrus")]).await.ok(), "title"));
        assert_eq!(ada.post(&restore, json!({})).await.status, 404);
        assert_eq!(ada.delete(&format!("/trash/{}", chat.id)).await.status, 404);
        ada.indexed().await;

        chat.delete("").await.ok();
        for stream in streams {
            stream.rest().await;
        }
        for reader in [&chat, &his, &visitor, &guest] {
            assert_eq!(reader.get("/messages").await.status, 404);
            assert!(reader.client.titles("").await.is_empty());
        }
        assert_eq!(bo.get(&signed.path("/messages")).await.status, 404);
        assert!(hits().await.is_empty() && bo.titles("filter=trash").await.is_empty());
        assert!(ada.get("/conversations?filter=trash").await.ok()["items"][0]["purge_at"].is_string());

        ada.post(&restore, json!({})).await.ok();
        assert_eq!([his.texts().await, visitor.texts().await], [["walrus"]; 2]);
        assert_eq!(hits().await, ["Plans"]);
        assert_eq!((open.get("").await.status, guest.get("").await.status), (404, 404));
    }

    async fn the_trash_is_erased_after_thirty_days(store) {
        let mut server = Server::start(store).await;
        let ada = server.user("Ada").await;
        let mut chats = Vec::new();
        for (title, days) in [("Recent", 29), ("Stale", 31)] {
            let chat = ada.import_texts(title, ["one"]).await;
            chat.send(json!({"content": "File", "attachments": [chat.upload("a.txt", title).await]})).await.ok();
            chat.delete("").await.ok();
            let age = format!("UPDATE conversations SET trashed_at = trashed_at - {days} * CAST(86400000 AS BIGINT)");
            server.execute(&format!("{age} WHERE title = '{title}'")).await;
            chats.push(chat);
        }
        // Upkeep runs at the start.
        server.stop(Signal::TERM).await;
        server.run().await;
        let files = server.folder.path().join("files");
        until(async || !stored_in(&files, "Stale")).await;
        assert!(stored_in(&files, "Recent"));
        assert_eq!(ada.titles("filter=trash").await, ["Recent"]);
        assert_eq!(ada.post(&format!("/trash/{}/restore", chats[1].id), json!({})).await.status, 404);
    }
}
