//! What todos say.

texts! {
    Todos, todos;

    todos: "Todos", "待办";
    open: "Open", "未完成";
    done: "Done", "已完成";
    rules: "Rules", "规则";
    only_mine: "Only those assigned to me", "只看分配给我的";
    none_open: "Nothing to do. A question that keeps coming up shows here, and any message's menu has Make a todo.",
        "暂无待办。反复出现的问题会显示在这里，也可以在任意消息的菜单中选择“创建待办”。";
    none_done: "Todos that are marked as done show here.", "标记为已完成的待办会显示在这里。";
    asked_once: "Recurring question", "反复出现的问题";
    asked_times: "Asked {} times", "已被问到 {} 次";
    made_by: "Made by {}", "由 {} 创建";
    assigned_to: "Assigned to {}", "负责人：{}";
    all_occurrences: "All {} occurrences", "查看全部 {} 次";
    no_text: "A message with no text", "没有文字的消息";
    mark_done: "Mark as done", "标记为完成";
    reopen: "Reopen", "重新打开";
    reassign: "Reassign", "转交";
    assignee: "Assignee", "负责人";
    who_can: "Only people who can read its messages are listed. To add someone, share those conversations with them.",
        "这里只列出能查看相关消息的人。如需添加，请先与对方共享这些对话。";

    make: "Make a todo", "创建待办";
    note: "What is to be done? (optional)", "需要做什么？（可选）";
    automatic: "The person responsible for a tag, else the owner", "标签负责人，若无则为所有者";
    made: "The todo is assigned to {}.", "待办已分配给 {}。";
    see_it: "See the todo", "查看待办";
    gave_you: "{} gave you a todo from", "{} 给你分配了一项待办，来自";

    recurring: "Recurring questions", "反复出现的问题";
    recurring_lead: "When the same question keeps coming up, one todo is made for it. Imported messages don't count.",
        "同一个问题反复出现时，会为它创建一项待办。导入的消息不计入。";
    enabled: "Make todos from recurring questions", "根据反复出现的问题创建待办";
    times: "Times asked", "提问次数";
    days: "Within days", "天数范围";
    saved: "Saved.", "已保存。";
    responsible: "People responsible for tags", "标签负责人";
    responsible_lead: "A todo from a conversation with one of these tags goes to its person, if they can read the messages. Any other goes to the conversation's owner.",
        "来自带有这些标签的对话的待办，会分配给相应的负责人（前提是对方能查看这些消息）；其余分配给对话的所有者。";
    nobody_responsible: "Nobody is responsible for a tag yet.", "还没有设置标签负责人。";
    tag: "Tag", "标签";
    person: "Person's name", "负责人的名字";
    add: "Add", "添加";
}
