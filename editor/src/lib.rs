//! A text field that several people write in at once. It is a WebAssembly module of its own, so that pages load yrs
//! only when they need it, and it knows a text only by its address.
//!
//! Offsets count UTF-16 units throughout, as a `<textarea>` does.

#[cfg(target_family = "wasm")]
mod browser;
pub mod replica;
pub mod selection;
pub mod splice;
pub mod unsent;
