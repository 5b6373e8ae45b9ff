//! Presence, and what people write together.

wire! {
    pub struct Presence {}

    pub struct Written {}
}
