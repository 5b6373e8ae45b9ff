//! Files that messages carry.

use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use crate::stored_in;
use crate::support::client::{Answer, text, until};
use crate::support::server::Server;

on_both_stores! {
    async fn a_file_is_its_uploaders_until_it_is_sent_and_goes_with_its_message(store) {
        let server = Server::start(store).await;
        let ada = server.user("Ada").await.create().await;
        let bo = ada.add(&server.user("Bo").await).await;
        let bytes: Vec<u8> = b"walrus".iter().copied().chain(0..=255).cycle().take(20 << 20).collect();
        let file = ada.upload("../../报告 \"1\".bin", bytes.clone()).await;
        assert_eq!(
            (ada.download(&file).await.status().as_u16(), bo.download(&file).await.status().as_u16()),
            (200, 404)
        );
        let sent = ada.send(json!({"content": "Read", "ask": true, "attachments": [file, file]})).await.ok();
        assert_eq!(sent["attachments"], json!([{"id": file, "name": "报告 \"1\".bin", "size": 20 << 20}]));
        let told = server.model.next().await.history().concat();
        assert!(told.contains("报告") && !told.contains("walrus"));
        let download = bo.download(&file).await;
        let name = download.headers()["content-disposition"].to_str().unwrap();
        assert!(name.ends_with("filename*=UTF-8''%E6%8A%A5%E5%91%8A%20%221%22.bin"), "{name}");
        assert!(download.bytes().await.unwrap() == bytes);
        ada.send(json!({"content": "Again", "attachments": [file]})).await.refused(422, "attachment");
        ada.delete("/messages/1").await.ok();
        assert_eq!(ada.download(&file).await.status(), 404);
        assert!(!stored_in(&server.folder.path().join("files"), "walrus"));
    }

    async fn nobody_attaches_another_persons_file(store) {
        let server = Server::start(store).await;
        let (ada, bo) = (server.user("Ada").await.create().await, server.user("Bo").await);
        let (sent, unsent) = (ada.upload("private.txt", "private").await, ada.upload("private.txt", "private").await);
        ada.send(json!({"content": "Mine", "attachments": [sent]})).await.ok();
        let (own, shared) = (bo.create().await, ada.add(&bo).await);
        for (chat, file) in [(&own, &sent), (&own, &unsent), (&shared, &unsent)] {
            let attach =
                async |file: &str| chat.send(json!({"content": "Read", "ask": true, "attachments": [file]})).await;
            assert_eq!(attach(file).await, attach("ff").await);
            attach(file).await.refused(422, "attachment");
            assert_eq!(chat.download(file).await.status(), 404);
        }
        own.ask("Anything?").await;
        assert_eq!(server.model.next().await.history(), ["Bo: Anything?"]);
    }

    async fn a_file_that_holds_a_script_comes_only_as_a_download(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let script = r#"<svg xmlns="http://www.w3.org/2000/svg"><script>document.title = 'ran'</script></svg>"#;
        for (name, declared) in
            [("a.svg", "image/png"), ("a.html", "image/png"), ("a.svg", "image/svg+xml"), ("a.html", "text/html")]
        {
            let upload = chat.client.request(Method::POST, &chat.path(&format!("/attachments?name={name}")));
            let file = text(&Answer::to(upload.header("content-type", declared).body(script)).await.ok()["id"]);
            chat.send(json!({"content": "Open", "attachments": [file]})).await.ok();
            let link = chat.excerpt(json!({"files": [file]})).await;
            let by_link = link.holder.open(&format!("/api/v1{}/{file}", link.path("/attachments"))).await;
            for response in [chat.download(&file).await, by_link] {
                let header = |name: &str| response.headers()[name].to_str().unwrap();
                assert_eq!(
                    (header("content-type"), header("x-content-type-options")),
                    ("application/octet-stream", "nosniff")
                );
                assert!(header("content-disposition").starts_with("attachment;"));
                assert!(header("content-security-policy").contains("sandbox"));
            }
        }
    }

    async fn guests_share_one_allowance_even_when_they_upload_at_once(store) {
        let server = Server::start(store).await;
        let chat = server.user("Ada").await.create().await;
        let guest = chat.link(json!({"role": "collaborator", "anonymous": true})).await.guest("Gus").await;
        guest.upload("large.txt", "x").await;
        server.execute("UPDATE attachments SET size = 500 * 1024 * 1024 - 5").await;
        let upload =
            || Answer::to(guest.client.request(Method::POST, &chat.path("/attachments?name=a.txt")).body("1234"));
        let mut statuses: Vec<_> =
            futures::future::join_all((0..4).map(|_| upload())).await.iter().map(|answer| answer.status).collect();
        statuses.sort_unstable();
        assert_eq!(statuses, [201, 413, 413, 413]);
        chat.upload("hers.txt", "1234").await;
    }

    async fn a_file_that_is_never_sent_is_erased(store) {
        let mut server = Server::start(store).await;
        let (chat, files) = (server.user("Ada").await.create().await, server.folder.path().join("files"));
        let (sent, forgotten) = (chat.upload("a.txt", "sent").await, chat.upload("b.txt", "forgotten").await);
        chat.send(json!({"content": "Read", "attachments": [sent]})).await.ok();
        server.execute("UPDATE attachments SET expires_at = expires_at - 8 * 86400000").await;
        chat.send(json!({"content": "Late", "attachments": [forgotten]})).await.refused(422, "attachment");
        // Upkeep runs at the start.
        server.stop(Signal::TERM).await;
        server.run().await;
        until(async || !stored_in(&files, "forgotten")).await;
        assert_eq!(chat.download(&sent).await.text().await.unwrap(), "sent");
    }
}
