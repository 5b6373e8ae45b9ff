//! Keeps the field and the replica equal.
//!
//! Changing a field's text ends an input method's composition. So while one is under way, neither side hears of the
//! other: what is composed enters the replica when it is confirmed, and others' updates follow it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_events::{EventListener, EventListenerOptions};
use gloo_timers::callback::Timeout;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Event, EventTarget, InputEvent, KeyboardEvent};
use yrs::Assoc;

use super::alarm::Alarm;
use super::cursors::{Cursors, Report};
use super::field::Field;
use super::page::Page;
use crate::replica::Replica;
use crate::selection::Selection;
use crate::splice::{Splice, units};
use crate::unsent::Unsent;

pub struct Binding {
    pub field: Field,
    pub page: Page,
    pub replica: RefCell<Replica>,
    pub unsent: RefCell<Unsent>,
    cursors: RefCell<Cursors>,
    max_length: u32,
    locked: Cell<bool>,
    composing: Cell<bool>,
    /// Updates that wait for a composition to end, with their versions.
    held: RefCell<Vec<(u64, Vec<u8>)>>,
    /// `None` until the text has loaded.
    shown_version: Cell<Option<u64>>,
    pub alarm: Alarm,
}

impl Binding {
    pub fn new(page: Page, max_length: u32) -> Result<Self, JsValue> {
        let replica = RefCell::new(Replica::new(|| js_sys::Date::now() as u64));
        let (unsent, cursors, locked, composing, held, shown_version, alarm) = Default::default();
        let field = Field::new()?;
        Ok(Self { field, page, replica, unsent, cursors, max_length, locked, composing, held, shown_version, alarm })
    }

