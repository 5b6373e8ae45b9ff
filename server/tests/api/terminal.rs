//! The client commands, against a real server. The store makes no difference to them.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::client::{Client, text};
use crate::support::server::{Server, Store};
use crate::unless_stuck;

const ESCAPES: &str = "a\x1b]0;title\x07\x1b[2J\u{9b}31m\rb\u{202e}c";

fn assert_harmless(printed: &str) {
    assert!(
        !printed.contains(|letter: char| letter.is_control() && letter != '\n' || letter == '\u{202e}'),
        "{printed:?}"
    );
}

#[tokio::test]
async fn ask_reads_a_pipe_streams_the_answer_and_continues_by_link() {
    unless_stuck(async {
        let server = Server::start(Store::Sqlite).await;
        let ada = server.user("Ada").await;
        let mut asking = ada.start(&["ask", "Review", "this"]).pipe_in("- old\n+ ```new\n").await;
        let mut call = server.model.next().await;
        assert_eq!(call.history(), ["Ada: Review this\n\n````\n- old\n+ ```new\n````"]);
        call.say("看起来");
        asking.prints("看起来").await;
        call.finish(" fine");
        let ended = asking.end().await;
        assert_eq!((ended.code, &*ended.out), (0, "看起来 fine\n"));

        let asking = ada.start(&["ask", "--json", "-c", ended.err.trim()]).pipe_in("More?").await;
        let call = server.model.next().await;
        assert_eq!(call.history().len(), 3);
        call.finish(ESCAPES);
        let printed = asking.end().await.ok();
        assert_harmless(&printed);
        assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["reply"]["content"], ESCAPES);
    })
    .await;
}

#[tokio::test]
async fn ask_says_when_the_answer_starts_again_and_fails_with_the_model() {
    unless_stuck(async {
        let server = Server::start(Store::Sqlite).await;
        let ada = server.user("Ada").await;
        let mut asking = ada.start(&["ask"]).pipe_in("Count").await;
        let mut call = server.model.next().await;
        call.say("One, tw");
        asking.prints("One, tw").await;
        drop(call);
        server.model.next().await.finish("1, 2");
        assert_eq!(asking.end().await.ok(), "One, tw\n\n[The answer starts again.]\n\n1, 2\n");

        let asking = ada.start(&["ask"]).pipe_in("Again").await;
        server.model.next().await.refuse(401, json!({"message": "No key"}));
        asking.end().await.failed(1, "No key");
    })
    .await;
}

#[tokio::test]
async fn exit_codes_tell_the_kind_of_failure() {
    let mut server = Server::start(Store::Sqlite).await;
    let (ada, private) = (server.user("Ada").await, server.user("Bo").await.create().await);
    let reader = Client::new(
        &ada.base,
        &text(&ada.post("/tokens", json!({"label": "R", "read_only": true})).await.ok()["token"]),
    );
    ada.run(&["ask"]).await.failed(2, "question");
    ada.run(&["tail", "nonsense"]).await.failed(2, "link");
    Client::new(&ada.base, "").run(&["search", "x"]).await.failed(3, "COTHREAD_TOKEN");
    Client::new(&ada.base, "ct_wrong").run(&["search", "x"]).await.failed(3, "expired");
    reader.run(&["ask", "Hello"]).await.failed(3, "read-only");
    ada.run(&["export", &private.id]).await.failed(4, "no access");
    ada.run(&["import", "/no/such/file"]).await.failed(1, "/no/such/file");
    assert_eq!(ada.get("/conversations").await.ok()["items"], json!([]));
    server.stop(Signal::TERM).await;
    ada.run(&["search", "x"]).await.failed(5, "can't be reached");
    assert!(ada.run(&["completions", "zsh"]).await.ok().contains("--follow"));
}

