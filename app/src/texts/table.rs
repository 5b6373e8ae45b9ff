//! What the interface says everywhere but in the features that have a table of their own.

texts! {
    Texts, texts;

    // Everywhere
    cancel: "Cancel", "取消";
    close: "Close", "关闭";
    copy: "Copy", "复制";
    delete: "Delete", "删除";
    edit: "Edit", "编辑";
    link: "Link", "链接";
    more: "More", "更多";
    people: "People", "成员";
    guest_name: "{} (guest)", "{}（访客）";
    unread: " unread", " 未读";
    loading: "Loading…", "加载中…";
    remove: "Remove", "移除";
    revoke: "Revoke", "撤销";
    save: "Save", "保存";
    one_message: "1 message", "1 条消息";
    messages: "{} messages", "{} 条消息";
    could_not_load: "This page could not be loaded", "页面加载失败";
    not_available: "Nothing to see here", "无法查看";
    go_home: "Back to Cothread", "返回 Cothread";
    no_page: "There is no page at this address.", "此地址没有对应的页面。";
    unreachable: "The server can't be reached. Check your connection and try again.", "无法连接服务器，请检查网络后重试。";
    proxy_refused_size: "A proxy in front of Cothread refused this as too large. Ask an admin to raise its limit.",
        "内容过大，被 Cothread 前的代理服务器拒绝。请管理员调高其上限。";
    reconnecting: "Connection lost. Reconnecting; nothing will be missed.", "连接已断开，正在重连；不会丢失任何内容。";

    // Getting in
    sign_in: "Sign in", "登录";
    sign_out: "Sign out", "退出登录";
    tagline: "Conversations with AI that your whole team can continue.", "与 AI 的对话，全团队都能接着聊。";
    sign_in_to_join: "Someone shared a conversation with you. Sign in to open it.", "有人与你分享了一个对话，登录后即可打开。";
    no_account: "No account, or forgot your password? Ask your admin for a link.", "没有账号或忘记密码？请向管理员索取链接。";
    name: "Name", "名字";
    password: "Password", "密码";
    choose_password: "Password (8 characters or more)", "密码（至少 8 个字符）";
    create_account: "Create account", "创建账号";
    set_up: "Set up Cothread", "初始化 Cothread";
    set_up_lead: "This first account is the admin, who invites everyone else.", "第一个账号是管理员，可邀请其他人加入。";
    invited: "You're invited", "你收到了邀请";
    invited_lead: "Choose the name that your colleagues will see.", "请填写同事将看到的名字。";
    reset_lead: "Choose a new password for {}.", "为 {} 设置新密码。";
    join: "Join conversation", "加入对话";
    join_lead: "{} invites you to read and continue this conversation.", "{} 邀请你查看并继续这个对话。";

    // The sidebar
    conversations: "Conversations", "对话";
    new_conversation: "New conversation", "新对话";
    recent: "Recent", "最近";
    shared: "Shared", "已共享";
    show_more: "Show more", "显示更多";
    no_conversations: "Your conversations will appear here.", "你的对话会显示在这里。";
    none_here: "Nothing here. Choose “Recent” to see everything.", "这里没有对话，选择“最近”可查看全部。";
    which_conversations: "Which conversations to list", "列出哪些对话";
    shelf_mine: "Mine", "我的";
    shelf_shared: "Shared with me", "与我共享";
    shelf_workspace: "Open to the workspace", "工作区公开";
    shelf_archived: "Archived", "已归档";
    shelf_trash: "Trash", "回收站";
    pinned: "Pinned", "置顶";
    pin: "Pin", "置顶";
    unpin: "Unpin", "取消置顶";
    archive: "Archive", "归档";
    unarchive: "Unarchive", "取消归档";
    is_archived: "Archived. It can still be searched, and a new message brings it back.", "已归档。仍可搜索，发送新消息即恢复。";
    lock: "Lock (read-only)", "锁定（只读）";
    unlock: "Unlock", "解锁";
    is_locked: "The owner has locked this conversation, so it is read-only.", "所有者已锁定此对话，目前只读。";
    tags: "Tags", "标签";
    edit_tags: "Edit tags", "编辑标签";
    tags_hint: "Separate them with commas. Every collaborator sees them.", "用逗号分隔，所有协作者可见。";
    any_tag: "Any tag", "不限标签";
    conversation_actions: "More for this conversation", "对话的更多操作";
    fork: "Fork from here", "从这里分叉";
    forked_from: "Forked from {}", "分叉自 {}";
    restore: "Restore", "恢复";
    erased_on: "To be erased on", "清除时间";
    purge: "Erase for good", "彻底删除";
    purge_conversation: "Erase this conversation for good?", "彻底删除此对话？";
    purge_warning: "“{}” will be erased, and so will its messages in forks. This can't be undone.",
        "“{}”将被清除，分叉中来自它的消息也会一并清除，且无法恢复。";
    toggle_sidebar: "Show or hide the sidebar", "显示或隐藏侧栏";
    skip_to_content: "Skip to content", "跳到正文";
    rename: "Rename", "重命名";
    title: "Title", "标题";
    leave: "Leave", "退出";
    leave_conversation: "Leave this conversation?", "退出此对话？";
    leave_warning: "You'll need a link to open “{}” again.", "退出后需通过链接才能再次打开“{}”。";
    delete_conversation: "Delete this conversation?", "删除此对话？";
    delete_conversation_warning:
        "“{}” will be gone for everyone at once. You can restore it from the trash for 30 days, except for links that need no sign-in.",
        "“{}”将立即对所有人消失。30 天内可从回收站恢复，但免登录的链接不会恢复。";
    home_title: "What are you working on?", "今天在忙什么？";
    home_lead: "A conversation is private until you share it.", "对话默认仅你可见，分享后同事即可加入。";
    home_import: "Import your history", "导入历史对话";

    // The composer
    message: "Message", "消息";
    audience: "Who it is for", "发给谁";
    ask_model: "Ask", "提问";
    ask_model_hint: "The model answers", "由模型回答";
    ask_placeholder: "Ask the model…", "向模型提问…";
    say_to_team: "Team", "团队";
    say_to_team_hint: "Speak to people without asking the model", "只对成员说，不让模型回答";
    say_placeholder: "Say something to the team; the model won't answer…", "对团队说点什么，模型不会回答…";
    send: "Send", "发送";
    stop: "Stop", "停止";
    replying_to: "Replying to {}", "回复 {}";
    quoting: "Quoting {}", "引用 {}";
    attach: "Attach files", "添加附件";
    attached_file: "Attached file", "附件";
    file_too_large: "A file is larger than the limit of {} MiB.", "有文件超过 {} MiB 的上限。";
    still_uploading: "A file is still uploading. Wait for it, or remove it.", "有文件还在上传，请等待或将其移除。";
    message_too_long: "This is longer than the limit of {} MiB. Split it into several messages.",
        "内容超过 {} MiB 的上限，请拆成多条消息。";
    starter_notice: "A tiny starter model is answering, and it is often wrong. ", "当前由很小的入门模型回答，它经常出错且只懂英文。";
    connect_model: "Connect a real model", "接入正式模型";
    ask_admin_for_model: "An admin can connect a real one in Settings.", "管理员可在设置中接入正式模型。";

    // Messages
    messages_label: "Messages", "消息列表";
    no_messages: "Nothing here yet. Ask the first question below.", "还没有消息，在下方提出第一个问题吧。";
    no_such_message: "There is no message #{} in this conversation.", "此对话中没有第 {} 条消息。";
    access_ended: "This conversation was deleted, or you were removed from it.", "此对话已被删除，或你已被移出。";
    load_older: "Earlier messages", "更早的消息";
    load_newer: "Later messages", "之后的消息";
    to_latest: "Latest", "最新消息";
    replied_in_thread: "{} replied in a thread", "{} 回复了一条消息";
    in_reply_to: "to #{}", "回复 #{}";
    link_to_message: "Link to this message", "此消息的链接";
    copy_text: "Copy text", "复制文本";
    copy_link: "Copy link", "复制链接";
    reply_in_thread: "Reply", "回复";
    another_reply: "Ask for another reply", "换一个回复";
    edit_hint: "The earlier wording is not kept.", "原文不会保留。";
    delete_message: "Delete this message?", "删除这条消息？";
    delete_message_warning: "It will be gone for everyone, and from search, excerpts, quotes, forks and the model's context.",
        "它将对所有人消失，也会从搜索、摘录、引用、分叉和模型的上下文中移除。";
    reasoning: "Reasoning", "思考过程";
    previous_reply: "Previous reply", "上一个回复";
    next_reply: "Next reply", "下一个回复";
    use_this_reply: "Use this reply", "选用此回复";
    reply_in_use: "The model remembers this one", "后续对话以此回复为准";
    sending: "Sending…", "发送中…";
    not_sent_yet: "Not sent yet; trying again", "尚未发出，正在重试";
    take_back: "Back to the composer", "放回输入框";
    queued_next: "Queued, next in line", "排队中，下一个";
    queued_behind: "Queued, {} ahead", "排队中，前面还有 {} 个";
    move_to_front: "Move to front", "移到最前";
    stopped: "Stopped", "已停止";
    edited: "Edited", "已编辑";
    to_the_team: "To the team", "发给团队";
    deleted: "This message was deleted.", "这条消息已删除。";
    cancelled: "Cancelled before the model answered.", "已在模型回答前取消。";
    ask_again: "Ask again", "重新提问";
    thinking: "Thinking…", "思考中…";
    downloading_starter: "Downloading the starter model, this once:", "正在下载入门模型（仅需一次）：";
    trying_again: "No answer yet. Trying again…", "暂未得到回答，正在重试…";
    model_failed: "The model could not answer", "模型未能回答";
    too_long_for_model: "This is too long for the model. Shorten it and retry.", "内容超出模型的长度上限，请缩短后重试。";
    retry: "Retry", "重试";
    model_settings: "Model settings", "模型设置";
    cut_short: "This reply reached the length limit. Ask the model to go on.", "回复已达长度上限，可以让模型继续。";
    filtered: "The provider's content filter ended this reply.", "此回复被服务商的内容过滤中止。";
    model: "Model", "模型";

    // Search
    search: "Search", "搜索";

    import: "Import", "导入";
    uploading: "Uploading:", "上传中：";

    // Settings
    settings: "Settings", "设置";
    account: "Account", "账号";
    appearance: "Appearance", "外观";
    theme: "Theme", "主题";
    theme_system: "System", "跟随系统";
    theme_light: "Light", "浅色";
    theme_dark: "Dark", "深色";
    language: "Language", "语言";
    password_lead: "Changing it signs out your other browsers.", "修改后，其他浏览器将退出登录。";
    current_password: "Current password", "当前密码";
    new_password: "New password", "新密码";
    change_password: "Change password", "修改密码";
    password_changed: "Your password has been changed.", "密码已修改。";
    shown_once: "Copy it now: it won't be shown again.", "请立即复制，之后不会再显示。";
    admin: "Admin", "管理员";
    disable: "Disable", "停用";
    enable: "Enable", "启用";
    disabled: "Disabled", "已停用";
    invite: "Invite", "邀请";
    invite_lead: "Each link makes one account, and works for a week.", "每个链接可创建一个账号，一周内有效。";
    create_invitation: "Create invitation", "创建邀请";
    as_admin: "As an admin", "设为管理员";
    open_invitation: "Open invitation", "待接受的邀请";
    open_admin_invitation: "Open invitation, as an admin", "待接受的管理员邀请";
    expires: "Expires", "到期：";
    withdraw: "Withdraw", "撤回";
    people_lead: "For a forgotten password, run “cothread user reset-password NAME” on the server.",
        "有人忘记密码时，请在服务器上运行“cothread user reset-password 名字”。";
    models: "Models", "模型";
    model_in_use: "The model that answers", "当前使用的模型";
    starter_in_use: "{} is a tiny starter model that runs on this server. Add a provider for useful answers.",
        "{} 是在本服务器上运行的入门小模型。添加服务商后才能得到有用的回答。";
    model_from_environment: "{} was set when the server started (COTHREAD_MODEL), and outranks any provider here.",
        "{} 由服务器启动时指定（COTHREAD_MODEL），优先于此处的服务商。";
    in_use: "In use", "使用中";
    use_this_model: "Use", "使用";
    add_provider: "Add a provider", "添加服务商";
    add_provider_lead: "Conversations are sent to the provider in use. Keys are stored encrypted and never shown again.",
        "对话内容会发送给正在使用的服务商。密钥加密保存，且不再显示。";
    compatible_server: "OpenAI-compatible", "OpenAI 兼容服务";
    remove_provider_warning: "{} and its key will be removed.", "将移除 {} 及其密钥。";
    address: "Address", "地址";
    api_key: "API key", "API 密钥";
    key_hint: "Leave empty if it needs none", "不需要密钥则留空";
    key_is_stored: "Stored; type to replace it", "已保存，输入可替换";
    list_models: "List models", "获取列表";
    test: "Test", "测试";
    asking_provider: "Asking the provider…", "正在连接服务商…";
    models_listed: "The provider has {}. Pick one in the Model field.", "服务商提供 {}，请在“模型”一栏中选择。";
    one_model: "1 model", "1 个模型";
    n_models: "{} models", "{} 个模型";
    test_passed: "It answered in {} ms: {}", "模型在 {} 毫秒内回答：{}";
    window: "Context window (tokens)", "上下文窗口（token）";
    temperature: "Temperature", "温度";
    model_default: "The model's own", "模型默认值";
}
