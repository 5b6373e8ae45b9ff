use std::io::Write;

use serde_json::{Value, json};

use crate::support::client::{Chat, Client, text};
use crate::support::server::{Server, Store};
use crate::support::transfer::{agent_lines, calls, result, says};
use crate::{stored_in, unless_stuck};

const PASSWORD: &str = "vT9qL2xw8Kd";

fn key() -> String {
    format!("{}_{}", "ghp", "R8c2Lq0XwT5nYb7Zk3VdM9sHf4JpA6eGu1iO")
}

async fn join(colleague: &Client, link: &str) -> Chat {
    let path = format!("/shares/{}/join", link.trim().rsplit('/').next().unwrap());
    colleague.chat(&text(&colleague.post(&path, json!({})).await.ok()["conversation_id"]))
}

#[tokio::test]
async fn share_hides_secrets_before_they_leave_and_gives_one_link() {
    let (server, folder) = (Server::start(Store::Sqlite).await, tempfile::tempdir().unwrap());
    let (ada, bo, path) =
        (server.user("Ada").await, server.user("Bo").await, folder.path().join("a.jsonl").display().to_string());
    let screenshot =
        json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw0KGgoAAAA="}});
    let lines = agent_lines(&[
        (
            "user",
            json!([{"type": "text", "text": format!("Falcon can't log in with {PASSWORD}. Tell ops@northwind.io")}, screenshot]),
        ),
        says(&format!("I will try {}.", key())),
        calls(
            "a",
            json!({"command": format!("cat <<E\npassword=\"{PASSWORD}\"\nE"), "env": {"api_token": "q7Hn2Lp9Xs4Tb8Vw"}}),
        ),
        result("a", &format!("GITHUB_TOKEN={}", key())),
    ]);
    std::fs::write(&path, lines.concat()).unwrap();
    let words = ["share", &path, "--mask", "falcon", "--reveal", "email"];
    let rehearsed = Client::new(&ada.base, "").run(&[&words[..], &["--dry-run"]].concat()).await.ok();
    let ended = ada.run(&words).await;
    assert!(ended.err.contains("Hiding 3 likely secrets") && ended.err.contains("--with-files"), "{ended:?}");
    for secret in [PASSWORD, &key(), "q7Hn2Lp9Xs4Tb8Vw", "Falcon"] {
        assert!(
            !stored_in(server.folder.path(), secret) && !ended.err.contains(secret) && !rehearsed.contains(secret),
            "{secret}"
        );
    }
    let (link, chat) = (ended.out.clone(), join(&bo, &ended.ok()).await);
    assert_eq!(chat.texts().await, ["█████ can't log in with █████. Tell ops@northwind.io", "I will try █████."]);
    assert_eq!(chat.message(2).await.tools[0].at as usize, "I will try █████.".len());
    let input: Value = serde_json::from_str(&text(&chat.get("/messages/2/tools/0").await.ok()["input"])).unwrap();
    assert_eq!(input["command"], "cat <<E\npassword=\"█████\"\nE");
    chat.annotate(2, json!({"content": "Why that key?"})).await;
    assert_eq!(ada.run(&words).await.ok(), link);
    assert!(bo.run(&["tail", "--no-follow", &link]).await.ok().contains("Why that key?"));

    let private = ada.import_one(lines.concat()).await;
    let other = join(&bo, &ada.run(&["share", &path, "--with-files"]).await.ok()).await;
    assert!(other.id != private.id && other.id != chat.id);
    chat.get("").await.refused(404, "no access");
    assert_eq!(
        (ada.chat(&chat.id).message(1).await.attachments.len(), other.message(1).await.attachments.len()),
        (0, 1)
    );
}

#[tokio::test]
async fn with_follow_the_team_watches_the_file_grow() {
    unless_stuck(async {
        let (server, mut file) = (Server::start(Store::Sqlite).await, tempfile::NamedTempFile::new().unwrap());
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let later = format!("Done, with DB_PASSWORD={PASSWORD}");
        let lines = agent_lines(&[
            ("user", json!(format!("Try {PASSWORD}"))),
            calls("a", json!({"command": format!("login {PASSWORD}")})),
            result("a", "ok"),
            says(&later),
            says("Bye"),
        ]);
        let mut sharing = ada.start(&["share", "--follow", file.path().to_str().unwrap()]);
        write!(file, "{}{}", lines[0], &lines[1][..40]).unwrap();
        let chat = join(&bo, &sharing.prints("\n").await).await;
        let mut watcher = chat.watch().await;
        write!(file, "{}", &lines[1][40..]).unwrap();
        watcher.until(|transcript| transcript.get(2).is_some_and(|message| message.tools.len() == 1)).await;
        chat.say("Watching").await;
        write!(file, "{}", lines[2..4].concat()).unwrap();
        watcher.until_text(2, "Done, with DB_PASSWORD=█████").await;
        assert!(!chat.export("json").await.contains(PASSWORD), "what was sent before it was known is hidden too");
        assert_eq!(chat.get("/messages/2/tools/0").await.ok()["output"], "ok");

        ada.chat(&chat.id).delete("").await.ok();
        write!(file, "{}", lines[4]).unwrap();
        sharing.end().await.failed(1, "deleted");
        assert_eq!(ada.get("/conversations").await.ok()["items"], json!([]));
    })
    .await;
}
