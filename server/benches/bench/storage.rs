//! Starting, posting and opening.

use std::time::Duration;

use futures::future::join_all;
use rustix::process::Signal;

use crate::Bench;
use crate::measure::{mebibytes, ms, repeated, report, timed};
use crate::support::client::Client;

pub async fn fetch(user: &Client, path: &str) -> usize {
    let response = user.http.get(format!("{}{path}", user.base)).bearer_auth(&user.token).send().await.unwrap();
    response.error_for_status().unwrap().bytes().await.unwrap().len()
}

pub async fn start(bench: &Bench) {
    let (mut server, user) = bench.server(&[]).await;
    for messages in [100, 100_000] {
        user.import(bench.texts.workspace(messages)).await.ok();
        user.indexed().await;
        server.stop(Signal::TERM).await;
        let start = async {
            server.run().await;
            fetch(&user, "/healthz").await
        };
        report(format!("start to serving, {messages} messages"), ms(timed(start).await));
        tokio::time::sleep(Duration::from_secs(3)).await;
        report("  idle memory with no model loaded", format!("{} MiB", mebibytes(&server, "VmRSS")));
    }
}

pub async fn posts(bench: &Bench) {
    // With search by meaning on, as by default, so that embedding competes for the cores.
    let (_server, user) = bench.server(&[("COTHREAD_EMBEDDING_MODEL", "")]).await;
    user.create().await.say("warm up").await;
    user.indexed().await;
    for (clients, conversations, each) in [(1, 1, 1000), (16, 1, 1500), (16, 16, 1500)] {
        let chats = join_all((0..conversations).map(|_| user.create())).await;
        let post = async |client: usize| {
            for number in 0..each {
                chats[client % conversations].say(bench.texts.nth(number)).await;
            }
        };
        let rate = (clients * each) as f64 / timed(join_all((0..clients).map(post))).await.as_secs_f64();
        report(format!("posts a second, {clients} clients in {conversations} conversations"), format!("{rate:.0}"));
    }
}

pub async fn open(bench: &Bench) {
    let (_server, user) = bench.server(&[]).await;
    for size in [100, 10_000, 100_000] {
        let chat = user.import_texts(&size.to_string(), bench.texts.first(size)).await;
        user.indexed().await;
        let (api, page) = (format!("/api/v1{}", chat.path("/messages")), format!("/c/{}", chat.id));
        report(format!("API, {size} messages"), repeated(200, async |_| fetch(&user, &api).await).await);
        report("  page, first time", ms(timed(fetch(&user, &page)).await));
        report("  page", repeated(100, async |_| fetch(&user, &page).await).await);
        let link = |round: usize| format!("{page}/m/{}", round * 7919 % size + 1);
        report("  page, at a message", repeated(100, async |round| fetch(&user, &link(round)).await).await);
    }
    for conversations in [2_000, 20_000] {
        let line = |number| format!("{{\"conversation\":\"{number}\",\"author\":\"A\",\"text\":\"x\"}}\n");
        user.import((0..conversations).map(line).collect::<String>()).await.ok();
        user.indexed().await;
        let list = repeated(100, async |_| fetch(&user, "/api/v1/conversations?limit=50").await).await;
        report(format!("the sidebar's list, {conversations} conversations"), list);
    }
}
