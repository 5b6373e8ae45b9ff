//! Runs and their replay.

texts! {
    Runs, runs;

    runs: "Runs", "运行";
    history: "History", "历史";
    new_task: "New task", "新建任务";
    task_lead: "An agent works on it once, while you do something else.", "智能体会在后台执行一次，你可以去做别的事。";
    instruction: "Instruction", "指令";
    files: "Files", "文件";
    start: "Start", "开始";
    status: "Status", "状态";
    any_status: "Any status", "不限状态";
    app: "App", "应用";
    any_app: "Any app or task", "不限应用或任务";
    this_app: "The chosen app", "所选应用";
    one_trigger: "From one trigger", "来自某个触发器";
    no_runs: "No runs yet. Run an app, or give an agent a task.", "还没有运行记录。可以运行一个应用，或给智能体一个任务。";
    none_match: "No run matches these filters.", "没有符合筛选条件的运行。";

    waiting: "Waiting", "等待中";
    running: "Running", "运行中";
    completed: "Completed", "已完成";
    failed: "Failed", "失败";
    cancelled: "Cancelled", "已取消";
    needs_you: "Waiting for you", "等待你处理";

    by_person: "By hand", "手动";
    by_schedule: "Schedule", "定时";
    by_webhook: "Webhook", "Webhook";
    by_tag: "Tagged conversation", "对话被加标签";
    by_archiving: "Archived conversation", "对话被归档";
    by_delegation: "Delegated", "委派";

    tokens: "{} tokens", "{} token";
    seconds: "{} s", "{} 秒";
    minutes: "{} min", "{} 分";
    created: "Created ", "创建于 ";
    finished: "Finished ", "结束于 ";
    cancel: "Cancel run", "取消运行";
    rerun: "Run again", "重新运行";
    ask_again_there: "Ask again in its conversation", "回到原对话重新提问";

    // A run's page
    open_app: "Open the app", "查看应用";
    source: "Where it came from", "查看来源";
    show: "What to show", "显示内容";
    result: "Result", "结果";
    not_started: "It starts as soon as there is room.", "有空闲时会立即开始。";
    was_cancelled: "This run was cancelled.", "此运行已取消。";
    has_failed: "This run failed", "此运行失败了";
    debug: "Debug in chat", "在对话中调试";
    debug_note: "Opens a conversation with its inputs, output so far, trace and error.", "打开一个对话，带上它的输入、已有输出、执行过程和错误。";
    continue_in_chat: "Continue in chat", "在对话中继续";
    as_conversation: "Open as a conversation", "以对话形式打开";
    delete_run: "Delete this run?", "删除此运行？";
    delete_run_warning: "It will be moved to the trash, with its output and files.", "它将连同输出和文件一起移入回收站。";
    is_a_run: "This is the record of a run, so it is read-only.", "这是一次运行的记录，因此只读。";
    open_run: "Open the run", "查看运行";

    // Replay
    replay: "Replay", "回放";
    timeline: "Timeline", "时间线";
    previous_step: "Previous step", "上一步";
    next_step: "Next step", "下一步";
    replay_keys: "The arrow keys step through it.", "可用方向键逐步查看。";
    text: "Reply", "回复";
    call: "Call: {}", "调用：{}";
    call_result: "Result: {}", "结果：{}";
    call_failed: "Failed: {}", "失败：{}";
    error: "Error", "错误";
    see_all: "This is only the start. See all of it", "此处只显示开头，查看全部";
    delegated_run: "Open the run that it started", "查看它启动的运行";
}
