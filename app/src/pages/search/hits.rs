//! The list of hits, by conversation.

use leptos::prelude::*;

use crate::texts::{search, title_or_default};
use crate::widgets::time;
use crate::wire::{Hit, HitKind};

/// Brings each conversation's hits together, at the place of its best.
pub fn grouped(hits: Vec<Hit>) -> Vec<Hit> {
    let mut grouped: Vec<Hit> = Vec::new();
    for hit in hits {
        let last = grouped.iter().rposition(|other| other.conversation_id == hit.conversation_id);
        grouped.insert(last.map_or(grouped.len(), |last| last + 1), hit);
    }
    grouped
}

pub fn list(hits: &[Hit], chosen: RwSignal<usize>, go: Callback<Hit>) -> AnyView {
    let mut indexes = 0..;
    let group = |hits: &[Hit]| {
        let title = title_or_default(&hits[0].title);
        let options: Vec<_> =
            hits.iter().zip(&mut indexes).map(|(hit, index)| option(index, hit.clone(), chosen, go)).collect();
        view! { <div role="group" aria-label=title.clone()><p class="hit-title" aria-hidden="true">{title.clone()}</p>{options}</div> }
            .into_any()
    };
    let groups: Vec<_> = hits.chunk_by(|a, b| a.conversation_id == b.conversation_id).map(group).collect();
    view! { <div id="hits" role="listbox" aria-label=search().results>{groups}</div> }.into_any()
}

pub fn snippet(text: &str, highlights: &[[u32; 2]]) -> AnyView {
    let (mut pieces, mut from) = (Vec::new(), 0);
    for [start, end] in highlights.iter().map(|range| range.map(|offset| offset as usize)) {
        if let Some((before, matched)) = text.get(from..start).zip(text.get(start..end)) {
            pieces.push(view! { {before.to_owned()}<mark>{matched.to_owned()}</mark> });
            from = end;
        }
    }
    let rest = text[from..].to_owned();
    view! { <p class="snippet">{pieces}{rest}</p> }.into_any()
}

fn option(index: usize, hit: Hit, chosen: RwSignal<usize>, go: Callback<Hit>) -> AnyView {
    let (t, snippet, opened) = (search(), snippet(&hit.snippet, &hit.highlights), hit.clone());
    let kind = match hit.kind {
        HitKind::Human | HitKind::Agent => "",
        HitKind::Summary => t.summary,
        HitKind::Title => t.title,
        HitKind::Annotation => t.annotation,
        HitKind::Notes => t.notes,
        HitKind::File => t.file,
        HitKind::Tool => t.tool,
    };
    view! {
        <div
            id=format!("hit-{index}")
            role="option"
            aria-selected=move || (chosen.get() == index).to_string()
            on:mousemove=move |_| if chosen.get_untracked() != index { chosen.set(index) }
            on:click=move |_| go.run(opened.clone())
        >
            <p class="hit-head"><small inner_html=kind></small><span>{hit.author}</span>{time(hit.created_at)}</p>
            {snippet}
        </div>
    }
    .into_any()
}
