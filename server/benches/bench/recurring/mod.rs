//! False alarms and hits of recurring questions, on real messages in a folder. `docs/todos.md` gives the method.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use cothread_app::wire::Todo;
use serde_json::Value;

use crate::Bench;
use crate::measure::{repeated, report};
use crate::quality::{lines, sets_under};
use crate::support::client::{Client, text};

const JUDGED: &str = include_str!("judged.txt");
const WORDINGS: &str = include_str!("wordings.txt");
/// Fewer than would set off a summary.
const MESSAGES_IN_A_CONVERSATION: usize = 19;

#[derive(Clone)]
struct Said {
    source: String,
    id: String,
    text: String,
    half: usize,
}

/// What people said in each set that has dialogues, and the questions that were written about them.
fn real(folder: &Path) -> Vec<Said> {
    let mut said = Vec::new();
    for set in sets_under(folder) {
        let (name, messages) = (set.file_name().unwrap().display(), lines::<Value>(&set.join("messages.jsonl")));
        let conversations = Vec::from_iter(BTreeSet::from_iter(messages.iter().map(|it| text(&it["conversation"]))));
        if conversations.len() == messages.len() {
            continue;
        }
        let half = |it: &Value| conversations.binary_search(&text(&it["conversation"])).unwrap() % 2;
        said.extend(messages.iter().filter(|it| it["author"] != "assistant").map(|it| Said {
            source: format!("{name} messages"),
            id: text(&it["id"]),
            text: text(&it["text"]),
            half: half(it),
        }));
        let queries = Some(set.join("queries.jsonl")).filter(|file| file.is_file());
        said.extend(queries.iter().flat_map(|file| lines::<Value>(file)).zip(1..).map(|(it, line)| Said {
            source: format!("{name} queries"),
            id: format!("{name}-query-{line}"),
            text: text(&it["query"]),
            half: half(&it),
        }));
    }
    said
}

/// Five people, who take turns in conversations that all of them read.
struct Team {
    people: Vec<Client>,
    posted: HashMap<(String, i64), Said>,
}

impl Team {
    /// Returns the occurrences of every todo, once all of `said` has been examined.
    async fn say(&mut self, said: &[Said]) -> Vec<Vec<Said>> {
        for some in said.chunks(MESSAGES_IN_A_CONVERSATION) {
            let id = self.people[0].create_open().await.id;
            for (said, person) in some.iter().zip(self.people.iter().cycle()) {
                self.posted.insert((id.clone(), person.chat(&id).say(&said.text).await), said.clone());
            }
        }
        let (reader, mut todos) = (&self.people[0], Vec::new());
        reader.examined().await;
        for todo in reader.todos("limit=200").await.into_iter().rev() {
            let todo: Todo = serde_json::from_value(reader.get(&format!("/todos/{}", todo.id)).await.ok()).unwrap();
            todos.push(
                todo.occurrences
                    .into_iter()
                    .map(|it| self.posted[&(it.conversation_id, it.position)].clone())
                    .collect(),
            );
        }
        assert!(todos.len() < 200);
        todos
    }
}

pub async fn recurring(bench: &Bench, folder: &Path) {
    let said = real(folder);
    assert!(!said.is_empty(), "there is no messages.jsonl with dialogues under {}", folder.display());
    let runs = [("Tuned on", 0, ""), ("Kept aside", 1, ""), ("Kept aside, with no model", 1, "off")];
    futures::future::join_all(runs.map(|(title, half, model)| run(bench, title, half, model, &said))).await;
}

async fn run(bench: &Bench, title: &str, half: usize, model: &str, all: &[Said]) {
    let (server, _) = bench.server(&[("COTHREAD_EMBEDDING_MODEL", model)]).await;
    let mut team = Team { people: Vec::new(), posted: HashMap::new() };
    for name in ["Ada", "Bo", "Chen Wei", "Dmitri", "王芳"] {
        team.people.push(server.user(name).await);
    }
    let said: Vec<Said> = all.iter().filter(|said| said.half == half).cloned().collect();
    let unprompted = team.say(&said).await;

    let (mut groups, mut planted) = (Vec::new(), Vec::new());
    for (number, line) in WORDINGS.lines().enumerate().filter(|(_, line)| line.starts_with(&half.to_string())) {
        let (parts, mut ids) = (line.split(" | ").collect::<Vec<_>>(), Vec::new());
        for (at, part) in parts[2..].iter().enumerate() {
            ids.push(part.strip_prefix('@').map_or(format!("planted-{number}-{at}"), str::to_owned));
            let new = Said { source: String::new(), id: ids[at].clone(), text: part.to_string(), half };
            planted.extend((!part.starts_with('@')).then_some(new));
        }
        groups.push((parts[1], ids));
    }
    let todos = team.say(&planted).await;

    println!("{title}");
    let is_right = |todo: &[Said]| {
        JUDGED.lines().any(|line| todo.iter().filter(|said| line.split(' ').any(|id| id == said.id)).count() >= 3)
    };
    for source in BTreeSet::from_iter(said.iter().map(|said| &said.source)) {
        let made: Vec<_> = unprompted.iter().filter(|todo| todo[0].source == *source).collect();
        let (count, right) =
            (said.iter().filter(|it| it.source == *source).count(), made.iter().filter(|it| is_right(it)).count());
        report(format!("{count} {source}"), format!("{} todos, {} false alarms", made.len(), made.len() - right));
        for todo in made.iter().filter(|todo| !is_right(todo)) {
            println!(
                "    {}",
                todo.iter().map(|said| format!("{} {:.100?}", said.id, said.text)).collect::<Vec<_>>().join(" | ")
            );
        }
    }
    let mut found = BTreeMap::<_, (usize, usize)>::new();
    for (kind, ids) in groups {
        let (hits, count) = found.entry(kind).or_default();
        *hits += usize::from(todos.iter().any(|todo| ids.iter().all(|id| todo.iter().any(|said| said.id == *id))));
        *count += 1;
    }
    for (kind, (hits, count)) in found {
        report(format!("planted groups that became a todo, {kind}"), format!("{hits} of {count}"));
    }
}

/// The first page of 10,000 todos, for their owner and for someone who sees none of them.
pub async fn lists(bench: &Bench) {
    let (server, user) = bench.server(&[]).await;
    let chat = user.import_texts("Tasks", (0..10_000).map(|number| format!("Task {number}"))).await;
    let [conversation, owner] = [chat.id, user.id().await].map(|id| i64::from_str_radix(&id, 16).unwrap());
    let from = format!("FROM messages WHERE conversation = {conversation}");
    let fill = format!(
        "INSERT INTO todos SELECT position, {owner}, NULL, 1, {owner}, FALSE, position {from};
         INSERT INTO occurrences SELECT position, conversation, position, created_at, TRUE {from}"
    );
    server.execute(&fill).await;
    user.indexed().await;
    for (who, reader, listed) in [("their owner", user, 30), ("a stranger", server.user("Stranger").await, 0)] {
        let first_page = async |_| assert_eq!(reader.todos("").await.len(), listed);
        report(format!("the first page of 10,000 todos, for {who}"), repeated(20, first_page).await);
    }
}
