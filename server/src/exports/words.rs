//! What the readable exports say around the messages, in the reader's language.

use axum::http::HeaderMap;
use cothread_app::Language;
use cothread_app::wire::{Annotation, Author, Mark, Message, Status, ToolState, ToolUse};

use crate::input;

/// Each line is a name, its English and its Chinese.
macro_rules! words {
    ($($name:ident: $english:literal, $chinese:literal;)*) => {
        pub struct Words {
            $(pub $name: &'static str,)*
        }

        const ENGLISH: Words = Words { $($name: $english,)* };
        const CHINESE: Words = Words { $($name: $chinese,)* };
    };
}

words! {
    language: "en", "zh-Hans";
    untitled: "Conversation", "对话";
    excerpt: "An excerpt of a conversation", "对话摘录";
    library: "Library", "知识库";
    notes: "Notes", "笔记";
    reasoning: "Reasoning", "推理过程";
    output: "Output", "输出";
    annotation: "Annotation", "批注";
    deleted: "Deleted.", "已删除。";
    attached: "Attached:", "附件：";
    guest: "guest", "访客";
    summary: "Summary", "阶段摘要";
    answers: "in reply to", "回复";
    replaced: "another reply was chosen", "已改用其他回复";
    edited: "edited", "已编辑";
    stopped: "stopped", "已停止";
    failed: "failed", "失败";
    no_result: "no result", "无结果";
    pinned: "pinned", "已固定";
    resolved: "resolved", "已解决";
    verified: "verified", "已验证";
    wrong: "marked wrong", "标为有误";
    decision: "decision", "决定";
}

impl Words {
    pub fn of(headers: &HeaderMap) -> &'static Self {
        match input::language(headers) {
            Language::English => &ENGLISH,
            Language::Chinese => &CHINESE,
        }
    }

    pub fn name(&self, author: &Author) -> String {
        if author.guest { format!("{} ({})", author.name, self.guest) } else { author.name.clone() }
    }

    pub fn speaker(&self, message: &Message) -> String {
        if message.is_summary() { self.summary.to_owned() } else { self.name(&message.author) }
    }

    /// Its time, and whatever else its heading tells.
    pub fn about(&self, message: &Message) -> String {
        let answers =
            message.reply_to.filter(|to| *to != message.position - 1).map(|to| format!("{} #{to}", self.answers));
        let mark = message.mark.map(|mark| match mark {
            Mark::Verified => self.verified,
            Mark::Wrong => self.wrong,
            Mark::Decision => self.decision,
        });
        let states = [
            (message.replaced, self.replaced),
            (message.edited_at.is_some(), self.edited),
            (matches!(message.status, Status::Stopped | Status::Streaming), self.stopped),
            (message.status == Status::Failed, self.failed),
            (message.pinned, self.pinned),
        ];
        let states = states.into_iter().filter(|(applies, _)| *applies).map(|(_, state)| state.to_owned());
        let mark = mark.map(|mark| signed(mark, message.marked_by.as_deref()));
        [utc(&message.created_at)].into_iter().chain(answers).chain(states).chain(mark).collect::<Vec<_>>().join(" · ")
    }

    pub fn about_annotation(&self, annotation: &Annotation) -> String {
        let resolved =
            annotation.resolved.then(|| format!(" · {}", signed(self.resolved, annotation.resolved_by.as_deref())));
        format!("{} · {}{}", self.annotation, utc(&annotation.created_at), resolved.unwrap_or_default())
    }

    pub fn about_call(&self, call: &ToolUse) -> &'static str {
        match call.state {
            ToolState::Done => "",
            ToolState::Failed => self.failed,
            ToolState::Queued | ToolState::Running | ToolState::Waiting | ToolState::Unanswered => self.no_result,
        }
    }
}

fn signed(what: &str, by: Option<&str>) -> String {
    by.map_or(what.to_owned(), |by| format!("{what} ({by})"))
}

fn utc(rfc3339: &str) -> String {
    format!("{} UTC", rfc3339.get(..16).unwrap_or_default().replace('T', " "))
}
