//! What is said of gateways: their settings, linked accounts, and the conversations that they carry.

use super::fill;
use crate::wire::{Channel, GatewayKind};

texts! {
    Gateways, gateways;
    gateways: "Gateways", "网关";
    feishu: "Feishu", "飞书";
    lead: "People talk to an agent in Slack, Feishu or Telegram, and the conversation is here too. No public address is needed.",
        "让大家在 Slack、飞书或 Telegram 中与智能体对话，对话同时保存在这里。无需公网地址。";
    none: "There is no gateway yet. Choose a service below.", "还没有网关。请在下方选择一个服务。";
    add: "Add a gateway", "添加网关";
    set_up_slack: "Set up Slack", "接入 Slack";
    set_up_feishu: "Set up Feishu or Lark", "接入飞书或 Lark";
    set_up_telegram: "Set up Telegram", "接入 Telegram";
    slack_steps: "Open api.slack.com/apps. Choose Create New App, then From a manifest, and paste the manifest below.\n\
        Under Basic Information, in App-Level Tokens, generate a token with the scope connections:write. It starts with xapp-.\n\
        Under Install App, install it to your workspace. Copy the Bot User OAuth Token, which starts with xoxb-.\n\
        Enter both tokens here, and connect.\n\
        Write to the app in Slack, or add it to a channel with /invite @Cothread and mention it.",
        "打开 api.slack.com/apps，选择 Create New App → From a manifest，粘贴下方的清单。\n\
        在 Basic Information 的 App-Level Tokens 中生成一个带 connections:write 权限的令牌，它以 xapp- 开头。\n\
        在 Install App 中安装到工作区，复制以 xoxb- 开头的 Bot User OAuth Token。\n\
        在此填入两个令牌并连接。\n\
        在 Slack 中私聊该应用，或用 /invite @Cothread 将它加入频道后 @ 它。";
    feishu_steps: "Open open.feishu.cn/app, or open.larksuite.com/app, and create a custom app. Under Add Features, add Bot.\n\
        Under Permissions & Scopes, choose Batch import, and paste the permissions below.\n\
        Copy the App ID and the App Secret from Credentials & Basic Info. Enter them here, and connect.\n\
        Once it shows as connected, open Events & Callbacks. For events and for callbacks, choose the persistent connection, or give the webhook's address shown here.\n\
        Add the event im.message.receive_v1 and the callback card.action.trigger.\n\
        Create a version and publish it. Then write to the bot, or add it to a group and mention it.",
        "打开 open.feishu.cn/app（或 open.larksuite.com/app），创建企业自建应用，并在“添加应用能力”中添加机器人。\n\
        在“权限管理”中选择“批量导入”，粘贴下方的权限。\n\
        在“凭证与基础信息”中复制 App ID 和 App Secret，在此填入并连接。\n\
        显示已连接后，打开“事件与回调”，为事件和回调都选择“使用长连接”，或填入此处显示的 Webhook 地址。\n\
        添加事件 im.message.receive_v1 和回调 card.action.trigger。\n\
        创建版本并发布。然后私聊机器人，或将它加入群聊后 @ 它。";
    telegram_steps: "In Telegram, send /newbot to @BotFather, and choose a name. Copy the token that it gives you.\n\
        For groups you must send /setprivacy and choose Disable, or the bot misses mentions and the talk between them. Do that before adding it to a group.\n\
        Enter the token here, and connect.\n\
        Write to the bot, or add it to a group and mention it.",
        "在 Telegram 中向 @BotFather 发送 /newbot 并为机器人命名，复制它给出的令牌。\n\
        若要在群聊中使用，必须发送 /setprivacy 并选择 Disable，否则机器人收不到 @ 它的消息和其他群聊消息。请在把机器人加入群聊之前完成。\n\
        在此填入令牌并连接。\n\
        私聊机器人，或将它加入群聊后 @ 它。";
    last_step: "The bot answers nobody yet. Allow those who have written to it on this page, or have them link their account under Account.",
        "此时机器人不会回答任何人。请在本页允许给它发过消息的人，或让他们在“账号”中关联账号。";
    manifest: "Manifest", "应用清单";
    permissions: "Permissions", "权限";
    bot_token: "Bot token", "机器人令牌";
    app_token: "App-level token", "应用级令牌";
    app_id: "App ID", "App ID";
    app_secret: "App Secret", "App Secret";
    lark: "The app is on Lark", "应用位于 Lark";
    kept: "Stored. Leave empty to keep it.", "已保存，留空则不变。";
    more: "Address and webhook", "地址与 Webhook";
    other_address: "Another address", "其他地址";
    api_url: "API address", "API 地址";
    api_url_note: "Only for a proxy, or a server of your own. Changing it unlinks every account.", "仅在使用代理或自建服务器时填写。更改后将解除所有账号的关联。";
    webhook: "Take events by webhook, which needs a public address", "通过 Webhook 接收事件（需要公网地址）";
    webhook_address: "Webhook's address", "Webhook 地址";
    encrypt_key: "Encrypt Key", "Encrypt Key";
    verification_token: "Verification Token", "Verification Token";
    agent: "Agent", "智能体";
    agent_note: "It remembers things from one chat to the next only if its memory is on.", "只有开启记忆的智能体才会跨对话记住内容。";
    trigger: "It answers", "回答范围";
    smart: "Direct messages, and mentions in groups", "私聊消息，以及群聊中 @ 它的消息";
    all_messages: "All messages", "所有消息";
    mentions_only: "Mentions only", "仅 @ 它的消息";
    scope: "It works in", "使用场景";
    everywhere: "Direct chats and groups", "私聊和群聊";
    direct_only: "Direct chats only", "仅私聊";
    groups_only: "Groups only", "仅群聊";
    language: "Its own words are in", "机器人提示语言";
    access: "Who may use it", "谁可以使用";
    allowed_users: "Allowed people", "允许的用户";
    allowed_users_note: "The service's ids, one on each line. Linked accounts need no entry. * allows everyone who can find the bot.",
        "每行一个该服务的用户 ID。已关联账号的人无需填写。* 表示允许所有能找到机器人的人。";
    blocked_users: "Blocked people", "屏蔽的用户";
    allowed_channels: "Allowed groups", "允许的群聊";
    allowed_channels_note: "If any are listed, it ignores the others.", "若填写，机器人将忽略其他群聊。";
    blocked_channels: "Blocked groups", "屏蔽的群聊";
    workspace: "Open groups' new conversations to the whole workspace", "将群聊的新对话对整个工作区开放";
    guests: "People with no linked account", "未关联账号的人";
    daily_budget: "Tokens that they may use in one chat in a day", "每个聊天每天可使用的 token 数";
    connect: "Test and connect", "测试并连接";
    edit: "Edit gateway", "编辑网关";
    test: "Test", "测试";
    works: "The service accepts the secrets. The bot is {}.", "服务已接受凭证，机器人为 {}。";
    testing: "Testing…", "测试中…";
    pause: "Pause", "暂停";
    resume: "Resume", "恢复";
    connecting: "Connecting", "连接中";
    connected: "Connected", "已连接";
    failing: "Can't connect", "无法连接";
    paused: "Paused", "已暂停";
    last_error: "Last error", "最近的错误";
    one_waiting: "1 message is on its way", "1 条消息待发送";
    waiting: "{} messages are on their way", "{} 条消息待发送";
    nobody_listed: "It answers only people who have linked their account.", "它只回答已关联账号的人。";
    turned_away: "Wrote to the bot and got no answer", "给机器人发过消息但未获回答";
    group: "Group", "群聊";
    allow: "Allow", "允许";
    block: "Block", "屏蔽";
    remove: "Remove gateway", "移除网关";
    remove_warning: "{} will stop answering. Its conversations stay on the web; its linked accounts and what was learnt for its chats are forgotten.",
        "{} 将不再回答。其对话仍保留在网页上；已关联的账号和为其聊天记住的内容将被清除。";

    linked_accounts: "Chat services", "聊天服务";
    linked_lead: "Link your account, and the bot answers you with your own rights. Your direct chat with it is then private to you.",
        "关联账号后，机器人将以你的权限回答你，你与它的私聊也仅你可见。";
    not_linked: "Not linked", "未关联";
    linked_as: "Linked as {}", "已关联为 {}";
    link: "Link", "关联";
    unlink: "Unlink", "解除关联";
    unlink_warning: "You keep your direct chats here, and leave the conversations of its groups.", "你的私聊记录会保留，但你将退出其群聊的对话。";
    send_code: "Send this to the bot in a direct chat, within ten minutes. Whoever sends it acts as you, so give it to nobody.",
        "请在十分钟内私聊发送给机器人。发送它的人将以你的身份操作，请勿交给他人。";
    code: "Message with your code", "含关联码的消息";
    send_mentions: "Tell me there when someone mentions me", "有人提到我时在那里通知我";

    in_group: "Messages and files here also go to “{}”, where everyone reads them. Annotations and notes stay here.",
        "这里的消息和文件也会发到“{}”，那里的所有人都能看到。批注和笔记不会发出。";
    in_direct: "Messages and files here also go to the direct chat with {}. Annotations and notes stay here.",
        "这里的消息和文件也会发到与 {} 的私聊。批注和笔记不会发出。";
    moved_on: "The chat with “{}” has moved on, so new messages here stay here.", "与“{}”的聊天已不再使用此对话，这里的新消息不会发出。";
    delete_warning: "“{}” will be gone for everyone at once, and the bot deletes its messages in the chat where the service allows. For 30 days you can restore it here, but not there.",
        "“{}”将立即对所有人消失，机器人也会在服务允许的范围内删除它在聊天中的消息。30 天内可在此恢复，但聊天中的消息无法恢复。";
    channel_memory: "Used only in its chat", "仅用于其所在的聊天";
}

pub fn service(kind: GatewayKind) -> &'static str {
    match kind {
        GatewayKind::Slack => "Slack",
        GatewayKind::Feishu => gateways().feishu,
        GatewayKind::Telegram => "Telegram",
    }
}

/// The service and, once it is known, the bot.
pub fn bot_name(kind: GatewayKind, bot: Option<&str>) -> String {
    bot.map_or(service(kind).to_owned(), |bot| format!("{} · @{bot}", service(kind)))
}

pub fn about(channel: &Channel) -> String {
    let template = match (channel.connected, channel.direct) {
        (false, _) => gateways().moved_on,
        (true, true) => gateways().in_direct,
        (true, false) => gateways().in_group,
    };
    format!("{} · {}", service(channel.kind), fill(template, &channel.name))
}
