//! What presence, the shared draft and the notes say.

texts! {
    Together, together;

    // Presence
    here_now: "Here now: {}", "当前在线：{}";
    guest: "{} (guest)", "{}（访客）";
    comma: ", ", "、";
    and: " and ", " 和 ";
    one_other: "1 other", "另外 1 人";
    others: "{} others", "另外 {} 人";
    is_typing: "{} is typing…", "{} 正在输入…";
    are_typing: "{} are typing…", "{} 正在输入…";
    is_in_draft: "{} is in the shared draft", "{} 正在写共享草稿";
    are_in_draft: "{} are in the shared draft", "{} 正在写共享草稿";
    join: "Join", "加入";
    with: "With {}", "{} 也在这里";

    // The two texts
    write_together: "Write together", "一起写";
    draft: "Shared draft", "共享草稿";
    draft_placeholder: "Write one question together. Everyone here sees it as you type.", "一起写一个问题，这里的每个人都能实时看到。";
    close_draft: "Close the shared draft", "关闭共享草稿";
    send_draft: "Send as question", "作为问题发送";
    already_sent: "Someone has just sent or cleared this draft, so it was not sent again.", "刚刚有人发送或清空了这份草稿，因此没有重复发送。";
    notes: "Notes", "笔记";
    notes_placeholder: "Decisions, links, things to do…", "决定、链接、待办事项…";
    notes_audience: "For collaborators. The model never sees these.", "仅协作者可见，模型不会看到。";

    // Saving
    saving: "Saving…", "保存中…";
    saved: "Saved", "已保存";
    not_saved: "Not saved. Your edits are kept in this browser.", "尚未保存，你的修改已保留在此浏览器中。";
    offline: "Offline. Your edits are kept and will merge.", "已离线。你的修改已保留，联网后会自动合并。";
    locked: "Read-only while the conversation is locked.", "对话已锁定，只能阅读。";
    unavailable: "The editor could not be loaded.", "编辑器加载失败。";
    try_again: "Try again", "重试";
    too_long: "That would pass the limit of 100,000 characters.", "内容不能超过 100,000 个字符。";
}
