//! What the status bar says, and the settings of a conversation that concern its agent.

texts! {
    Equipment, equipment;

    bar: "What the agent has", "智能体配置";
    agent: "Agent", "智能体";
    agent_named: "Agent: {}", "智能体：{}";
    agent_lead: "The one you choose answers everyone here. Start a question with @ and another's name to ask it for one turn.",
        "所选智能体会回答这里的所有人。以 @ 加其他智能体的名字开头提问，可让它回答一轮。";
    its_tools: "Its tools: {}", "可用工具：{}";
    manage_agents: "Manage agents", "管理智能体";
    skills: "Skills", "技能";
    skills_lead: "The agent loads one when it needs it.", "智能体会在需要时加载技能。";
    no_skills: "This agent has no skills for your questions.", "回答你的问题时，此智能体没有可用的技能。";
    manage_skills: "Manage skills", "管理技能";
    connections: "Connections", "连接";
    connections_lead: "Your questions use these in your name. Anything that may write waits for your approval.",
        "你的提问会以你的名义使用这些连接；可能写入的操作须经你批准。";
    no_connections: "This agent has no connections for your questions.", "回答你的问题时，此智能体没有可用的连接。";
    manage_connections: "Manage connections", "管理连接";
    authorised: "Authorised", "已授权";

    // Ending
    end: "End", "结束";
    end_conversation: "End this conversation?", "结束此对话？";
    end_lead: "If the agent's memory is on, it notes what is worth keeping. The sandbox is emptied, but attached files stay. You can still go on afterwards.",
        "若智能体开启了记忆，它会记下值得保留的内容。沙箱将被清空，附件会保留。之后仍可继续对话。";

    // Sharing
    guests: "Guests' questions", "访客的提问";
    guest_tools: "Let them run commands and use the web", "允许运行命令和访问网络";
    guest_budget: "Tokens that they may use in all", "可使用的 token 总量";
    saved: "Saved", "已保存";
    outside_replies: "These replies drew on other conversations, an agent's memory or a connection. Look at them before you share:",
        "这些回复用到了其他对话、智能体的记忆或连接，分享前请先查看：";
}
