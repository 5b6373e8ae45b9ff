//! Shows who is here, and what they are doing.

use leptos::prelude::*;

use super::attendance::Attendance;
use super::pad::Pad;
use crate::texts::together::together;
use crate::texts::{count, fill};
use crate::widgets::{avatar, button};
use crate::wire::{Present, TextName, Whereabouts};

const FACES: usize = 3;
const NAMES: usize = 2;

/// A guest chose their own name, so they are marked as one.
pub fn name_of(person: &Present) -> String {
    if person.guest { fill(together().guest, &person.name) } else { person.name.clone() }
}

/// The faces of the others. Nothing, for someone who is alone.
pub fn faces(attendance: Attendance) -> AnyView {
    let faces = move || {
        let (t, presence) = (together(), attendance.presence.read());
        let everyone = presence.count as usize;
        let mut names: Vec<String> = presence.people.iter().map(name_of).collect();
        names.extend((everyone > names.len()).then(|| count(everyone - names.len(), t.one_other, t.others)));
        let label = fill(t.here_now, &names.join(t.comma));
        let mut faces = attendance.others(|person| Some(avatar(&person.name)));
        faces.truncate(FACES);
        // The style sheet shows fewer faces on a phone, and picks the count that goes with them.
        let beyond =
            |shown: usize| everyone.checked_sub(shown + 1).filter(|rest| *rest > 0).map(|rest| format!("+{rest}"));
        let title = label.clone();
        (!faces.is_empty()).then(|| {
            view! {
                <span class="faces" role="img" aria-label=label title=title data-beyond-all=beyond(FACES) data-beyond-one=beyond(1)>
                    {faces}
                </span>
            }
        })
    };
    faces.into_any()
}

/// Who is typing in their own composer, or else who is in the draft while the reader is not.
pub fn activity(attendance: Attendance, draft_is_open: RwSignal<bool>) -> AnyView {
    let t = together();
    let typing = sentence(attendance, |at| at.typing && at.text.is_none(), t.is_typing, t.are_typing);
    let drafting = sentence(attendance, |at| at.text == Some(TextName::Draft), t.is_in_draft, t.are_in_draft);
    let invitation = move || {
        let who = drafting.get().filter(|_| !draft_is_open.get())?;
        Some((view! { <span>{who}</span> }, button("link", t.join, move || draft_is_open.set(true))))
    };
    // Typing comes and goes too often to be read out.
    view! { <p class="activity"><span role="status">{invitation}</span><span>{move || typing.get()}</span></p> }
        .into_any()
}

/// Who else is in a shared text.
pub fn company(pad: Pad) -> AnyView {
    let is_here: fn(&Whereabouts) -> bool = match pad.name {
        TextName::Draft => |at| at.text == Some(TextName::Draft),
        TextName::Notes => |at| at.text == Some(TextName::Notes),
        TextName::Document => |at| at.text == Some(TextName::Document),
    };
    let company = sentence(pad.attendance, is_here, together().with, together().with);
    view! { <span class="pad-company" role="status">{move || company.get()}</span> }.into_any()
}

/// Names the others who fit, as in "Ada and Bo" or "Ada, Bo and 3 others".
fn sentence(
    attendance: Attendance,
    fits: fn(&Whereabouts) -> bool,
    one: &'static str,
    many: &'static str,
) -> Memo<Option<String>> {
    Memo::new(move |_| {
        let (t, mut names) = (together(), attendance.others(|person| fits(&person.at).then(|| name_of(person))));
        if names.len() > NAMES + 1 {
            let others = names.split_off(NAMES).len();
            names.push(count(others, t.one_other, t.others));
        }
        let last = names.pop()?;
        Some(if names.is_empty() { fill(one, &last) } else { fill(many, &(names.join(t.comma) + t.and + &last)) })
    })
}
