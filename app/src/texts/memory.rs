//! What the context, summaries and the outline say.

texts! {
    Memory, memory;

    // The context of a reply
    context: "Context", "上下文";
    view_context: "What the model was given", "查看模型收到的内容";
    context_here: "Context at this point", "查看此处的上下文";
    context_at: "Context at #{}", "第 {} 条的上下文";
    context_now: "Context now", "当前上下文";
    recorded: "Exactly what the model was given.", "这正是模型收到的内容。";
    reconstructed: "A reconstruction. No model call was recorded here, so this is what the model would be given today.",
        "这是重建的内容：此处没有模型调用记录，以下是模型现在会收到的内容。";
    tokens: "{} tokens", "{} token";
    of_window: "About {} of the window's {} tokens", "约 {} token，窗口共 {} token";
    fullness: "The context is {}% full", "上下文已用 {}%";
    folds_after: "folds after {} messages", "超过 {} 条后折叠";
    instructions: "Instructions", "指令";
    summary: "Summary", "摘要";
    documents: "From knowledge documents", "来自知识文档";
    learnt: "Learnt in other conversations", "从其他对话中学到";
    files: "Attached files", "附件";
    extract: "Extracts", "要点摘取";
    corrections: "Corrections", "更正";
    pinned: "Pinned", "已固定";
    recent: "Recent messages", "最近的消息";
    recalled: "Recalled", "回想起";
    question: "Question", "问题";
    called: "Called", "调用";
    result: "Result", "结果";
    edited_since: "Edited since; this is today's wording", "此后被编辑过，这里是现在的内容";
    deleted_since: "Deleted since", "此后已删除";
    summary_erased: "Erased, because a message in it was edited or deleted", "已清除：其中有消息被编辑或删除";

    // The context now
    nothing_folded: "Nothing is folded yet, so the model is given every message.", "尚未折叠，模型会收到全部消息。";
    stands_for: "It stands for messages 1 to {}. Those that matter to a question are also recalled in full.",
        "代替第 1 至 {} 条消息；与问题相关的消息还会被原文回想。";
    extracts_from: "From #{} on it quotes messages, since no model has summed them up.", "第 {} 条起尚未经模型总结，以摘取的原句代替。";
    corrections_placeholder: "Say what the summary gets wrong or leaves out.", "写下摘要中有误或遗漏之处。";
    corrections_lead: "The model is given these with every question, and they outrank the summary.", "每次提问都会带上这些更正，其优先级高于摘要。";
    corrected_by: "Last changed by {}", "最后由 {} 修改";
    theirs: "Meanwhile it was changed to:", "期间已被改为：";
    pin: "Pin to the context", "固定到上下文";
    unpin: "Unpin from the context", "取消固定";
    no_pins: "Pin a message from its menu, and the model is always given it.", "在消息菜单中固定一条消息，模型每次都会收到它。";
    folding: "Folding", "折叠";
    usual_folding: "After 20 messages, keep 5 turns", "超过 20 条时保留 5 轮";
    long_folding: "After 80 messages, keep 50", "超过 80 条时保留 50 条";
    own_folding: "Other figures…", "自定义…";
    fold_after: "After messages", "消息数超过";
    keep: "Keep", "保留";
    unit: "Counted in", "单位";
    turns: "Turns", "轮";
    messages: "Messages", "条消息";

    // Summaries
    stage_summary: "Stage summary", "阶段摘要";
    catch_up: "Catch me up", "帮我跟上进度";
    catch_up_range: "Messages {}. Only you see this.", "第 {} 条消息，仅你可见。";
    summing_up: "The model is summing these up…", "模型正在总结…";
    only_extracts: "These are extracts, since no model could sum them up.", "模型未能总结，以下为摘取的原句。";
    nothing_to_sum_up: "There is nothing to sum up yet.", "暂无可总结的内容。";

    // The outline
    outline: "Outline", "大纲";
    no_outline: "Topics and decisions will appear here.", "话题和决定会显示在这里。";
    earlier_stages: "Earlier stages", "更早的阶段";
    stage: "Messages {}", "第 {} 条消息";
    topic: "Topic", "话题";
    correction: "Correction", "更正";
}
