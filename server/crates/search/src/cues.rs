//! What a message's wording says of its part in a conversation. It knows English and Chinese.

use crate::words::{Role, is_filler, tokenize};

/// A correction announces itself within this many bytes.
const OPENING: usize = 400;
const CORRECTING_STARTS: [&str; 9] =
    ["actually", "no,", "wait,", "sorry,", "oops", "update:", "edit:", "不对", "等等，"];
const CORRECTING: &str = "correction|scratch that|was wrong|my mistake|i meant|i misspoke|no longer|not anymore|\
    instead|change of plan|changed to|has changed|have changed|we changed|moved to|we moved|is now |are now |\
    rescheduled|postponed|renamed|switched to|superseded|\
    更正|纠正|改为|改成|改到|改用|改在|换成|不再|说错|写错|记错|搞错|推迟|提前到|作废|调整为|变更为";

pub(crate) const PLEASANTRIES: &str = "hi hello hey there morning afternoon evening night good great nice cool awesome perfect \
    thanks thank thx lot much very many cheers bye goodbye see ok okay yes yeah yep no nope sure right fine got \
    sounds looks makes sense understood please continue go going ahead keep carry proceed next more again all \
    everyone team lol well just now then doing today up";
const CHINESE_PLEASANTRIES: &str = "你好 您好 大家好 早上好 下午好 晚上好 早安 晚安 谢谢 多谢 感谢 辛苦 再见 好的 没问题 \
    收到 明白 知道了 可以 不错 很好 太好了 继续 接着说 接着 往下 非常 在吗 哈哈";
/// They ask without naming a subject.
pub(crate) const PROBING: &str =
    "why what how when where who which explain elaborate tell say mean exactly really else";
const CHINESE_PROBING: &str =
    "为什么 怎么样 是不是 什么时候 什么 怎么 为何 为啥 如何 哪个 哪些 哪里 多少 解释 详细 具体 说说";
/// They stand for something said before.
const POINTERS: &str = "it its that this those these they them their he him his she her";
const CHINESE_POINTERS: &str = "那么 那个 这个 那样 这样 那些 这些 它们 他们 然后 后来 刚才 上面";
const CHINESE_FILLER: &str = "我们 你们 咱们 请问 一下 还记得 来着";
/// Single characters that are no subject. Within words they do count, so they stay in a query.
pub(crate) const PARTICLES: &str = "的了是吗呢吧啊呀嗯哦好对行请你我那这它他她谁会要在有个说";

/// Whether its last sentence is a question.
pub(crate) fn asks(text: &str) -> bool {
    text.rmatches(['.', '!', '?', '。', '！', '？']).next().is_some_and(|mark| matches!(mark, "?" | "？"))
}

/// Whether it says that something stated earlier no longer holds.
pub(crate) fn corrects(text: &str) -> bool {
    let opening = text[..text.floor_char_boundary(OPENING)].trim_start().to_ascii_lowercase();
    CORRECTING_STARTS.iter().any(|cue| opening.starts_with(cue))
        || CORRECTING.split('|').any(|cue| opening.contains(cue))
}

/// What a question needs in order to be understood.
#[derive(Debug, PartialEq)]
pub(crate) struct Needs {
    /// It names something to look for.
    pub itself: bool,
    /// It leans on the exchange before it.
    pub earlier: bool,
}

impl Needs {
    pub fn of(question: &str) -> Self {
        let listed = |list: &str, word: &str| list.split(' ').any(|entry| entry == word);
        let holds = |list: &str| list.split(' ').any(|entry| question.contains(entry));
        let mut probes = holds(CHINESE_PROBING) || question.contains('谁');
        let mut points = holds(CHINESE_POINTERS) || question.contains(['它', '他', '她', '那', '这', '呢']);
        // In halves of a word, since most Chinese words have two characters.
        let (mut subject, mut is_pleasant, mut is_first) = (0, holds(CHINESE_PLEASANTRIES), true);
        tokenize(&without(&subject_of(question), CHINESE_PLEASANTRIES), |token| {
            let word = token.spelling;
            let (probing, pleasant) = (listed(PROBING, word), listed(PLEASANTRIES, word));
            probes |= probing;
            is_pleasant |= pleasant;
            points |= listed(POINTERS, word) || std::mem::take(&mut is_first) && listed("and but so", word);
            subject += match token.role {
                Role::Pair | Role::Part => 0,
                _ if probing || pleasant || is_filler(word) || PARTICLES.contains(word) => 0,
                Role::Word if !word.contains(char::is_alphanumeric) => 0,
                Role::Word if word.is_ascii() || word.chars().count() > 1 => 2,
                Role::Word | Role::Character => 1,
            };
        });
        let lowered = question.trim_start().to_ascii_lowercase();
        points |= lowered.starts_with("what about") || lowered.starts_with("how about");
        let earlier = match subject {
            // "Hi, how are you?" probes too.
            0 => probes && (points || !is_pleasant) || points && asks(question) && !is_pleasant,
            1..=4 => points,
            _ => false,
        };
        Self { itself: subject > 0, earlier }
    }
}

/// Takes out the Chinese words that only make a sentence a question. Search leaves out the English ones itself.
pub(crate) fn subject_of(question: &str) -> String {
    [CHINESE_PROBING, CHINESE_POINTERS, CHINESE_FILLER]
        .iter()
        .fold(question.to_owned(), |text, list| without(&text, list))
}

pub(crate) fn without(text: &str, list: &str) -> String {
    list.split(' ').fold(text.to_owned(), |text, word| text.replace(word, " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_needs(itself: bool, earlier: bool, questions: &[&str]) {
        for question in questions {
            assert_eq!(Needs::of(question), Needs { itself, earlier }, "{question}");
        }
    }

    #[test]
    fn small_talk_needs_nothing() {
        let english =
            ["Hi, how are you?", "Thanks a lot!", "continue", "ok, go on", "got it", "that makes sense", "👍", ""];
        assert_needs(false, false, &english);
        assert_needs(false, false, &["你好", "好的，谢谢！", "请继续", "嗯嗯", "你好吗？"]);
    }

    #[test]
    fn a_follow_up_needs_what_came_before() {
        assert_needs(
            false,
            true,
            &["and why was that?", "Why?", "ok, explain that", "is it?", "那是为什么？", "然后呢？"],
        );
        assert_needs(true, true, &["who owns it?", "What about staging?", "那测试环境呢？"]);
    }

    #[test]
    fn a_whole_question_stands_alone() {
        assert_needs(
            true,
            false,
            &["Which port does staging use?", "hi, is it true that the Oslo office closes early?"],
        );
        assert_needs(true, false, &["我们的数据库用什么端口？", "ERR_CONN_42", "Где отчёт?"]);
    }
}
