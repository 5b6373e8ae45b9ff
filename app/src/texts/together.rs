//! What presence, the shared draft and the notes say.

texts! {
    Together, together;

    notes: "Notes", "笔记";
}
