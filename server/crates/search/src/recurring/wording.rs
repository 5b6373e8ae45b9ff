//! Whether a message is a question that stands alone, and what it is about. It knows English and Chinese.

use std::collections::BTreeSet;

use crate::cues::{Needs, PARTICLES, PLEASANTRIES, PROBING, subject_of, without};
use crate::words::{Role, is_filler, tokenize};

/// A longer message is a task with its material, of which the question is too small a part to compare.
pub const LONGEST_QUESTION: usize = 600;

/// With no question mark, a sentence still asks if it starts so, or holds one of the others.
const OPENINGS: &str = "how |why |where |who |which |what is |what are |what does |what's |when is |when does |\
    can i |can we |can you |is there |explain ";
const ASKING: &str = "how do i |how can i |how do we |anyone know|tell me how|\
    吗|请问|怎么|怎样|如何|为什么|为啥|是什么|多少|多久|在哪|是不是|能不能|有没有|可不可以";
/// They make a sentence one about the listener's life, or about the last reply.
const PERSONAL: &str = "have you|'ve you|are you|were you|did you|you been|you ever|you got|do you like|do you enjoy|\
    your fav|about you|with you|for you|inspire|motivat|you enjoy|got you|made you|keeps you|\
    你最近|你还|你吃|你觉得|你是|你叫|你喜欢|你的意思";
/// Words of small talk and of steering a reply, which name no subject.
const CHATTER: &str = "anything something everything anyone someone anybody things stuff new news lately recently \
    happening happen happened life day week weekend plans plan coming exciting interesting fun special kind type \
    wow oh hmm way any other some one ones get make give show try help know think want need like feel look \
    example examples detail details shorter longer simpler simple briefly summary summarize summarise rephrase rewrite \
    translate repeat finish stop stopped rest previous last answer question ask reply wrong correct work works worked \
    working ready done still here not don doesn isn didn long time quick idea ideas thoughts also too bit little steps process procedure method best";
const CHINESE_CHATTER: &str = "你好 您好 大家好 早上好 下午好 晚上好 谢谢 多谢 感谢 好的 继续 接着 往下 在吗 最近 今天 周末 \
    有人知道 知道 告诉 可以 能不能 能否 是否 有没有 帮我 帮忙 麻烦 举个 例子 举例 详细 简单 简短 一点 一些 更多 一遍 一次 \
    重新 总结 翻译 确定 真的 意思 问题 回答 还有 其他 别的 怎样 办法 方法 步骤 流程 原因 应该 需要 一个 概念 区别 不同";
const CHINESE_PARTICLES: &str = "您能再给么把就都也还和与或下点些吗办";

/// A person, a time, a cause or an amount. Questions that want different ones have different answers.
const WANTS: [&str; 4] = [
    "who |whom |whose |谁负责|是谁|由谁",
    "when |what time|what date|什么时候|何时|哪天|几点|几号",
    "why |what makes|cause|reason|为什么|为啥|为何|原因",
    "how many|how much|how long|how often|多久|多长|几天|多少",
];

#[derive(Default)]
pub(super) struct Wording {
    /// The stems and Chinese characters that name its subject.
    pub terms: BTreeSet<String>,
    /// Those of them that are numbers or codes.
    pub codes: BTreeSet<String>,
    /// Those that are capitalised within a sentence.
    pub names: BTreeSet<String>,
    /// A bit for each of `WANTS`.
    pub wants: u8,
    /// In halves of a word, since most Chinese words have two characters.
    pub size: usize,
}

fn holds(text: &str, list: &str) -> bool {
    list.split('|').any(|cue| text.contains(cue))
}

fn lowered(text: &str) -> String {
    text.trim().to_lowercase().replace('’', "'")
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split_inclusive(['?', '!', '\n', '。', '？', '！']);
    parts.flat_map(|part| part.split_inclusive(". ")).map(str::trim)
}

fn asks(sentence: &str) -> bool {
    let lowered = lowered(sentence);
    let opens = |clause: &str| OPENINGS.split('|').any(|cue| clause.trim_start().starts_with(cue));
    let unmarked = || lowered.split(':').any(opens) || holds(&lowered, ASKING);
    (lowered.ends_with(['?', '？']) || !lowered.ends_with(['!', '！']) && unmarked()) && !holds(&lowered, PERSONAL)
}

impl Wording {
    /// `None` for a statement, small talk, or a follow-up that leans on what came before.
    pub fn of_question(text: &str) -> Option<Self> {
        if text.len() > LONGEST_QUESTION {
            return None;
        }
        let (whole, asking) = (Self::of(text), sentences(text).filter(|it| asks(it)).collect::<Vec<_>>());
        let stands_alone = |sentence: &&str| !Needs::of(sentence).earlier && Self::of(sentence).size >= 2;
        // "The export times out. How do I fix it?"
        let seeks_help = |sentence: &&str| holds(&lowered(sentence), "how do i |how can i |how to |fix|怎么|如何");
        let is_question = asking.iter().any(stands_alone) || whole.size >= 6 && asking.iter().any(seeks_help);
        let asking = lowered(&asking.join(" "));
        let wants = (0..).zip(WANTS).map(|(bit, cues)| u8::from(holds(&asking, cues)) << bit).sum();
        is_question.then_some(Self { wants, ..whole })
    }

    fn of(text: &str) -> Self {
        let listed = |word: &str| [CHATTER, PLEASANTRIES, PROBING].iter().any(|it| it.split(' ').any(|it| it == word));
        let mut wording = Self::default();
        for sentence in sentences(text) {
            let sentence = subject_of(&without(sentence, CHINESE_CHATTER));
            tokenize(&sentence, |token| {
                let (word, written) = (token.spelling, &sentence[token.range.clone()]);
                let is_particle = !word.is_ascii() && (PARTICLES.contains(word) || CHINESE_PARTICLES.contains(word));
                let is_subject =
                    word.contains(char::is_alphanumeric) && !is_particle && !is_filler(word) && !listed(word);
                if !is_subject || matches!(token.role, Role::Pair | Role::Part) {
                    return;
                }
                if word.contains(|letter: char| letter.is_ascii_digit() || letter == '_') {
                    wording.codes.insert(token.stem.into());
                } else if token.range.start > 0 && written.starts_with(char::is_uppercase) {
                    wording.names.insert(token.stem.into());
                }
                if wording.terms.insert(token.stem.into()) {
                    wording.size += if word.is_ascii() || word.chars().count() > 1 { 2 } else { 1 };
                }
            });
        }
        wording
    }
}