    pub fn listen(self: &Rc<Self>) -> Vec<EventListener> {
        let on = |target: &EventTarget, name: &'static str, handle: fn(&Rc<Self>, &Event)| {
            let (binding, options) = (self.clone(), EventListenerOptions::enable_prevent_default());
            EventListener::new_with_options(target, name, options, move |event| handle(&binding, event))
        };
        let input = &self.field.input;
        vec![
            on(input, "input", |binding, _| binding.typed()),
            on(input, "compositionstart", |binding, _| binding.composing.set(true)),
            on(input, "compositionend", |binding, _| binding.composed()),
            on(input, "blur", |binding, _| binding.composed()),
            on(input, "keydown", |binding, event| binding.travel(event, history_key(event))),
            on(input, "beforeinput", |binding, event| binding.travel(event, history_command(event))),
            on(input, "focus", |binding, _| binding.tell_cursor()),
            on(&self.field.document, "selectionchange", |binding, _| binding.tell_cursor()),
        ]
    }

    pub fn shown_version(&self) -> u64 {
        self.shown_version.get().unwrap_or(0)
    }

    /// Returns whether it was locked before.
    pub fn lock(&self, locked: bool) -> bool {
        self.field.input.set_read_only(locked || self.shown_version.get().is_none());
        self.locked.replace(locked)
    }

    pub fn show_cursors(&self, reports: Vec<Report>) {
        self.cursors.borrow_mut().replace(reports);
        self.draw();
    }

    /// Takes over what an earlier editor could not send.
    pub fn adopt(&self, update: Vec<u8>) {
        if self.replica.borrow_mut().merge(&update).is_some() {
            self.change_unsent(|unsent| unsent.add(update));
        }
    }

    pub fn change_unsent(&self, change: impl FnOnce(&mut Unsent)) {
        change(&mut self.unsent.borrow_mut());
        let all = self.unsent.borrow().all();
        self.page.unsent(all);
    }

    pub fn receive(&self, version: u64, update: Vec<u8>) {
        self.held.borrow_mut().push((version, update));
        self.release();
    }

    /// Enters into the replica whatever the field has gained or lost.
    pub fn take_typing(&self) {
        let (text, value, (tail, head)) = (self.text(), self.field.input.value(), self.field.selection());
        let Some(splice) = Splice::between(&text, &value, tail.max(head)) else { return };
        if splice.grows() && units(&value) > self.max_length {
            self.field.show(&text);
            self.field.select(splice.start, splice.start + splice.removed);
            return self.page.full();
        }
        let update = self.replica.borrow_mut().edit(&splice);
        self.send(update);
    }

    fn text(&self) -> String {
        self.replica.borrow().text()
    }

    fn send(&self, update: Vec<u8>) {
        self.change_unsent(|unsent| unsent.add(update));
        self.page.status("saving");
        self.alarm.ring();
    }

    fn typed(&self) {
        self.page.typing();
        if !self.composing.get() {
            self.take_typing();
        }
        self.changed();
    }

    fn composed(self: &Rc<Self>) {
        if self.composing.take() {
            self.typed();
            // Korean starts the next syllable in the same task, and that must not be disturbed either.
            let binding = self.clone();
            Timeout::new(0, move || binding.release()).forget();
        }
    }

    fn release(&self) {
        if self.composing.get() || self.held.borrow().is_empty() {
            return;
        }
        self.take_typing();
        let (tail, head) = self.field.selection();
        let mut replica = self.replica.borrow_mut();
        // A caret stays with the character before it, so two people who type at one spot don't mix their words.
        let anchors = [(tail, head), (head, tail)].map(|(end, other)| {
            let side = if end < other { Assoc::After } else { Assoc::Before };
            (replica.anchor(end, side), side)
        });
        let is_first = self.shown_version.get().is_none();
        for (version, update) in self.held.take() {
            replica.merge(&update);
            self.shown_version.set(Some(version));
        }
        let text = replica.text();
        let offsets = anchors.map(|(anchor, side)| replica.offset(anchor, side).unwrap_or(0));
        drop(replica);
        let [tail, head] = if is_first { [units(&text); 2] } else { offsets };
        if self.field.show(&text).is_some() || is_first {
            self.field.select(tail, head);
            self.lock(self.locked.get());
            self.changed();
        }
    }

    /// The browser's own history would also take back what others wrote.
    fn travel(&self, event: &Event, step: Option<Step>) {
        let Some(step) = step.filter(|_| !self.composing.get()) else { return };
        event.prevent_default();
        if self.field.input.read_only() {
            return;
        }
        let Some(update) = step(&mut self.replica.borrow_mut()) else { return };
        self.send(update);
        self.field.show(&self.text()).inspect(|splice| self.field.select(splice.end(), splice.end()));
        self.changed();
    }

    fn changed(&self) {
        self.page.written(!self.field.input.value().trim().is_empty());
        self.tell_cursor();
        self.draw();
    }

    /// For others it stays with the character after it, and so moves along as this person's typing arrives.
    fn tell_cursor(&self) {
        if self.field.has_focus() && !self.composing.get() && self.shown_version.get().is_some() {
            let [tail, head] = <[u32; 2]>::from(self.field.selection())
                .map(|offset| self.replica.borrow().anchor(offset, Assoc::After));
            self.page.cursor(Selection { tail, head });
        }
    }

    fn draw(&self) {
        let (replica, value) = (self.replica.borrow(), self.field.input.value());
        let composed = self.composing.get().then(|| Splice::between(&replica.text(), &value, self.field.selection().1));
        let composed = composed.flatten();
        let offset = |anchor| {
            let offset = replica.offset(anchor, Assoc::After)?;
            Some(composed.as_ref().map_or(offset, |splice| splice.moved(offset)))
        };
        let locate = |selection: Selection| offset(selection.tail).zip(offset(selection.head));
        let _ = self.cursors.borrow().draw(&self.field, &value, locate);
    }
}

type Step = fn(&mut Replica) -> Option<Vec<u8>>;

fn history_key(event: &Event) -> Option<Step> {
    let key = event.dyn_ref::<KeyboardEvent>().filter(|key| (key.ctrl_key() || key.meta_key()) && !key.alt_key())?;
    // The key code names the Latin letter on a Cyrillic or Greek layout too.
    match (char::from_u32(key.key_code())?, key.shift_key()) {
        ('Z', false) => Some(Replica::undo),
        ('Z', true) => Some(Replica::redo),
        ('Y', false) if key.ctrl_key() => Some(Replica::redo),
        _ => None,
    }
}

/// From a menu, or a phone's gesture.
fn history_command(event: &Event) -> Option<Step> {
    match event.dyn_ref::<InputEvent>()?.input_type().as_str() {
        "historyUndo" => Some(Replica::undo),
        "historyRedo" => Some(Replica::redo),
        _ => None,
    }
}
