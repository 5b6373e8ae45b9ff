//! What roles, links and excerpts say.

texts! {
    Sharing, sharing;

    share: "Share", "分享";
    people_here: "In this conversation", "对话成员";
    invite_them: "Invite a colleague who has no account", "邀请还没有账号的同事";
    newcomer_link: "This one-time link makes their account and leads them here. It works for a week.",
        "此一次性链接可为对方创建账号并引导其加入本对话，一周内有效。";
    admin_can_invite: "An admin can invite a colleague who has no account.", "没有账号的同事可由管理员邀请。";
    create_link: "Create link", "创建链接";
    only_this_computer: "This address works only on this computer. For colleagues, start Cothread with --listen and --public-url.",
        "此地址仅在本机有效。要让同事访问，请用 --listen 和 --public-url 启动 Cothread。";
    owner: "Owner", "所有者";
    collaborator: "Collaborator", "协作者";
    you: "{} (you)", "{}（你）";
    visitor: "Visitor", "访问者";

    // People
    add_by_name: "Add someone by name", "输入名字添加成员";
    add: "Add", "添加";
    add_named: "Add {}", "添加 {}";
    role: "Role", "角色";
    role_of: "Role of {}", "{} 的角色";
    visitor_of: "Visitor: {}", "访问者：{}";
    open_to_workspace: "Open it to everyone in the workspace", "对工作区所有人开放";
    everyone_collaborates: "Everyone with an account can read and continue it, whatever their role here.",
        "所有有账号的人都可以查看并继续对话，不受此处角色限制。";
    make_owner: "Make owner…", "设为所有者…";
    hand_over: "Hand over", "移交";
    hand_over_warning: "You'll become a collaborator.", "你将成为协作者。";
    remove_guest_warning: "To keep them out, revoke the link too.", "如需阻止其再次加入，请同时撤销链接。";

    // Links
    shares: "Shares", "分享";
    links: "Links", "链接";
    link_lead: "A link lets people read all of this conversation and continue it. An excerpt shows only what you choose.",
        "通过链接加入的人可以查看全部内容并继续对话；摘录只展示你选定的内容。";
    shares_lead: "Every link to your conversations. Revoking one ends the access that it gave.",
        "你的对话的全部链接。撤销后，通过它获得的访问权限随即失效。";
    no_links: "You have made no links. Open a conversation and choose Share.", "你还没有创建链接。打开对话并点击“分享”即可。";
    who_can_open: "Who can open it", "谁可以打开";
    signed_in: "Signed-in people", "已登录的人";
    anyone: "Anyone with the link", "任何有链接的人";
    expires: "Expires", "有效期至";
    expired: "Expired", "已过期";
    never: "Never", "永久";
    in_an_hour: "In an hour", "1 小时后";
    in_a_day: "In a day", "1 天后";
    in_a_week: "In a week", "7 天后";
    in_a_month: "In 30 days", "30 天后";
    link_password: "Password", "密码";
    has_password: "Password", "有密码";
    none: "None", "无";
    can_continue: "Read and continue", "可查看并继续";
    comma: ", ", "，";
    no_use: "Not used yet", "尚未使用";
    one_use: "Used once", "已使用 1 次";
    n_uses: "Used {} times", "已使用 {} 次";
    revoke_warning: "Everyone who came by it loses access.", "通过它访问的人都将失去权限。";

    // Making an excerpt
    excerpt: "Excerpt", "摘录";
    live_excerpt: "Live excerpt", "实时摘录";
    share_excerpt: "Share an excerpt", "分享摘录";
    chosen_messages: "Messages", "消息";
    tick_messages: "Tick the messages to share", "勾选要分享的消息";
    all: "All", "全部";
    bad_range: "Write numbers from 1 to {}, such as 2-5, 8.", "请填写 1 到 {} 之间的编号，例如 2-5, 8。";
    choose_messages: "Tick at least one message.", "请至少勾选一条消息。";
    hidden: "Hidden", "隐藏内容";
    hide: "Hide", "隐藏";
    text_to_hide: "Other text to hide", "其他要隐藏的文字";
    secrets_lead: "These look like secrets. Untick one to show it.", "以下内容疑似机密，取消勾选即可显示。";
    no_secrets: "No likely secrets were found. Read the preview all the same.", "未发现疑似机密，仍请通读预览。";
    hides_nothing: "Not found: ", "未找到：";
    kind_key: "Key", "密钥";
    kind_password: "Password", "密码";
    kind_email: "E-mail", "邮箱";
    kind_phone: "Phone", "电话";
    include_text_file: "Include {}, with the same text hidden", "包含 {}（同样隐藏上述内容）";
    include_other_file: "Include {} as it is; nothing in it can be hidden", "原样包含 {}（无法隐藏其中内容）";
    follow_live: "Also show new messages, with their likely secrets hidden", "同时展示之后的新消息，并隐藏其中的疑似机密";
    visitor_sees: "What the visitor gets", "访问者看到的内容";
    visitor_sees_lead: "Exactly what the visitor gets. Select text to hide it.", "访问者看到的就是这些。选中文字即可隐藏。";
    from_the_start: "Back to the start", "回到开头";

    // For visitors and guests
    shared_excerpt: "Shared excerpt", "对话摘录";
    excerpt_lead: "An excerpt of a conversation with an AI. Its owner may have left out messages and hidden some text.",
        "这是一段与 AI 对话的摘录，所有者可能省略了部分消息或隐藏了部分文字。";
    nothing_yet: "Nothing here yet. New messages will appear as they are finished.", "暂无内容，新消息完成后会显示在这里。";
    withheld: "A message was withheld, because it has been edited or deleted since.", "一条消息因此后被编辑或删除而不再显示。";
    password_lead: "This link has a password. Ask the person who sent it.", "此链接设有密码，请向分享者索取。";
    wrong_password: "That is not the password.", "密码不正确。";
    too_many_tries: "There have been too many attempts. Wait a minute and try again.", "尝试次数过多，请稍后再试。";
    open: "Open", "打开";
    your_name: "Your name", "你的名字";
    sign_in_instead: "Have an account? Sign in first", "已有账号？请先登录";
    guest_title: "You're a guest here", "你正以访客身份使用";
    guest_lead: "The sidebar lists what was shared with you. For anything else, ask an admin for an account.",
        "侧栏中是与你分享的内容。如需更多功能，请向管理员申请账号。";
}
