//! What the bot says for itself, in English and Simplified Chinese.

use cothread_app::wire::GatewayLanguage;

macro_rules! words {
    ($($name:ident: $english:literal, $chinese:literal;)*) => {
        pub struct Words {
            $(pub $name: &'static str,)*
        }

        pub fn of(language: GatewayLanguage) -> &'static Words {
            match language {
                GatewayLanguage::En => &Words { $($name: $english,)* },
                GatewayLanguage::Zh => &Words { $($name: $chinese,)* },
            }
        }
    };
}

words! {
    help: "- `/new` starts a new conversation.\n- `/end` stops the answer and ends this one.\n\
        - `/link CODE` links your account, and makes your direct chat private to you. Get a code at <{}>.\n\
        - `/unlink` undoes that.",
        "- `/new` 开始新对话。\n- `/end` 停止回答并结束当前对话。\n\
        - `/link 关联码` 关联你的账号，此后私聊仅你可见。请在 <{}> 获取关联码。\n- `/unlink` 解除关联。";
    begun: "Your next question starts a new conversation.", "下一个问题将开始新对话。";
    ended: "This conversation has ended. It stays on the web.", "此对话已结束，仍可在网页上查看。";
    nothing_to_end: "There is no conversation to end here.", "这里没有可结束的对话。";
    locked: "This conversation is locked on the web. Send `/new` to start another.", "此对话已在网页上锁定。发送 `/new` 可开始新对话。";
    linked: "You are now linked to the account **{}**, and this chat is private to it. `/unlink` undoes that.",
        "已关联账号 **{}**，此私聊仅该账号可见。发送 `/unlink` 可解除关联。";
    unlinked: "Your account is no longer linked.", "已解除账号关联。";
    not_linked: "You have no linked account.", "你尚未关联账号。";
    bad_code: "That code is wrong, used or too old. Get a new one in Settings.", "关联码有误、已使用或已过期。请在设置中重新获取。";
    code_in_group: "Others could read that code, so it no longer works. Get a new one, and send it in a direct chat.",
        "其他人可能已看到此关联码，因此它已失效。请重新获取，并在私聊中发送。";
    watched: "{} can read this chat on the web until you link an account: /help", "关联账号之前，{} 可在网页上查看此聊天：/help";
    open_on_web: "Open on the web", "在网页上打开";
    on_web: "on the web", "来自网页";
    rest_on_web: "The rest is on the web.", "其余内容请在网页上查看。";
    guest: " (guest)", "（访客）";
    mentioned_you: "mentioned you in", "提到了你：";
    thinking: "Thinking…", "思考中…";
    using: "Using {}…", "正在使用 {}…";
    used: "Used {}", "已使用 {}";
    waiting: "Waiting for an answer…", "等待答复…";
    stopped: "Stopped", "已停止";
    approve_write: "approve this call to {}? It may change something.", "是否批准对 {} 的这次调用？它可能会修改内容。";
    approve_read: "approve this call to {}? It only reads.", "是否批准对 {} 的这次调用？它只读取内容。";
    authorise: "authorise {} on the web, or skip it.", "请在网页上授权 {}，或跳过。";
    too_long_to_show: "It is too long to show here, so approve it on the web.", "内容过长，无法在此显示，请在网页上批准。";
    seen_by_all: "Everyone who can read this chat, here or on the web, will see the result.", "能在此处或网页上查看此聊天的人都会看到结果。";
    seen_by: "Others will see the result: {}.", "其他人也会看到结果：{}。";
    approve: "Approve", "批准";
    decline: "Decline", "拒绝";
    skip: "Skip", "跳过";
    approved: "approved by {}.", "已由 {} 批准。";
    declined: "declined by {}.", "已被 {} 拒绝。";
    unanswered: "not answered by {}.", "{} 未作答复。";
    not_yours: "Only the person who asked can answer that.", "只有提问者本人可以作答。";
}
