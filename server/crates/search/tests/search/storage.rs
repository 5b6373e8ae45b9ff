use std::fs;
use std::path::{Path, PathBuf};

use cothread_search::{Error, Mode, open};

use crate::{Fixture, everything, key, keys};

fn reopen(fixture: Fixture, identity: &str, meanwhile: impl FnOnce(&Path)) -> Fixture {
    let Fixture { index, writer, dir } = fixture;
    drop((index, writer));
    meanwhile(dir.path());
    let (index, writer) = open(dir.path(), identity).unwrap();
    Fixture { index, writer, dir }
}

fn file_ending(dir: &Path, ending: &str) -> PathBuf {
    let mut files = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    files.find(|file| file.to_str().unwrap().ends_with(ending)).unwrap()
}

#[test]
fn changes_show_at_the_commit_even_through_a_kept_scope() {
    let mut fixture = Fixture::of(&["walrus", "walrus", "walrus", "walrus"]);
    (10..40).for_each(|conversation| fixture.put(key(conversation, 1), "other"));
    fixture.commit();
    let scope = everything();
    fixture.put(key(0, 1), "seal");
    fixture.writer.remove(key(1, 1));
    fixture.writer.remove_conversation(2);
    assert_eq!(fixture.search(Mode::Keyword, "walrus", None, &scope).len(), 4);
    fixture.commit();
    assert_eq!(keys(&fixture.search(Mode::Keyword, "walrus", None, &scope)), [key(3, 1)]);
    assert_eq!(fixture.find("seal"), [0]);
}

#[test]
fn the_cursor_is_kept_with_exactly_what_was_committed() {
    let mut fixture = Fixture::new();
    // Enough commits to start merges.
    for conversation in 0..12 {
        fixture.put(key(conversation, 1), "walrus");
        fixture.commit();
    }
    fixture.writer.commit(99).unwrap();
    fixture.put(key(50, 1), "walrus");
    let fixture = reopen(fixture, "database", |_| {});
    assert_eq!((fixture.writer.cursor(), fixture.find("walrus").len()), (99, 12));
}

#[test]
fn an_index_that_cannot_be_trusted_starts_again() {
    type Fault = fn(&Path);
    let faults: [(&str, Fault); 6] = [
        ("another database", |_| {}),
        ("database", |dir| fs::write(dir.join("meta.json"), "{").unwrap()),
        ("database", |dir| fs::write(dir.join(".managed.json"), "{").unwrap()),
        ("database", |dir| fs::remove_file(file_ending(dir, ".term")).unwrap()),
        ("database", |dir| fs::write(file_ending(dir, ".fast"), "").unwrap()),
        ("database", |dir| {
            let mut bytes = fs::read(file_ending(dir, ".idx")).unwrap();
            bytes[9] ^= 1;
            fs::write(file_ending(dir, ".idx"), bytes).unwrap();
        }),
    ];
    for (identity, fault) in faults {
        let mut fixture = reopen(Fixture::of(&["walrus"]), identity, fault);
        assert_eq!((fixture.writer.cursor(), fixture.find("walrus")), (0, vec![]));
        fixture.put(key(5, 1), "walrus");
        fixture.commit();
        assert_eq!(fixture.find("walrus"), [5]);
    }
}

#[test]
fn an_index_in_use_is_left_alone() {
    let fixture = Fixture::of(&["walrus"]);
    assert!(matches!(open(fixture.dir.path(), "another database"), Err(Error::Locked)));
    assert_eq!(reopen(fixture, "database", |_| {}).find("walrus"), [0]);
}
