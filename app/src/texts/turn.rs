//! What a reply says of its tools, its requests and its limits.

texts! {
    Turn, turn;

    // Calls
    queued: "Queued", "排队中";
    running: "Running…", "运行中…";
    waiting: "Waiting", "等待中";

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
