//! Choosing an excerpt's messages: by ticking them, or by typing ranges.

use leptos::ev::MouseEvent;
use leptos::prelude::*;

use crate::markdown;
use crate::pages::conversation::session::Session;
use crate::texts::{fill, sharing};
use crate::transcript::Transcript;
use crate::widgets::button;
use crate::wire::Message;

/// Rising positions as `2-5, 8`.
fn spell(positions: &[i64]) -> String {
    let run = |run: &[i64]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    positions.chunk_by(|position, next| position + 1 == *next).map(run).collect::<Vec<_>>().join(", ")
}

/// Reads ranges as people type them. `None` if one is unreadable or past `last`.
fn parse(text: &str, last: i64) -> Option<Vec<i64>> {
    let narrow = |letter: char| match letter {
        '０'..='９' => char::from_u32(letter as u32 - 0xfee0).unwrap_or(letter),
        '–' | '—' | '－' | '~' | '～' | '到' | '至' => '-',
        ',' | ';' | '，' | '；' | '、' | '#' => ' ',
        _ => letter,
    };
    let text: String = text.chars().map(narrow).collect();
    let text = text.split('-').map(str::trim).collect::<Vec<_>>().join("-");
    let mut chosen = vec![false; last as usize + 1];
    for part in text.split_whitespace() {
        let (from, to) = part.split_once('-').unwrap_or((part, part));
        let (from, to): (usize, usize) =
            (from.parse().ok()?, if to.is_empty() { last as usize } else { to.parse().ok()? });
        chosen.get_mut(from.min(to)..=from.max(to)).filter(|_| from > 0 && to > 0)?.fill(true);
    }
    Some((1..=last).filter(|position| chosen[*position as usize]).collect())
}

/// `chosen` is rising, and `None` while what is typed can't be read.
pub fn picker(session: Session, chosen: RwSignal<Option<Vec<i64>>>) -> AnyView {
    let (t, last) = (sharing(), untrack(|| session.with_transcript(Transcript::last_position)));
    let typed = RwSignal::new(spell(&chosen.get_untracked().unwrap_or_default()));
    let choose = move |positions: Vec<i64>| {
        typed.set(spell(&positions));
        chosen.set(Some(positions));
    };
    let has = move |position: i64| chosen.read().as_ref().is_some_and(|chosen| chosen.binary_search(&position).is_ok());
    // With Shift, everything since the last click follows.
    let clicked = StoredValue::new(None::<i64>);
    let toggle = move |position: i64, click: MouseEvent| {
        let (from, on) =
            (clicked.get_value().filter(|_| click.shift_key()).unwrap_or(position), untrack(|| !has(position)));
        let stretch = from.min(position)..=from.max(position);
        clicked.set_value(Some(position));
        choose(untrack(|| (1..=last).filter(|at| if stretch.contains(at) { on } else { has(*at) }).collect()));
    };
    let entry = |message: &Message| {
        let (position, start) =
            (message.position, markdown::plain(&message.content.chars().take(200).collect::<String>()));
        view! {
            <label id=format!("pick{position}")>
                <input type="checkbox" prop:checked=move || has(position) on:click=move |click| toggle(position, click) />
                <small>{format!("#{position}")}</small><strong>{message.author.name.clone()}</strong><span>{start}</span>
            </label>
        }
    };
    let can_be_shared =
        |message: &&Message| message.is_finished() && !message.is_summary() && !message.deleted && !message.replaced;
    let entries =
        untrack(|| session.with_transcript(|all| all.messages().filter(can_be_shared).map(entry).collect_view()));
    let first = chosen.read_untracked().iter().flatten().next().copied();
    request_animation_frame(move || {
        let entry = first.and_then(|first| document().get_element_by_id(&format!("pick{first}")));
        let list = entry.as_ref().and_then(|entry| entry.parent_element());
        let top = |element: &web_sys::Element| element.get_bounding_client_rect().top();
        entry.zip(list).inspect(|(entry, list)| list.set_scroll_top((top(entry) - top(list)) as i32));
    });
    let on_input = move |event| {
        typed.set(event_target_value(&event));
        chosen.set(parse(&typed.read_untracked(), last));
    };
    view! {
        <div class="field-row">
            <label class="field"><span>{t.chosen_messages}</span><input autocomplete="off" placeholder="2-5, 8" prop:value=typed on:input=on_input /></label>
            {button("plain", t.all, move || choose((1..=last).collect()))}
            {button("plain", t.none, move || choose(Vec::new()))}
        </div>
        {move || chosen.read().is_none().then(|| view! { <p class="error" role="alert">{fill(t.bad_range, &last.to_string())}</p> })}
        <div class="picker" role="group" aria-label=t.tick_messages>{entries}</div>
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    use super::{parse, spell};

    #[test]
    fn ranges_read_as_people_type_them() {
        for typed in ["2-4, 8-9", "#2 – #4; 8-", "２～４、８，９", "9 8 4 - 2 3"] {
            assert_eq!(parse(typed, 9).as_deref().map(spell).as_deref(), Some("2-4, 8-9"), "{typed}");
        }
        for typed in ["0-2", "10", "two", "-3", "1-2-3"] {
            assert_eq!(parse(typed, 9), None, "{typed}");
        }
    }
}
