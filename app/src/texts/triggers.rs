//! Triggers and their schedules.

texts! {
    Triggers, triggers;

    triggers: "Triggers", "触发器";
    yours: "Your triggers", "你的触发器";
    lead: "A trigger starts runs in your name: on a schedule, from a webhook, or when a conversation is tagged or archived.",
        "触发器以你的名义启动运行：定时、收到 Webhook，或对话被加标签、归档时。";
    none: "None yet.", "还没有触发器。";
    new_trigger: "New trigger", "新建触发器";
    edit_trigger: "Edit trigger", "编辑触发器";
    delete_trigger: "Delete this trigger?", "删除此触发器？";
    delete_warning: "It will start no more runs. Past runs are kept.", "它将不再启动运行。已有的运行会保留。";
    pause: "Pause", "暂停";
    resume: "Resume", "恢复";
    paused: "Paused", "已暂停";
    finished: "Finished: it has no more times", "已结束：没有后续时间";
    next: "Next: {}", "下次：{}";
    one_run: "1 run", "1 次运行";
    runs: "{} runs", "{} 次运行";
    app_gone: "Its app was deleted, or is no longer shared", "其应用已删除或不再共享";
    could_not_start: "It could not start the last time: {}", "上次未能启动：{}";
    copy_address: "Copy the address", "复制地址";

    what: "What it runs", "运行内容";
    a_task: "A task for an agent", "给智能体的任务";
    when: "When", "触发时机";
    on_schedule: "On a schedule", "定时";
    on_webhook: "When a webhook is called", "收到 Webhook 时";
    on_tagged: "When a conversation is tagged", "对话被加标签时";
    on_archived: "When a conversation is archived", "对话被归档时";
    tag: "Tag", "标签";
    only_tag: "Only with this tag (optional)", "仅限带此标签的对话（选填）";
    copy_note: "The run starts from a copy of that conversation.", "运行会从该对话的副本开始。";
    webhook_note: "Saving gives you a secret address. POST JSON or a form to it: its members fill, by name, the inputs that you leave empty here. Any other body is attached as a file.",
        "保存后会得到一个保密地址。向它 POST JSON 或表单，其中的字段会按名称填入此处留空的输入项；其他内容会作为文件附上。";
    address_note: "Anyone who has this address can start it with a POST.", "任何人只要有此地址，就能通过 POST 启动它。";

    repeat: "Repeat", "重复";
    by_minutes: "Every few minutes", "每隔几分钟";
    hourly: "Hourly", "每小时";
    daily: "Daily", "每天";
    weekdays: "On weekdays", "每个工作日";
    weekly: "Weekly", "每周";
    monthly: "Monthly", "每月";
    cron: "Cron expression", "Cron 表达式";
    cron_note: "Minute, hour, day of the month, month, day of the week.", "依次为分、时、日、月、星期。";
    interval: "Minutes apart", "间隔分钟数";
    minute: "Minutes past the hour", "第几分钟";
    weekday: "Day of the week", "星期";
    day: "Day of the month", "日期";
    last_day: "Last", "最后一天";
    time: "Time", "时间";
    time_zone: "Time zone", "时区";
    bounds: "Start and end", "起止与次数";
    starts: "Not before", "不早于";
    ends: "Not after", "不晚于";
    max_runs: "Most runs", "最多运行次数";
    next_times: "Next times", "接下来的运行时间";

    // From Sunday, as cron counts them.
    day_names: "Sunday Monday Tuesday Wednesday Thursday Friday Saturday", "周日 周一 周二 周三 周四 周五 周六";
    every_minute: "Every minute", "每分钟";
    every_minutes: "Every {} minutes", "每 {} 分钟";
    every_hour: "Every hour at :{}", "每小时的 {} 分";
    every_day: "Every day at {}", "每天 {}";
    every_weekday: "Monday to Friday at {}", "周一至周五 {}";
    every_week: "Every {} at {}", "每{} {}";
    every_month: "On day {} of each month at {}", "每月 {} 日 {}";
    every_month_end: "On the last day of each month at {}", "每月最后一天 {}";
}
