//! What the model was given for a reply, layer by layer.

use icondata_lu::{LuArrowLeft, LuInfo};
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::{gauge, reference};
use crate::pages::conversation::session::Session;
use crate::texts::{fill, memory, texts};
use crate::widgets::{hint, icon_button, notice, set_if_changed};
use crate::wire::{ContextMessage, ContextRole, Layer, ReplyContext, Since, ToolCall};
use crate::{api, markdown};

pub fn context(session: Session, position: i64) -> AnyView {
    let (t, found) = (memory(), RwSignal::new(None::<api::Result<ReplyContext>>));
    Effect::new(move || {
        session.memory.stale.track();
        let fresh = api::get(&session.path(&format!("messages/{position}/context?reconstruct=true")));
        spawn_local_scoped_with_cancellation(async move {
            let fresh = Some(fresh.await);
            set_if_changed(found, fresh);
        });
    });
    view! {
        <div class="panel-title">
            {icon_button(LuArrowLeft, t.context_now, move |_| session.memory.at.set(None))}
            <h2>{fill(t.context_at, &position.to_string())}</h2>
        </div>
        {move || found.get().map_or_else(|| hint(texts().loading), |found| found.map_or_else(api::Error::line, layers))}
    }
    .into_any()
}

fn layers(context: ReplyContext) -> AnyView {
    let t = memory();
    let temperature =
        context.temperature.map(|value| format!(" · {} {value}", texts().temperature)).unwrap_or_default();
    let settings =
        format!("{}{temperature} · {}", context.model, fill(t.folds_after, &context.folding.after.to_string()));
    let layer = |parts: &[ContextMessage]| {
        let name = match parts[0].layer {
            Layer::Instructions => t.instructions,
            Layer::Learnt => t.learnt,
            Layer::Documents => t.documents,
            Layer::Files => t.files,
            Layer::Summary => t.summary,
            Layer::Extract => t.extract,
            Layer::Corrections => t.corrections,
            Layer::Pinned => t.pinned,
            Layer::Recent => t.recent,
            Layer::Recalled => t.recalled,
            Layer::Question => t.question,
        };
        let tokens = fill(t.tokens, &parts.iter().map(|part| part.tokens).sum::<u32>().to_string());
        view! { <section class="layer"><h3>{name}<small>{tokens}</small></h3><ol>{parts.iter().map(part).collect_view()}</ol></section> }
    };
    view! {
        {if context.reconstructed { notice(LuInfo, t.reconstructed.into_any()) } else { hint(t.recorded) }}
        {hint(settings)}
        {gauge(context.tokens, context.window)}
        {context.messages.chunk_by(|part, next| part.layer == next.layer).map(layer).collect_view()}
    }
    .into_any()
}

fn part(part: &ContextMessage) -> AnyView {
    let t = memory();
    let since = part.since.map(|since| match since {
        Since::Edited => t.edited_since,
        Since::Deleted if part.layer == Layer::Summary => t.summary_erased,
        Since::Deleted => t.deleted_since,
    });
    let is_result = part.role == ContextRole::Tool;
    let labelled = part.content.split_once(']').filter(|_| part.content.starts_with('[') && !is_result);
    let start = labelled.map_or(&*part.content, |(_, text)| text);
    let text = (!part.content.is_empty())
        .then(|| folded(is_result.then_some(t.result), start, Some(part.tokens), &part.content));
    let call = |call: &ToolCall| folded(Some(t.called), &call.name, None, &call.input);
    let content: Vec<_> = text.into_iter().chain(part.calls.iter().map(call)).chain(since.map(hint)).collect();
    view! { <li>{part.position.map(reference)}<div>{content}</div></li> }.into_any()
}

fn folded(kind: Option<&'static str>, start: &str, tokens: Option<u32>, text: &str) -> AnyView {
    let (kind, start) =
        (kind.map(|kind| view! { <strong>{kind}</strong> }), start.chars().take(120).collect::<String>());
    view! {
        <details>
            <summary>{kind}<span>{start}</span><small>{tokens}</small></summary>
            <p class="verbatim" inner_html=markdown::with_references(text)></p>
        </details>
    }
    .into_any()
}
