//! Everything that the interface says, in English and Simplified Chinese.

/// Declares a table and the function that gives it in the reader's language. Each line is a name, its English and its
/// Chinese, so that neither language can miss one.
macro_rules! texts {
    ($table:ident, $function:ident; $($name:ident: $english:literal, $chinese:literal;)*) => {
        pub struct $table {
            $(pub $name: &'static str,)*
        }

        pub fn $function() -> &'static $table {
            match $crate::boot::boot().language {
                $crate::boot::Language::English => &$table { $($name: $english,)* },
                $crate::boot::Language::Chinese => &$table { $($name: $chinese,)* },
            }
        }
    };
}

pub mod agent_pages;
pub mod apps;
pub mod connections;
mod equipment;
pub mod gateways;
pub mod library;
mod memory;
mod review;
pub mod runs;
mod search;
mod sharing;
mod table;
pub mod todos;
pub mod together;
pub mod tool_settings;
mod transfer;
pub mod triggers;
mod turn;
pub mod usage;
pub mod webhooks;

pub use equipment::equipment;
pub use memory::memory;
pub use review::review;
pub use search::search;
pub use sharing::sharing;
pub use table::texts;
pub use transfer::transfer;
pub use turn::{tool_name, turn};

use crate::api;
use crate::boot::{Language, boot};

/// Puts `value` in the first `{}`. With two slots, fill the one that holds users' text last.
pub fn fill(template: &str, value: &str) -> String {
    template.replacen("{}", value, 1)
}

pub fn count(number: usize, one: &str, many: &str) -> String {
    if number == 1 { one.to_owned() } else { fill(many, &number.to_string()) }
}

pub fn title_or_default(title: &str) -> String {
    if title.is_empty() { texts().new_conversation } else { title }.to_owned()
}

/// The server words its problems in English. In Chinese, a cause whose words hold more than its code keeps them.
pub fn explain(error: &api::Error) -> String {
    let (t, detail) = (texts(), &error.detail);
    let chinese = match error.code.as_str() {
        "unreachable" if error.status == 413 => return t.proxy_refused_size.into(),
        "unreachable" => return t.unreachable.into(),
        "access_ended" => return t.access_ended.into(),
        "no_page" => return t.no_page.into(),
        _ if boot().language == Language::English => return detail.clone(),
        "not_found" => "内容不存在，或你没有访问权限。",
        "forbidden" => "你没有权限执行此操作。",
        "read_only" => "此令牌只读，不能执行此操作。",
        "signed_out" => "请先登录。",
        "wrong_password" => "名字或密码不正确。",
        "name_taken" => "这个名字已有人使用，请换一个。",
        "password_length" => "密码至少需要 8 个字符，且不超过 1024 字节。",
        "slow_down" => "操作过于频繁，请稍后再试。",
        "link_spent" => "此链接已使用、已撤回或已过期，请索取新链接。",
        "link_dead" => "此链接已失效，请向所有者索取新链接。",
        "link_password" => "此链接需要密码，或密码不正确。",
        "locked" => "所有者已锁定此对话，目前只读。",
        "no_such_person" => "工作区中没有这个名字的人。",
        "already_member" => "此人已在对话中。",
        "no_account" => "只能为有可用账号的人设置角色。",
        "empty_excerpt" => "摘录为空。请至少选择一条已完成、未删除且未被替换的消息。",
        "bad_mask" => "要隐藏的文字不能只含空白或不可见字符。",
        "bad_expiry" => "有效期须是将来的时间，请检查本机时钟。",
        "bad_quote" => "引用的文字不在原消息中，原消息可能已被修改。",
        "bad_attachment" => "有附件已失效，请移除后重新上传。",
        "unfinished" => "这条消息尚未完成或已被删除。",
        "empty" => "内容不能为空。",
        "deleted" => "此内容已被删除。",
        "not_queued" => "这条消息已不在队列中。",
        "already_queued" => "这个问题正在排队或回答中。",
        "not_a_reply" => "只能选用已完成且有内容的回复。",
        "corrected_since" => "其他人刚修改了更正内容。请先查看，再重新保存。",
        "bad_folding" => "折叠阈值须在 4 到 500 之间，且保留的内容须少于阈值（一轮按两条计）。",
        "no_context" => "这条消息没有模型调用记录。",
        "bad_address" => "地址须以 http:// 或 https:// 开头，且不含用户名和密码。",
        "has_todo" => "这条消息已有一项未完成的待办，请到“待办”中查看。",
        "bad_assignee" => "待办只能分配给有账号且能查看相关消息的人。",
        "tag_taken" => "这个标签已有负责人，请先移除。",
        "no_events" => "请至少选择一个事件。",
        "bot_taken" => "已有其他网关在使用这个机器人。",
        "no_app" => "应用已被删除，或未共享给你。",
        "no_agent" => "此应用的智能体已被删除，请其所有者另选一个。",
        "no_questions" => "这里还没有提问。请先提出你希望应用完成的事。",
        "no_proposal" => "这条消息没有起草应用。",
        "no_source" => "作为起点的对话已不存在，或不再共享给你。",
        "outdated" => "此应用已有更新的版本，请先查看。",
        "delegated" => "这次运行属于委派它的回复，请回到原对话重新提问。",
        "bad_input" | "bad_slot" => return format!("输入项有误：{detail}"),
        "bad_schedule" => return format!("时间安排有误：{detail}"),
        "key_needed" => "地址已更改，请重新输入密钥。",
        "internal" => "服务器未能完成操作。请重试；原因见服务器日志。",
        "too_large" | "too_long" => return format!("内容超出限制：{detail}"),
        "bad_file" => return format!("无法读取此文件：{detail}"),
        "service" => return format!("外部服务出错：{detail}"),
        "provider" => return format!("模型服务出错：{detail}"),
        _ => return format!("请求未被接受：{detail}"),
    };
    chinese.to_owned()
}
