//! What the library, its documents and the archive's settings say.

texts! {
    Library, library;

    // The library
    library: "Library", "知识库";
    search: "Search documents", "搜索文档";
    only_published: "Only published", "仅已发布";
    export: "Export", "导出";
    export_note: "Download these documents as a folder of Markdown files", "将这些文档下载为 Markdown 文件夹";
    none_yet: "No documents yet. A conversation becomes one when it is archived, or when you ask for it.",
        "还没有文档。对话归档后会生成文档，你也可以现在就生成。";
    none_published: "Nothing is published yet. A document's owner can publish it from its page.", "还没有已发布的文档。所有者可在文档页面发布。";
    none_found: "No document matches. Try other words.", "没有匹配的文档，请换个说法。";
    published: "Published", "已发布";
    untitled: "Untitled", "无标题";

    // Many at once
    make_many: "Make documents", "生成文档";
    make_lead: "Each conversation becomes a document for those who can read it. One that has a document gets it rebuilt, unless that is published.",
        "每个对话生成一份文档，能读对话的人即可阅读。已有的文档会重建，已发布的除外。";
    from_which: "From", "来源";
    those_ticked: "The conversations that I tick", "我勾选的对话";
    all_conversations: "All my conversations", "我的全部对话";
    tagged: "All tagged #{}", "带标签 #{} 的全部对话";
    recent_conversations: "Recent conversations", "最近的对话";
    nothing_to_make: "There is nothing to make a document from. Choose a conversation that has messages.", "没有可生成文档的对话。请选择有消息的对话。";
    making: "Making documents", "正在生成文档";

    // One document
    knowledge_document: "Knowledge document", "知识文档";
    open_document: "Open its document", "打开文档";
    document_text: "The document, in Markdown", "文档内容（Markdown）";
    done: "Done", "完成";
    actions: "More for this document", "此文档的更多操作";
    conversation: "Open the conversation", "打开对话";
    download: "Download as Markdown", "下载为 Markdown";
    rebuild: "Rebuild", "重建";
    rebuilt: "Rebuilt. What people wrote or changed was kept.", "已重建，大家写下或修改的内容均已保留。";
    empty: "This document is empty so far.", "这份文档目前是空的。";
    for_members: "Only the people in its conversation can read this.", "只有对话中的人可以阅读。";
    for_everyone: "Everyone with an account can read this, and sees your edits as you type.", "所有有账号的人都可以阅读，你的修改会即时可见。";
    only_document: "Its owner has published this. The conversation that it comes from is not open to you.", "所有者已发布此文档，其来源对话未向你开放。";
    outdated: "The conversation has changed since this was built.", "文档生成后，对话又有了变化。";
    summary_pending: "The model is writing the summary…", "模型正在撰写摘要…";
    summary_extract: "The summary is quoted from the messages. Rebuilding asks the model to write one.", "摘要摘自消息原文。重建时会请模型撰写。";
    publish: "Publish", "发布";
    publish_title: "Publish this document", "发布此文档";
    publish_lead: "Everyone with an account will be able to read and search it as it stands, and agents can draw on it. The conversation, its files and its later messages stay closed to them.",
        "所有有账号的人都能阅读和搜索它的当前内容，智能体也可以引用它。对话本身、附件和之后的消息仍不对他们开放。";
    publish_pending: "The model has not finished the summary. If you publish now, the present one stays.", "模型尚未写完摘要。现在发布将保留当前的摘要。";
    unpublish: "Stop publishing", "取消发布";
    republish_title: "Rebuild a published document", "重建已发布的文档";
    republish_warning: "Everyone with an account will see what is added from the conversation's newer messages, and its present title.",
        "所有有账号的人都会看到根据新消息添加的内容，以及对话现在的标题。";
    delete_title: "Delete this document", "删除此文档";
    delete_warning: "The document and everyone's edits to it will be gone. The conversation stays.", "文档及所有人的修改都将被删除，对话会保留。";

    // Settings
    archiving: "Archiving", "归档";
    idle_conversations: "Idle conversations", "闲置的对话";
    idle_lead: "An idle conversation is summed up in a knowledge document and archived, unless someone has pinned it. It can still be searched, and a new message brings it back.",
        "闲置的对话会被总结成知识文档并归档，有人置顶的除外。归档后仍可搜索，发送新消息即恢复。";
    idle_days: "Days without a message", "无消息的天数";
    idle_days_note: "Leave it empty to archive by hand only. Imported conversations count from their import.", "留空则只手动归档。导入的对话从导入时算起。";
    saved: "Saved.", "已保存。";
}
