//! What importing, exporting, tokens and tool calls say.

texts! {
    Transfer, transfer;

    // Import
    import_lead: "Imported conversations are private to you. Importing a file again adds only what is new.",
        "导入的对话仅你可见。重复导入同一文件只会添加新内容。";
    choose_files: "Choose files, or drop them here", "选择文件，或拖放到这里";
    import_formats: "A zip, JSON or JSON Lines file of up to 4 GiB. The format is told from its content.",
        "zip、JSON 或 JSON Lines 文件，最大 4 GiB。格式会根据内容自动识别。";
    importing: "Importing:", "导入中：";
    file_of: "File {} of {}", "第 {} 个文件，共 {} 个";
    imported: "Imported {} in {}", "已导入 {}，共 {}";
    brought_up_to_date: "Brought {} up to date", "已更新 {}";
    one_conversation: "1 conversation", "1 个对话";
    n_conversations: "{} conversations", "{} 个对话";
    n_new: "{} new", "新增 {} 条";
    nothing_new: "Everything was here already", "这些内容都已导入过";
    nothing_imported: "Nothing could be imported", "没有可导入的内容";
    left_out: "Left out", "未导入的内容";
    and_more: "and {} more", "另有 {} 项";
    show_more: "Show more", "显示更多";
    sources: "Where to find your history", "历史对话在哪里";
    from_chatgpt: "Settings → Data controls → Export data. Choose the zip as it comes.",
        "设置 → 数据管理 → 导出数据。直接选择下载的压缩包。";
    from_claude: "Settings → Privacy → Export data. Choose the zip as it comes.", "Settings → Privacy → Export data。直接选择下载的压缩包。";
    from_open_webui: "Settings → Data Controls → Export Chats.", "设置 → 数据 → 导出对话。";
    from_librechat: "A conversation's menu → Export, as JSON.", "对话菜单 → 导出，类型选 JSON。";
    from_claude_code: "The .jsonl files under ~/.claude/projects.", "~/.claude/projects 下的 .jsonl 文件。";
    from_codex: "The .jsonl files under ~/.codex/sessions.", "~/.codex/sessions 下的 .jsonl 文件。";
    from_sharegpt: "A data set, as JSON or JSON Lines.", "JSON 或 JSON Lines 格式的数据集。";
    from_cothread: "A conversation's JSON export, or the zip of everything.", "单个对话的 JSON 导出，或全部对话的压缩包。";
    plain_format: "From anywhere else", "从其他来源导入";
    plain_format_lead: "Write one message on each line. The time and the role are optional.", "每行一条消息，time 和 role 可省略。";
    plain_format_sample: r#"{"conversation": "Title", "author": "Name", "text": "Hello", "time": "2026-05-08T13:56:00Z", "role": "user"}"#,
        r#"{"conversation": "标题", "author": "名字", "text": "你好", "time": "2026-05-08T13:56:00Z", "role": "user"}"#;

    // Export
    export: "Export", "导出";
    save_a_copy: "Save a copy", "保存副本";
    markdown: "Markdown", "Markdown";
    markdown_note: "For a wiki or a repository. Files are only named.", "适合放进知识库或代码仓库。附件只列出名称。";
    html: "Web page", "网页";
    html_note: "One file that opens anywhere, with pictures and files inside.", "单个文件，随处可打开，内含图片和附件。";
    json: "JSON", "JSON";
    json_note: "Can be imported again with nothing lost.", "可无损地再次导入。";
    your_data: "Your data", "你的数据";
    export_all: "Export everything", "导出全部";
    export_all_note: "One zip of every conversation that you own, as JSON and Markdown, with its files.",
        "把你拥有的全部对话打包为一个压缩包，含 JSON、Markdown 和附件。";

    // Tokens
    api_tokens: "API tokens", "API 令牌";
    api_tokens_lead: "A token lets a program act as you.", "程序持有令牌即可以你的身份操作。";
    token_label: "What it is for", "用途";
    access: "Access", "权限";
    read_and_write: "Read and write", "读写";
    read_only: "Read only", "只读";
    in_a_year: "In a year", "一年后";
    made_at: "made ", "创建于 ";
    expires_at: "expires ", "到期时间 ";
    expired_at: "expired ", "已过期 ";
    create_token: "Create token", "创建令牌";
    revoke_token_warning: "Programs that use “{}” will stop working.", "使用“{}”的程序将无法继续工作。";
    connecting: "Terminal and agents", "终端与智能体";
    connecting_lead: "Put a token from above in place of TOKEN.", "请把 TOKEN 换成上面创建的令牌。";
    terminal: "Command line", "命令行";
    mcp: "MCP server (Streamable HTTP)", "MCP 服务器（Streamable HTTP）";
    api_reference: "API reference", "API 参考";

    // Tool calls
    tool_failed: "Failed", "失败";
    no_result: "No result", "无结果";
    tool_input: "Input", "输入";
    tool_output: "Output", "输出";
}
