//! What the settings of the built-in tools say.

texts! {
    ToolSettings, tool_settings;

    on_this_server: "On this server", "本服务器的工具";
    on: "On", "可用";
    off: "Off", "不可用";
    sandbox: "Sandbox", "沙箱";
    sandbox_on: "Commands run in a sandbox of each conversation's own.", "命令在每个对话各自的沙箱中运行。";
    sandbox_off: "Agents can't run commands, because they can't be isolated here.", "此处无法隔离命令，因此智能体不能运行命令。";
    programs: "It has a shell, and {}.", "可使用 shell 以及 {}。";
    only_shell: "It has only a shell. Install Python or Node on the server for more.", "目前只有 shell。可在服务器上安装 Python 或 Node。";
    chromium_on: "Agents can render pages and take screenshots.", "智能体可以渲染网页并截图。";
    chromium_off: "Install Chromium on the server for agents to render pages and take screenshots.", "在服务器上安装 Chromium 后，智能体即可渲染网页并截图。";
    web_search: "Web search", "网络搜索";
    search_on: "Agents search through {}.", "智能体通过 {} 搜索。";
    search_off: "Give a SearXNG address or a Brave key below.", "请在下方填写 SearXNG 地址或 Brave 密钥。";

    network: "Network", "网络";
    network_lead: "Tools reach the public web. Private, loopback and link-local addresses are refused unless they are listed here.",
        "工具可以访问公网。私有、回环和链路本地地址会被拒绝，除非列在这里。";
    allowed: "Allowed private addresses", "允许的私有地址";
    allowed_note: "One host, address or range on each line, with an optional port: wiki.internal:8080 or 10.1.0.0/16. Everyone's agents can reach them.",
        "每行一个主机、地址或网段，可带端口，如 wiki.internal:8080 或 10.1.0.0/16。所有人的智能体都能访问它们。";
    searxng: "SearXNG address", "SearXNG 地址";
    searxng_note: "Its JSON format must be switched on. It outranks Brave.", "须开启其 JSON 格式。优先于 Brave。";
    brave: "Brave Search key", "Brave Search 密钥";
    forget_brave: "Remove the stored key", "移除已保存的密钥";
    saved: "Saved.", "已保存。";
}
