//! What the settings of outgoing webhooks say.

texts! {
    Webhooks, webhooks;

    webhooks: "Webhooks", "Webhook";
    lead: "Tell a tracker or a wiki when something happens. Your webhooks hear only of what you can read. Each request is signed, and retried for three days.",
        "有事件发生时通知工单系统或知识库。你的 Webhook 只会收到你有权查看的内容。每个请求都带签名，失败后会在三天内重试。";
    none: "You have no webhooks yet.", "你还没有 Webhook。";
    add: "Add a webhook", "添加 Webhook";
    edit: "Edit webhook", "编辑 Webhook";
    address: "Address", "地址";
    address_note: "It gets a POST with JSON. Only an admin can give or allow a private address.",
        "该地址会收到 JSON 格式的 POST 请求。私有地址只能由管理员填写或允许。";
    events: "Events", "事件";
    run_finished: "A run finished", "运行结束";
    todo_created: "A todo was made", "新建待办";
    document_created: "A document was made", "新建文档";
    test_event: "Test", "测试";
    enabled: "Switched on", "启用";
    off: "Off", "已停用";
    unreadable: "Its address can't be read. Delete it and add it again.", "无法读取其地址，请删除后重新添加。";
    secret: "Signing secret", "签名密钥";
    secret_note: "Give this to the receiver, so that it can check each request's signature. It is shown only now.",
        "请把它交给接收方，用于校验每个请求的签名。它只显示这一次。";
    new_secret: "New secret", "更换密钥";
    new_secret_warning: "The present secret stops working at once. The receiver will need the new one.",
        "当前密钥将立即失效，接收方需要改用新密钥。";
    delete_warning: "Nothing more is sent to {}, not even what is waiting.", "之后不会再向 {} 发送任何内容，包括等待中的事件。";
    send_test: "Send a test", "发送测试";
    sending: "Sending…", "正在发送…";
    test_arrived: "The test was delivered.", "测试已送达。";
    retry: "Retry now", "立即重试";
    recent: "Recent deliveries", "最近的发送记录";
    delivered: "Delivered", "已送达";
    failed: "Failed", "失败";
    attempts: "{} attempts", "已尝试 {} 次";
    next_attempt: "Next attempt: ", "下次尝试：";
}
