//! What annotations, marks, references and the inbox say.

texts! {
    Review, review;

    annotations: "Annotations", "批注";
    side_panel: "Side panel", "侧边面板";
    annotate: "Annotate", "批注";
    annotation_placeholder: "Only people see this. @ mentions someone.", "仅成员可见，输入 @ 可提及他人。";
    mention_suggested: "{}: press Enter to mention", "{}：按回车提及";
    one_annotation: "1 annotation", "1 条批注";
    n_annotations: "{} annotations", "{} 条批注";
    all_resolved: ", resolved", "，已解决";
    on_message: "On message #{}", "第 {} 条消息的批注";
    all_annotations: "All annotations", "全部批注";
    with_resolved: "Resolved too", "含已解决";
    no_annotations: "No annotations yet. Select text in a message, and choose Annotate.", "还没有批注。选中消息中的文字，再点击“批注”。";
    no_open_annotations: "No open annotations. Select text in a message, and choose Annotate.",
        "没有待处理的批注。选中消息中的文字，再点击“批注”。";
    locked_for_annotating: "Nothing can be added while the conversation is locked.", "对话已锁定，无法添加批注。";
    whole_message: "The whole message", "整条消息";
    passage_gone: "This passage has been edited or deleted.", "这段文字已被修改或删除。";
    reply: "Reply", "回复";
    resolve: "Resolve", "解决";
    reopen: "Reopen", "重新打开";
    resolved_by: "Resolved by {}", "已由 {} 解决";
    annotation_deleted: "This annotation was deleted.", "这条批注已删除。";
    delete_annotation: "Delete this annotation?", "删除这条批注？";
    delete_annotation_warning: "It will be gone for everyone. Replies to it stay.", "它将对所有人消失，对它的回复会保留。";

    // Marks and filters
    verified: "Verified", "已验证";
    wrong: "Wrong", "有误";
    decision: "Decision", "决定";
    mark_verified: "Mark as verified", "标为已验证";
    mark_wrong: "Mark as wrong", "标为有误";
    mark_decision: "Mark as a decision", "标为决定";
    unmark: "Remove the mark", "取消标记";
    marked_by: "Marked by {}", "由 {} 标记";
    filter_messages: "Which messages to show", "显示哪些消息";
    all_messages: "All messages", "全部消息";
    only_open: "Open annotations", "有待处理批注";
    only_verified: "Marked verified", "标为已验证";
    only_wrong: "Marked wrong", "标为有误";
    only_decisions: "Decisions", "标为决定";
    show_all: "Show all", "显示全部";
    none_pass: "No message matches this filter. Choose “Show all” above.", "没有符合条件的消息，可点击上方的“显示全部”。";

    // Anchors and reading
    quote: "Quote", "引用";
    reference_unseen: "This message doesn't exist, or you have no access to it.", "此消息不存在，或你没有访问权限。";
    new_since: "New", "新消息";
    to_first_unread: "Where you left off", "上次读到的位置";

    // The inbox
    inbox: "Inbox", "收件箱";
    inbox_empty: "Mentions, replies and invitations will appear here.", "提及、回复和邀请会显示在这里。";
    mark_all_seen: "Mark all as read", "全部标为已读";
    mentioned_you: "{} mentioned you in", "{} 提到了你：";
    replied_to_you: "{} replied to you in", "{} 回复了你：";
    annotated_yours: "{} left you an annotation in", "{} 给你留了批注：";
    invited_you: "{} added you to", "{} 邀请你加入：";
    waits_for_you: "{} is waiting for your answer in", "{} 正在等待你的确认：";
    run_failed_notice: "A run of {} failed:", "{} 的一次运行失败了：";
    handed_you: "{} made you the owner of", "{} 将对话移交给你：";
}
