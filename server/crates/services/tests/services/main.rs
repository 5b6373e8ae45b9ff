#[path = "../../../../tests/support/services/mod.rs"]
mod doubles;
