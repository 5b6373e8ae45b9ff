//! What to do on each service's own site.

use icondata_lu::LuCopy;
use leptos::prelude::*;

use crate::pages::settings::section;
use crate::texts::gateways::gateways;
use crate::texts::texts;
use crate::widgets::copy_button;
use crate::wire::GatewayKind;

pub fn set_up(kind: GatewayKind, form: AnyView) -> AnyView {
    let g = gateways();
    let (title, steps, pasted) = match kind {
        GatewayKind::Slack => (g.set_up_slack, g.slack_steps, Some((g.manifest, include_str!("slack-manifest.yaml")))),
        GatewayKind::Feishu => {
            (g.set_up_feishu, g.feishu_steps, Some((g.permissions, include_str!("feishu-scopes.json"))))
        }
        GatewayKind::Telegram => (g.set_up_telegram, g.telegram_steps, None),
    };
    let steps = steps.lines().chain([g.last_step]).map(|step| view! { <li>{step}</li> }).collect_view();
    let pasted = pasted.map(|(label, text): (&'static str, &'static str)| {
        view! {
            <div class="to-paste">
                <h3>{label}</h3>
                {copy_button(LuCopy, texts().copy, move || text.to_owned())}
                <pre class="sample" tabindex="0">{text}</pre>
            </div>
        }
    });
    section(title, "", view! { <ol class="set-up">{steps}</ol>{pasted}<div>{form}</div> }.into_any())
}
