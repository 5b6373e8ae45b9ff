//! The owner's choice of when messages are folded.

use leptos::prelude::*;

use super::heading;
use crate::api;
use crate::pages::conversation::session::Session;
use crate::texts::{memory, texts};
use crate::widgets::{Task, button, select, text_input};
use crate::wire::{Folding, FoldingUnit, Memory, MemoryFields};

const PRESETS: [Folding; 2] = [Folding::USUAL, Folding::LONG];

pub fn folding(session: Session, held: RwSignal<Option<Memory>>) -> AnyView {
    let (t, task) = (memory(), Task::default());
    let now = held.read_untracked().as_ref().map_or(Folding::USUAL, |memory| memory.folding);
    let chosen = RwSignal::new(PRESETS.iter().position(|preset| *preset == now).unwrap_or(PRESETS.len()).to_string());
    let [after, keep, unit] = [now.after, now.keep, i64::from(now.unit == FoldingUnit::Messages)]
        .map(|figure| RwSignal::new(figure.to_string()));
    let save = move |folding| {
        let (path, fields) = (session.path("memory"), MemoryFields { folding: Some(folding), ..Default::default() });
        task.run(async move { api::patch(&path, &fields).await.map(|saved| held.try_set(Some(saved))).map(drop) });
    };
    let preset = move || PRESETS.get(chosen.read().parse::<usize>().ok()?).copied();
    let choose = move |index| (chosen.set(index), untrack(preset).map(save)).0;
    let options = |labels: &[&str]| {
        labels.iter().enumerate().map(|(index, label)| (index.to_string(), label.to_string())).collect()
    };
    let figures = move || {
        let number = |text: RwSignal<String>| text.read_untracked().trim().parse().unwrap_or(0);
        let apply = move || {
            save(Folding {
                after: number(after),
                keep: number(keep),
                unit: if number(unit) == 0 { FoldingUnit::Turns } else { FoldingUnit::Messages },
            })
        };
        let input = |label, text| text_input(label, Signal::stored(String::new()), text);
        view! {
            <div class="figures">
                {input(t.fold_after, after)}{input(t.keep, keep)}
                <label class="field"><span>{t.unit}</span>{select(t.unit.into(), options(&[t.turns, t.messages]), unit.into(), move |index| unit.set(index))}</label>
            </div>
            <div class="buttons">{button("plain", texts().save, apply)}</div>
        }
    };
    let controls = move || {
        let presets =
            select(t.folding.into(), options(&[t.usual_folding, t.long_folding, t.own_folding]), chosen.into(), choose);
        view! { {heading(t.folding, None)}<div class="field">{presets}</div>{move || preset().is_none().then(figures)}{task.error_line()} }
    };
    (move || (session.is_owner() && !session.locked.get()).then(controls)).into_any()
}
