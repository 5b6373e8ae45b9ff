//! What the pages of agents and skills say.

texts! {
    AgentPages, agent_pages;

    agent: "Agent", "智能体";
    agents: "Agents", "智能体";
    skills: "Skills", "技能";
    connections: "Connections", "连接";
    tools: "Tools", "工具";
    description: "Description", "描述";
    for_everyone: "Shared with everyone", "与所有人共享";

    // The list
    workspace_agents: "The workspace's agents", "工作区的智能体";
    agents_lead: "An agent is a model with instructions, tools and limits. Everyone here can use each of them.",
        "智能体是配有指令、工具和限额的模型，工作区的每个人都可以使用。";
    new_agent: "New agent", "新建智能体";
    edit_agent: "Edit agent", "编辑智能体";
    default_agent: "The default agent", "默认智能体";
    made_by: "Made by {}", "由 {} 创建";
    start_conversation: "Start a conversation", "开始对话";
    delete_agent: "Delete this agent?", "删除此智能体？";
    delete_agent_warning: "{} and what it has learnt will be deleted. Its conversations go on with the default agent.",
        "将删除 {} 及其记忆，它的对话会改用默认智能体。";

    // The form
    name_note: "Start a question with @ and this name to have it answer that one turn.", "以 @ 加此名字开头提问，即可让它回答这一轮。";
    instructions_placeholder: "What it is for, how it should work, and how it should answer.", "它的用途、工作方式和回答风格。";
    workspace_model: "The workspace's model", "工作区当前的模型";
    habits: "Way of working", "工作方式";
    plan: "Write a plan first, then work through it", "先写计划，再逐步执行";
    learns: "Learn from conversations when they end", "对话结束时从中学习";
    more_settings: "More settings", "更多设置";
    all_skills: "Every skill that the asker has", "提问者的全部技能";
    all_connections: "Every connection that the asker has", "提问者的全部连接";
    none_to_choose: "You have none to choose from, so it will use none.", "你还没有可选的项目，因此它不会使用任何一项。";
    context_limit: "Context limit (tokens)", "上下文上限（token）";
    recall: "Recall folded messages that matter to a question", "回想与问题相关的已折叠消息";
    usual_folding: "Fold messages as usual", "按常规方式折叠消息";
    turn_limits: "Limits for one turn", "每一轮的限额";
    token_budget: "Token budget", "token 预算";
    max_steps: "Maximum steps", "最多步数";
    timeout: "Timeout (seconds)", "超时（秒）";

    // Memory
    memory: "Memory", "记忆";
    memory_lead: "What {} has learnt in conversations that you take part in.", "{} 从你参与的对话中学到的内容。";
    nothing_learnt: "Nothing yet. It learns when a conversation is ended, or has been idle for 30 minutes.",
        "暂无内容。对话结束或闲置 30 分钟后，它会从中学习。";
    memory_off: "Nothing, since it doesn't learn. Its owner can switch that on by editing it.", "它未开启学习，因此没有记忆。所有者可在编辑时开启。";
    personal: "About you; used only in your private conversations", "关于你，仅用于你的私人对话";
    learning: "What it remembers", "记住的内容";
    edit_learning: "Correct this", "更正这条记忆";
    delete_learning: "Forget this?", "删除这条记忆？";
    delete_learning_warning: "The agent will no longer know: “{}”", "智能体将不再记得：“{}”";

    // Skills
    your_skills: "Your skills", "你的技能";
    skills_lead: "A skill is instructions for one kind of task. The model sees its description, and loads the rest when it needs it.",
        "技能是针对某类任务的指令。模型先看到描述，需要时才加载其余内容。";
    no_skills: "No skills yet. Write one, or install one below.", "还没有技能。可以编写一个，或在下方安装。";
    write_skill: "Write a skill", "编写技能";
    edit_skill: "Edit skill", "编辑技能";
    skill_description_note: "Say what it does and when to use it. The model chooses by this alone.", "写明它做什么、何时使用。模型只根据这段话来选择。";
    on: "On", "启用";
    switched_off: "Switched off by an admin", "已被管理员停用";
    files: "Files ({})", "文件（{}）";
    delete_skill: "Delete this skill?", "删除此技能？";
    delete_skill_warning: "{} and its files will be deleted.", "将删除 {} 及其文件。";
    install: "Install skills", "安装技能";
    install_lead: "Each replaces a skill of yours that has the same name.", "同名的已有技能会被替换。";
    choose_skill: "Choose a file, or drop it here", "选择文件，或拖放到这里";
    skill_formats: "A zip of skill folders, up to 16 MiB, or one SKILL.md", "技能文件夹的 zip（最大 16 MiB），或单个 SKILL.md";
    installing: "Installing…", "安装中…";
    installed: "Installed: {}", "已安装：{}";
}
