//! What a reply says of its tools, its requests and its limits.

texts! {
    Turn, turn;

    // Calls
    queued: "Queued", "排队中";
    running: "Running…", "运行中…";
    waiting: "Waiting", "等待中";

    run_command: "Run a command", "运行命令";
    fetch_url: "Fetch a page", "获取网页";
    render_page: "Render a page", "渲染网页";
    search_web: "Search the web", "搜索网络";
    search_history: "Search the history", "搜索历史对话";
    read_file: "Read a file", "读取文件";
    delegate: "Delegate a task", "委派任务";
    propose_app: "Propose an app", "起草应用";
    load_skill: "Load a skill", "加载技能";
    update_plan: "Update the plan", "更新计划";
    plan: "Plan", "计划";
    step_done: "Done: ", "已完成：";
    step_open: "To do: ", "待完成：";

    // Requests
    needs_approval: "Your approval is needed", "需要你的批准";
    needs_authorising: "Authorise {} to go on", "授权 {} 后才能继续";
    awaits_approval: "Waiting for {} to approve", "等待 {} 批准";
    awaits_authorising: "Waiting for {} to authorise a connection", "等待 {} 授权连接";
    may_write: "This acts in your name, and may change something.", "此操作将以你的名义执行，可能会修改数据。";
    only_reads: "This acts in your name, and only reads.", "此操作将以你的名义执行，仅读取数据。";
    authorise_lead: "You'll sign in to the service and come back here. If you skip, the agent goes on without it.",
        "你将前往该服务登录，然后回到这里。若跳过，智能体会在没有它的情况下继续。";
    connection: "Connection", "连接";
    action: "Action", "操作";
    seen_by_you: "Only you will see the result.", "结果仅你可见。";
    seen_by: "Others will see the result: {}.", "其他人也会看到结果：{}。";
    seen_more_widely: "Anyone who opens this conversation through the workspace or a link, or reads it in a chat service, may see the result.",
        "通过工作区、链接或聊天服务查看此对话的人都可能看到结果。";
    approve: "Approve", "批准";
    decline: "Decline", "拒绝";
    authorise: "Authorise", "授权";
    skip: "Skip", "跳过";
    stop_reply: "Stop this reply", "停止此回复";
    approved_by: "Approved by {}", "{} 已批准";
    declined_by: "Declined by {}", "{} 已拒绝";
    authorised_by: "Authorised by {}", "{} 已授权";
    skipped_by: "Skipped by {}", "{} 已跳过";
    expired: "Expired before {} answered", "{} 未及时答复，已过期";

    // Files
    preview: "Preview", "预览";
    preview_of: "Preview {}", "预览 {}";
    no_text: "No text was read from this file. Download it to open it.", "未能从此文件读出文字，请下载后打开。";

    // Limits
    over_budget: "This turn used up its token budget", "本轮已用完 token 预算";
    over_budget_remedy: "Ask the agent to go on, or raise its token budget.", "可以让智能体继续，或调高它的 token 预算。";
    too_many_steps: "This turn reached its limit of steps", "本轮已达步数上限";
    too_many_steps_remedy: "Ask the agent to go on, or allow it more steps.", "可以让智能体继续，或调高它的步数上限。";
    timed_out: "This turn ran out of time", "本轮已超时";
    timed_out_remedy: "Ask for a smaller piece of the work, or give the agent more time.", "可以把任务拆小，或调高智能体的时限。";
    no_allowance: "The token allowance is used up", "token 额度已用完";
    no_allowance_remedy: "An admin can raise a monthly limit. The conversation's owner can raise the budget for guests, under Share.",
        "管理员可调高每月上限；对话所有者可在“分享”中调高访客预算。";
    agent_settings: "Agent settings", "智能体设置";
}

/// A built-in tool in the reader's words. A connection's tool loses the hash that keeps its name unique.
pub fn tool_name(name: &str) -> String {
    let (t, is_hash) = (turn(), |end: &str| end.len() == 12 && end.bytes().all(|byte| byte.is_ascii_hexdigit()));
    match name {
        "run_command" => t.run_command,
        "fetch_url" => t.fetch_url,
        "render_page" => t.render_page,
        "search_web" => t.search_web,
        "search_history" => t.search_history,
        "read_file" => t.read_file,
        "delegate" => t.delegate,
        crate::wire::PROPOSE_APP => t.propose_app,
        "load_skill" => t.load_skill,
        "update_plan" => t.update_plan,
        other => other.rsplit_once('_').filter(|(_, end)| is_hash(end)).map_or(other, |(start, _)| start),
    }
    .to_owned()
}
