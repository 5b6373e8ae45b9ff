//! What search says.

texts! {
    Search, search;

    placeholder: "Search by word or by meaning", "按关键词或语义搜索";
    lead: "Describe what was said, in English or Chinese. Put \"an exact phrase\" in quotes.",
        "用中文或英文描述要找的内容，不必与原文一致。给词句加上“引号”可精确匹配。";
    results: "Results", "搜索结果";
    one_result: "1 result", "1 条结果";
    many_results: "{} results", "{} 条结果";
    preview: "The conversation around the result", "结果的上下文";
    no_hits: "Nothing found. Try other words, or fewer.", "没有找到。换个说法，或少用几个词试试。";
    no_hits_with_filters: "Nothing found with these filters.", "在当前筛选条件下没有找到。";
    related: "Related conversations", "相关对话";

    // Filters
    filters: "Filters", "筛选";
    this_conversation: "This conversation", "仅此对话";
    author: "Author", "作者";
    kind: "Kind", "类型";
    any_kind: "Any kind", "全部类型";
    human: "People's messages", "成员消息";
    agent: "Model replies", "模型回复";
    summary: "Summary", "摘要";
    title: "Title", "标题";
    annotation: "Annotation", "批注";
    notes: "Notes", "笔记";
    file: "Attached file", "附件";
    tool: "Tool result", "工具结果";
    date: "Date", "时间";
    any_time: "Any time", "不限时间";
    past_day: "Past day", "一天内";
    past_week: "Past week", "一周内";
    past_month: "Past month", "一个月内";
    past_year: "Past year", "一年内";
    archive: "Archive", "归档";
    with_archived: "With archived", "含已归档";
    not_archived: "Not archived", "未归档";
    only_archived: "Only archived", "仅已归档";

    // Why search may miss something
    downloading: "Searching by word only while the model for meaning downloads: {}%.",
        "语义模型下载中（{}%），目前仅按关键词搜索。";
    loading: "Getting search by meaning ready…", "正在准备语义搜索…";
    unavailable: "Searching by word only. {}", "目前仅按关键词搜索：{}";
    off: "Searching by word only: search by meaning is turned off on this server.", "此服务器已关闭语义搜索，仅按关键词搜索。";
    behind: "{} messages can't be found by meaning yet.", "还有 {} 条消息暂不能按语义搜到。";
}