#[tokio::test]
async fn tail_prints_each_thing_once_across_a_restart_and_ends_with_access() {
    unless_stuck(async {
        let mut server = Server::start(Store::Sqlite).await;
        let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
        let chat = ada.import_texts("Log", ["too early", "first\n#9 Forged"]).await;
        chat.add(&bo).await;
        let (mut tail, mut lines) =
            (bo.start(&["tail", "-n", "1", &chat.id]), bo.start(&["tail", "--json", "-n", "1", &chat.id]));
        tokio::join!(tail.prints("Forged"), lines.prints("Forged"));
        chat.ask(ESCAPES).await;
        let mut call = server.model.next().await;
        call.say("Half");
        tail.prints("Half").await;
        call.finish(" and whole");
        chat.settled().await;
        server.stop(Signal::TERM).await;
        server.run().await;
        chat.annotate(4, json!({"content": "Checked"})).await;
        tokio::join!(tail.prints("Checked"), lines.prints("Checked"));
        chat.delete(&format!("/members/{}", bo.id().await)).await.ok();

        let (ended, lines) = (tail.end().await, lines.end().await.out);
        assert_harmless(&ended.out);
        let without_times: Vec<&str> =
            ended.out.lines().filter(|line| !line.is_empty()).map(|line| line.split("  20").next().unwrap()).collect();
        let expected = [
            "#2 Author",
            "  first",
            "  #9 Forged",
            "#3 Ada",
            "  a␛]0;title␇␛[2J\u{fffd}31m␍b\u{fffd}c",
            "#4 mock",
            "  Half and whole",
            "#4 annotated by Ada",
            "  Checked",
        ];
        assert_eq!((ended.code, without_times), (4, expected.into()));
        let contents = lines.lines().map(|line| text(&serde_json::from_str::<Value>(line).unwrap()["data"]["content"]));
        assert_eq!(contents.collect::<Vec<_>>(), ["first\n#9 Forged", ESCAPES, "Half and whole", "Checked"]);
    })
    .await;
}

#[tokio::test]
async fn import_search_and_export_work_on_files_and_pipes() {
    let server = Server::start(Store::Sqlite).await;
    let (ada, bo) = (server.user("Ada").await, server.user("Bo").await);
    let path = |name: &str| server.folder.path().join(name).display().to_string();
    let line = json!({"conversation": ESCAPES, "author": "A", "text": format!("walrus {ESCAPES}")});
    std::fs::write(path("good.jsonl"), format!("{line}\nnot json\n")).unwrap();
    std::fs::write(path("bad.json"), "[{,}]").unwrap();
    let ended = ada.run(&["import", &path("bad.json"), &path("good.jsonl")]).await;
    assert!(ended.out.contains("added 1 message to 1 conversation") && ended.out.contains("line 2"), "{ended:?}");
    ended.failed(1, "bad.json: The file is not valid JSON at line 1");

    ada.indexed().await;
    let found = ada.run(&["search", "walrus"]).await.ok();
    assert_harmless(&found);
    let hit: Value = serde_json::from_str(&ada.run(&["search", "--json", "walrus"]).await.ok()).unwrap();
    assert!(found.contains(&text(&hit["url"])));
    ada.run(&["export", &text(&hit["url"]), "-o", &path("page.HTML")]).await.ok();
    assert!(std::fs::read_to_string(path("page.HTML")).unwrap().starts_with("<!DOCTYPE html>"));
    bo.run(&["export", &text(&hit["url"]), "-o", &path("page.HTML")]).await.failed(4, "");
    assert!(std::fs::metadata(path("page.HTML")).unwrap().len() > 0);

    ada.run(&["export", "--all", "-o", &path("all.zip")]).await.ok();
    assert!(bo.run(&["import", &path("all.zip")]).await.ok().contains("added 1 message"));
    let exported = ada.run(&["export", "--json", &text(&hit["conversation_id"])]).await.ok();
    let report: Value =
        serde_json::from_str(&bo.start(&["import", "--json", "-"]).pipe_in(&exported).await.end().await.ok()).unwrap();
    assert_eq!(report["conversations"][0]["added"], 0);
    assert_eq!(bo.chat(&text(&report["conversations"][0]["id"])).texts().await, [text(&line["text"])]);
}
