//! What the usage page says.

texts! {
    Usage, usage;

    usage: "Usage", "用量";
    everyones: "The workspace's usage", "工作区的用量";
    yours: "Your usage", "你的用量";
    period: "Period", "时间范围";
    days: "{} days", "{} 天";
    input: "Input tokens", "输入 token";
    output: "Output tokens", "输出 token";
    cost: "Cost", "费用";
    nothing_used: "No tokens were used in this period. Ask a question, or choose a longer one.", "这段时间没有用量。可以提一个问题，或选择更长的时间范围。";
    chart_summary: "Tokens by day. The busiest was {}, with {}.", "每日 token 用量。最多的一天是 {}，共 {}。";
    as_table: "Show as a table", "以表格显示";
    by_day: "By day", "按日期";
    day: "Day (UTC)", "日期（UTC）";
    by_person: "By person", "按成员";
    guests: "Guests", "访客";
    by_agent: "By agent", "按智能体";
    by_turn: "By turn", "按轮次";
    by_turn_lead: "Your own latest turns. Nobody else sees these.", "你最近的提问，仅你可见。";
    turn: "Turn", "轮次";

    // Limits
    this_month: "Your month so far", "你的本月用量";
    used_freely: "You have used {} tokens this month, and have no limit.", "你本月已使用 {} token，没有限额。";
    used_of: "You have used {} of your {} tokens for this month.", "你本月已使用 {} token，限额为 {}。";
    used: "Used:", "已用：";
    limit_reached: "You have reached your limit. Ask an admin to raise it, or wait for next month.", "已达到限额。请管理员调高，或等到下个月。";
    no_limit: "No limit", "不限";
    a_month: "{} tokens a month", "每月 {} token";
    set_limit: "Set limit", "设置限额";
    limit_lead: "For {}, in each calendar month (UTC). Leave it empty for no limit.", "{} 在每个自然月（UTC）的限额，留空则不限。";
    monthly_tokens: "Tokens a month", "每月 token 数";

    // Prices
    prices: "Prices", "价格";
    prices_lead: "For a million tokens, in any one currency. A price applies to past turns too.", "每百万 token 的价格，币种自定但须统一。价格也适用于以往的用量。";
    no_models: "A model appears here once it has answered.", "模型回答过问题后会显示在这里。";
    no_price: "No price, so it adds nothing to the cost", "未设价格，不计入费用";
    priced_at: "Input {}, output {}", "输入 {}，输出 {}";
    set_price: "Set price", "设置价格";
    price_lead: "What a million tokens of {} cost.", "{} 每百万 token 的价格。";
}
