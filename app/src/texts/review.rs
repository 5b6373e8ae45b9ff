//! What annotations, marks, references and the inbox say.

texts! {
    Review, review;

    annotations: "Annotations", "批注";
    side_panel: "Annotations and notes", "批注与笔记";
}
