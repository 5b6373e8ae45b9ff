//! How well search ranks, on labelled sets in a folder. `docs/search.md` gives their format.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::Bench;
use crate::measure::report;
use crate::support::client::{Client, text};

const TOP: usize = 10;
const BASELINE_MESSAGES: usize = 50;
const LONG_ANSWER_BYTES: usize = 1500;

#[derive(Deserialize)]
struct Message {
    conversation: String,
    id: String,
    text: String,
}

#[derive(Deserialize)]
struct Labelled {
    query: String,
    conversation: Option<String>,
    relevant: Vec<String>,
    grades: Option<HashMap<String, f64>>,
}

struct Imported {
    user: Client,
    /// The server's id for each of the set's conversations.
    conversations: HashMap<String, String>,
    /// The set's id for each conversation and position.
    ids: HashMap<(String, i64), String>,
}

pub async fn quality(bench: &Bench, folder: &Path) {
    let sets = sets_under(folder);
    assert!(!sets.is_empty(), "there is no messages.jsonl under {}", folder.display());
    for set in sets {
        let (_server, user) = bench.server(&[("COTHREAD_EMBEDDING_MODEL", "")]).await;
        let messages: Vec<Message> = lines(&set.join("messages.jsonl"));
        let imported = Imported::new(user, &set, &messages).await;
        println!("  {}: {} messages", set.display(), messages.len());
        let mut files = entries(&set);
        files.retain(|file| file.file_name().unwrap().to_string_lossy().starts_with("queries"));
        if files.is_empty() {
            imported.long_answers(&messages).await;
        }
        for file in files {
            imported.labelled(&file).await;
            imported.in_context(&file, &messages).await;
        }
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    listed.map(|entry| entry.unwrap().path()).collect::<BTreeSet<_>>().into_iter().collect()
}

pub fn sets_under(folder: &Path) -> Vec<PathBuf> {
    if folder.join("messages.jsonl").is_file() {
        return vec![folder.to_owned()];
    }
    entries(folder).iter().filter(|path| path.is_dir()).flat_map(|path| sets_under(path)).collect()
}

pub fn lines<T: for<'a> Deserialize<'a>>(file: &Path) -> Vec<T> {
    std::fs::read_to_string(file).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn mean(scores: &[f64]) -> String {
    format!("{:.3}", scores.iter().sum::<f64>() / scores.len() as f64)
}

impl Imported {
    async fn new(user: Client, set: &Path, messages: &[Message]) -> Self {
        let answer = user.import(std::fs::read(set.join("messages.jsonl")).unwrap()).await.ok();
        let made = answer["conversations"].as_array().unwrap().iter();
        let conversations: HashMap<_, _> = made.map(|made| (text(&made["title"]), text(&made["id"]))).collect();
        let (mut ids, mut counts) = (HashMap::new(), HashMap::new());
        for message in messages {
            let position = *counts.entry(&message.conversation).and_modify(|count| *count += 1).or_insert(1);
            ids.insert((conversations[&message.conversation].clone(), position), message.id.clone());
        }
        user.indexed().await;
        Self { user, conversations, ids }
    }

    /// Each hit, with the set's id for it. A hit that is not a message has none.
    async fn search(&self, query: &str, mode: &str, conversation: Option<&String>) -> Vec<(&str, Value)> {
        let limit = TOP.to_string();
        let mut parameters = vec![("q", query), ("mode", mode), ("limit", &limit)];
        parameters.extend(conversation.map(|name| ("conversation", self.conversations[name].as_str())));
        let answer = self.user.search(&parameters).await.ok();
        assert_eq!(answer["meaning"]["state"], "ready");
        let id = |hit: &Value| match hit["kind"].as_str() {
            Some("title") => "",
            _ => &self.ids[&(text(&hit["conversation_id"]), hit["position"].as_i64().unwrap())],
        };
        answer["items"].as_array().unwrap().iter().map(|hit| (id(hit), hit.clone())).collect()
    }

    /// Every second conversation's queries, or else every second query, are kept aside: tune on the others alone.
    async fn labelled(&self, file: &Path) {
        let queries: Vec<Labelled> = lines(file);
        let conversations: BTreeSet<_> = queries.iter().filter_map(|query| query.conversation.as_ref()).collect();
        let metric = if queries[0].grades.is_some() { "nDCG" } else { "recall" };
        for mode in ["hybrid", "keyword", "semantic"] {
            let mut halves = [Vec::new(), Vec::new()];
            for (number, query) in queries.iter().enumerate() {
                let hits = self.search(&query.query, mode, query.conversation.as_ref()).await;
                let place = conversations.iter().position(|name| Some(*name) == query.conversation.as_ref());
                halves[place.unwrap_or(number) % 2].push(query.score(hits.iter().map(|(id, _)| *id)));
            }
            let figures = format!(
                "{} (tuned on: {}, kept aside: {})",
                mean(&halves.concat()),
                mean(&halves[0]),
                mean(&halves[1])
            );
            report(format!("  {}, {mode}: {metric}@{TOP}", file.file_name().unwrap().display()), figures);
        }
    }

    /// Asks each query at the end of its conversation, and counts the evidence that the model would be given whole.
    async fn in_context(&self, file: &Path, messages: &[Message]) {
        let (mut layered, mut baseline, mut tokens, mut baseline_tokens) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for query in lines::<Labelled>(file) {
            let Some(name) = query.conversation.as_ref().filter(|_| query.grades.is_none()) else { return };
            let chat = self.user.chat(&self.conversations[name]);
            let position = chat.say(&query.query).await;
            let context = chat.context(position).await;
            chat.delete(&format!("/messages/{position}")).await.ok();
            let given =
                context.recent.iter().chain(&context.recalled).filter_map(|at| self.ids.get(&(chat.id.clone(), *at)));
            layered.push(query.score(given.map(String::as_str)));
            tokens.push(f64::from(context.tokens));
            let last = messages.iter().rev().filter(|message| message.conversation == *name).take(BASELINE_MESSAGES);
            baseline.push(query.score(last.clone().map(|message| message.id.as_str())));
            baseline_tokens.push(last.map(|message| cothread_llm::estimate_tokens(&message.text) as f64).sum());
        }
        let figures = |shares: &[f64], tokens: &[f64]| {
            format!("{}, in {:.0} tokens", mean(shares), tokens.iter().sum::<f64>() / tokens.len() as f64)
        };
        report("  evidence in the context", figures(&layered, &tokens));
        report(format!("  evidence in the last {BASELINE_MESSAGES} messages"), figures(&baseline, &baseline_tokens));
    }

    /// A set with no labels: looks for each long answer with code by six words, and by a name, from its last third.
    async fn long_answers(&self, messages: &[Message]) {
        let is_unique = |name: &&str| messages.iter().filter(|message| message.text.contains(name)).count() == 1;
        let (mut by_words, mut by_name) = (Vec::new(), Vec::new());
        for Message { id, text, .. } in
            messages.iter().filter(|it| it.text.len() > LONG_ANSWER_BYTES && it.text.contains("```"))
        {
            let end = &text[text.floor_char_boundary(text.len() * 2 / 3)..];
            let runs =
                end.lines().skip(1).map(|line| line.split(' ').filter(|word| word.chars().all(char::is_alphabetic)));
            let mut runs = runs.map(|words| words.filter(|word| word.len() > 3).take(6).collect::<Vec<_>>());
            by_words.extend(runs.find(|words| words.len() == 6).map(|words| (id, words.join(" "))));
            let names = end.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').skip(1);
            by_name.extend(
                names
                    .filter(|name| name.trim_matches('_').contains('_'))
                    .find(is_unique)
                    .map(|name| (id, name.to_owned())),
            );
        }
        for (what, queries) in [("six words", by_words), ("an identifier", by_name)] {
            let [mut first, mut listed, mut shown] = [0.0; 3];
            for (wanted, query) in &queries {
                let hits = self.search(query, "hybrid", None).await;
                let Some(rank) = hits.iter().position(|(id, _)| id == wanted) else { continue };
                let snippet = text(&hits[rank].1["snippet"]).to_lowercase();
                let missing = query.to_lowercase().split(' ').filter(|word| !snippet.contains(word)).count();
                first += f64::from(rank == 0);
                listed += 1.0;
                shown += f64::from(missing <= query.split(' ').count() / 3);
            }
            let [first, listed, shown] = [first, listed, shown].map(|count| count / queries.len() as f64);
            let figures = format!("first {first:.2}, top {TOP} {listed:.2}, passage shown {shown:.2}");
            report(format!("  {} long answers, by {what} from their last third", queries.len()), figures);
        }
    }
}

impl Labelled {
    fn score<'a>(&self, found: impl Iterator<Item = &'a str>) -> f64 {
        let Some(grades) = &self.grades else {
            return found.filter(|id| self.relevant.iter().any(|it| it == id)).count() as f64
                / self.relevant.len() as f64;
        };
        let gain = |grades: Vec<f64>| -> f64 {
            (2..).zip(grades).take(TOP).map(|(at, grade)| grade / f64::from(at).log2()).sum()
        };
        let mut ideal: Vec<f64> = grades.values().copied().collect();
        ideal.sort_by(|a, b| b.total_cmp(a));
        gain(found.map(|id| grades.get(id).copied().unwrap_or_default()).collect()) / gain(ideal)
    }
}
