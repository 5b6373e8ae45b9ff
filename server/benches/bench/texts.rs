//! What the benchmark's messages say.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

const WORDS: &str = "table partition query index schema worker queue retry timeout column join filter cluster metric \
    alert deploy config cache latency shard replica batch stream offset commit the a is of and to when after because \
    分区 查询 索引 任务 告警 延迟 集群 配置";

pub struct Texts(Vec<String>);

impl Texts {
    /// Lines of about 250 characters, and in every ten a longer answer with code.
    pub fn generated() -> Self {
        let (mut random, words) = (StdRng::seed_from_u64(1), WORDS.split(' ').collect::<Vec<_>>());
        let mut sentence = |length| {
            let rare = format!(" job{}", random.random_range(0..5000));
            (0..length).map(|_| *words.choose(&mut random).unwrap()).collect::<Vec<_>>().join(" ") + &rare
        };
        let text = |number| match number % 10 {
            9 => {
                let code = (0..15)
                    .map(|line| format!("    rows[{line}] = load(\"{}\")  # step\n", sentence(2)))
                    .collect::<String>();
                format!("{}\n\n```python\ndef run(rows):\n{code}```\n\n{}", sentence(60), sentence(60))
            }
            _ => sentence(42),
        };
        Self((0..2000).map(text).collect())
    }

    /// The `text` of each line of a JSON Lines file.
    pub fn from_file(path: &str) -> Self {
        let text = |line| serde_json::from_str::<Value>(line).unwrap()["text"].as_str().unwrap().to_owned();
        Self(std::fs::read_to_string(path).unwrap().lines().map(text).collect())
    }

    pub fn nth(&self, number: usize) -> &str {
        &self.0[number % self.0.len()]
    }

    pub fn first(&self, count: usize) -> impl Iterator<Item = &str> {
        (0..count).map(|number| self.nth(number))
    }

    /// A file to import, in conversations of 50 messages.
    pub fn workspace(&self, messages: usize) -> String {
        let line = |(number, text)| json!({"conversation": format!("{messages} {}", number / 50), "author": "A", "text": text});
        self.first(messages).enumerate().map(|entry: (usize, _)| format!("{}\n", line(entry))).collect()
    }
}
