//! What the settings of connections say.

texts! {
    Connections, connections;

    yours: "Your connections", "你的连接";
    lead: "Outside services whose tools an agent can use when you ask it. Each person authorises them for themselves.",
        "你提问时，智能体可以使用这些外部服务的工具。每个人需各自授权。";
    none: "No connections yet. Add one below.", "还没有连接，请在下方添加。";
    authorise: "Authorise", "授权";
    authorised: "Authorised", "已授权";
    not_authorised: "Not authorised", "未授权";
    not_authorised_because: "The connection was not authorised. {}", "连接未能授权：{}";
    refresh: "Refresh tools", "刷新工具";
    refreshed: "The tools of {} are up to date.", "{} 的工具已更新。";
    one_tool: "1 tool", "1 个工具";
    tools: "{} tools", "{} 个工具";
    only_reads: "Only reads", "只读";
    approval_note: "Every call waits for its asker's approval, except that a tool which an admin has marked as only reading may run at once in a private conversation.",
        "每次调用都需提问者批准；只有管理员标为只读的工具，才可能在私人对话中直接运行。";
    remove: "Remove this connection?", "移除此连接？";
    remove_warning: "{} will be removed, with everyone's tokens for it.", "将移除 {} 以及所有人对它的令牌。";

    // Adding one
    add: "Add a connection", "添加连接";
    add_lead: "Secrets and tokens are stored encrypted, and are never shown again or given to the model.",
        "密钥和令牌加密保存，不再显示，也不会提供给模型。";
    add_it: "Add", "添加";
    mcp: "MCP server", "MCP 服务器";
    command_kind: "MCP command", "MCP 命令";
    web_api: "OAuth web API", "OAuth 网络接口";
    redirect_note: "If the service asks for a redirect address, give it this one:", "如果服务要求填写回调地址，请使用：";
    copy_redirect: "Copy the redirect address", "复制回调地址";
    mcp_note: "It must speak Streamable HTTP. If it uses OAuth, authorise it after adding it.", "须支持 Streamable HTTP。如使用 OAuth，请在添加后授权。";
    credentials: "If it needs a token or a registered client", "需要令牌或已注册的客户端时";
    token: "Bearer token", "Bearer 令牌";
    token_note: "In place of OAuth. If the connection is shared, everyone acts with this token.", "用于代替 OAuth。连接共享后，所有人都会使用此令牌。";
    client_id: "Client ID", "客户端 ID";
    client_secret: "Client secret", "客户端密钥";
    command: "Command", "命令";
    command_note: "It runs on this server, outside the sandbox. Add only programs that you trust.", "命令在本服务器上、沙箱之外运行，请只添加你信任的程序。";
    environment: "Environment variables", "环境变量";
    environment_note: "One on each line.", "每行一个。";
    web_api_note: "Tell the model what the API does and which paths it has.", "告诉模型此接口的用途和可用的路径。";
    authorize_url: "Authorisation URL", "授权端点";
    token_url: "Token URL", "令牌端点";
    revoke_url: "Revocation URL", "撤销端点";
    optional: "Optional", "可不填";
    scopes: "Scopes", "权限范围";
    scopes_placeholder: "Separated by spaces", "用空格分隔";
}
