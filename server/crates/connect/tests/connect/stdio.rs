use cothread_connect::{Error, Server, Session};
use serde_json::Map;

use crate::support::{http, until};

/// A server from before `server/discover`, which runs `$1` on meeting it. A call answers with what `$2` prints.
const SCRIPT: &str = r#"
while read -r line; do
  id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
  reply() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
  case $line in
    *'"server/discover"'*) eval "$1" ;;
    *'"initialize"'*) reply '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"sh","version":"1"}}' ;;
    *'"tools/list"'*) reply '"result":{"tools":[{"name":"run","inputSchema":{"type":"object"}}]}' ;;
    *'"tools/call"'*) reply "\"result\":{\"content\":[{\"type\":\"text\",\"text\":\"$(eval "$2" | tr '\n' ' ')\"}]}" ;;
  esac
done"#;
const REFUSE: &str = r#"reply '"error":{"code":-32601,"message":"Unknown method"}'"#;

async fn open(command: &[&str]) -> Result<Session, Error> {
    let environment = [("API_TOKEN", "Zq81xv-key"), ("DATABASE", "db://me:Zq81xv-pass@db"), ("MODE", "production")];
    let environment = environment.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
    let command = command.iter().map(|part| part.to_string()).collect();
    Session::open(&http(), &Server::Stdio { command, environment }).await
}

#[tokio::test]
async fn an_older_server_works_whether_it_refuses_discovery_or_exits() {
    for on_discovery in [REFUSE, "exit 1"] {
        let session = open(&["sh", "-c", SCRIPT, "sh", on_discovery, "echo done"]).await.unwrap();
        assert_eq!(session.tools().await.unwrap()[0].name, "run");
        assert_eq!(session.call("run", Map::new()).await.unwrap().text, "done ");
    }
}

#[tokio::test]
async fn a_program_gets_only_its_own_variables_and_their_secrets_are_hidden() {
    let session = open(&["sh", "-c", SCRIPT, "sh", REFUSE, "env | grep -Ev '^(PATH|HOME|PWD|SHLVL|_)=' | sort"]);
    let answer = session.await.unwrap().call("run", Map::new()).await.unwrap();
    assert_eq!(answer.text, "API_TOKEN=[hidden] DATABASE=db://me:[hidden]@db MODE=production ");
}

#[tokio::test]
async fn dropping_the_session_kills_the_program_and_its_children() {
    let script = format!("sleep 100 & {SCRIPT}; sleep 100");
    let session = open(&["sh", "-c", &script, "sh", REFUSE, "echo $$ $!"]).await.unwrap();
    let ids = session.call("run", Map::new()).await.unwrap().text;
    let runs = |id: &&str| std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z"));
    assert_eq!(ids.split_whitespace().filter(runs).count(), 2);
    drop(session);
    until(|| ids.split_whitespace().filter(runs).count() == 0).await;
}

#[tokio::test]
async fn a_program_that_fails_to_start_says_why() {
    let failure = async |command: &[&str]| open(command).await.err().unwrap().to_string();
    assert!(failure(&[]).await.contains("The command is empty"));
    assert!(failure(&["/no/such/program"]).await.contains("`/no/such/program` could not be started"));
    let noisy = failure(&["sh", "-c", r#"seq 50000 >&2; echo "Bad key $API_TOKEN" >&2"#]).await;
    assert!(noisy.ends_with("50000\nBad key [hidden]"), "{noisy}");
}
