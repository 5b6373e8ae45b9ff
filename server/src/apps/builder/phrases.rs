//! The phrases that wake the builder, in English and Chinese.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::cues;

const CREATE: &str = r"\b(?:create|make|build|set\s+up|design|generate)(?:\s+(?:me|us))?(?:\s+(?:an?|another))?
        (?:\s+(?:new|simple|small|little|quick|reusable|cothread))*\s+app\b
    | \b(?:save|turn|convert|make)(?:\s+(?:this|it|that)(?:\s+\w+)?)?\s+(?:as|into)\s+(?:an?\s+)?(?:new\s+)?app\b
    | (?:[创創]建|新建|[制製]作|搭建|[构構]建|建立|生成|做|建)(?:一?[个個款](?<about>[^。？！?!\n]{0,60}?)|新的?)?\s*(?:[应應]用|app(?-u:\b))
    | (?:保存|存|[变變]|做|[转轉])[为為成](?:一[个個])?\s*(?:[应應]用|app(?-u:\b))";
const CHANGE: &str = r"\b(?:update|change|edit|modify|revise|improve)\s+(?:(?<my>my|our)|the|this)\s+(?<about>[^.?!\n]{0,100}?)\bapp\b
    | (?:更新|修改|改[进進]|改|[调調]整|[编編][辑輯]|[优優]化)(?:一下)?(?:(?:(?<wo>我[们們]?的)|[这這][个個])(?<zh>[^。？！?!\n]{0,60}?))?(?:[应應]用|app(?-u:\b))
    | 把(?:(?<ba>我[们們]?的)|[这這][个個])(?<moved>[^。？！?!\n]{0,60}?)(?:[应應]用|app)\s*(?:更新|修改|改)";
/// What joins a phrase to the rest of its sentence.
const JOINT: &str = r"^(?:[\s,:，：]|(?:that|which|to|for|so\s+that)\b|用[来來于於]|[来來]|[让讓]它|程序)*";

static PHRASES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [CREATE, CHANGE, JOINT].map(|pattern| Regex::new(&format!("(?ix){pattern}")).expect("it is well formed"))
});

pub struct Wish {
    pub is_change: bool,
    /// It says "my app", and not "the app" or which one.
    pub is_just_mine: bool,
    /// What the app is to do, or to do differently.
    pub task: String,
}

/// Code and quotations don't count.
pub fn wish(question: &str) -> Option<Wish> {
    // Full-width letters count, while Chinese punctuation stays as it is.
    let narrow = |letter: char| if letter.is_alphabetic() { letter.nfkc().next().unwrap_or(letter) } else { letter };
    let prose: String = cues::own_words(question).chars().map(narrow).collect();
    // Most questions never come near a pattern, which are slow to compile.
    if !["app", "应用", "應用"].iter().any(|word| prose.to_lowercase().contains(word)) {
        return None;
    }
    let [create, change, joint] = &*PHRASES;
    let (found, is_change) =
        change.captures(&prose).map(|it| (it, true)).or(create.captures(&prose).map(|it| (it, false)))?;
    let about =
        ["about", "zh", "moved"].iter().find_map(|name| found.name(name)).map_or("", |about| about.as_str().trim());
    let rest = &prose[found.get(0)?.end()..];
    // There the word only describes something else.
    if rest.starts_with('的') && !is_change {
        return None;
    }
    let is_just_mine = about.is_empty() && ["my", "wo", "ba"].iter().any(|name| found.name(name).is_some());
    let rest = joint.replace(rest, "");
    let parts = [if is_change { "" } else { about.trim_end_matches('的') }, rest.trim()];
    let task = parts.into_iter().filter(|part| part.chars().any(char::is_alphanumeric)).collect::<Vec<_>>().join("，");
    Some(Wish { is_change, is_just_mine, task })
}

#[cfg(test)]
mod tests {
    use super::wish;

    #[test]
    fn phrases_wake_it_in_any_case_and_in_chinese() {
        for (question, is_change, task) in [
            ("Create an app that translates release notes", false, "translates release notes"),
            ("please CREATE AN APP to count words", false, "count words"),
            ("Ｃｒｅａｔｅ ａｎ ａｐｐ", false, ""),
            ("Nice. Save this as an app.", false, ""),
            ("Update My App so that it is shorter", true, "it is shorter"),
            ("update my Weekly report app: add a title", true, "add a title"),
            ("帮我创建一个翻译周报的应用", false, "翻译周报"),
            ("做个App，用来总结会议", false, "总结会议"),
            ("Save as App", false, ""),
            ("create a simple app that sings", false, "sings"),
            ("修改应用", true, ""),
            ("把这个保存为应用", false, ""),
            ("更新我的周报应用，加上标题", true, "加上标题"),
        ] {
            let wish = wish(question).unwrap_or_else(|| panic!("{question}"));
            assert_eq!((wish.is_change, wish.task.as_str()), (is_change, task), "{question}");
        }
    }

    #[test]
    fn other_talk_of_apps_does_not() {
        for question in [
            "Why does my app crash?",
            "Create an application form",
            "make an apple pie",
            "做一个关于大模型应用的调研",
            "What does `create an app` print?",
            "> create an app that\nIs this good advice?",
            "做数据分析时如何应用这个公式？",
        ] {
            assert!(wish(question).is_none(), "{question}");
        }
    }
}
