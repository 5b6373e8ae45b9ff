use cothread_search::{Error, Filter, Mode, Query, QueryVector, Scope, pack_vectors};

use crate::{Fixture, everything, key, keys, query};

/// Vectors from a fixed seed.
struct Vectors(u64);

impl Vectors {
    fn next(&mut self, dimensions: usize) -> Vec<f32> {
        let mut value = || {
            self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (self.0 >> 40) as f32 / (1 << 23) as f32 - 1.0
        };
        (0..dimensions).map(|_| value()).collect()
    }

    fn near(&mut self, centre: &[f32], noise: f32) -> Vec<f32> {
        centre.iter().zip(self.next(centre.len())).map(|(value, offset)| value + noise * offset).collect()
    }
}

#[test]
fn private_messages_do_not_crowd_out_a_readable_one() {
    let (mut fixture, mut vectors) = (Fixture::new(), Vectors(1));
    let walrus = vectors.next(384);
    (1..=2000).for_each(|position| fixture.put_with_vector(key(1, position), "walrus walrus", &walrus));
    fixture.put_with_vector(key(2, 1), "I once saw a walrus on the beach", &vectors.near(&walrus, 1.0));
    fixture.commit();
    let vector = QueryVector::new(&walrus);
    for scope in [Scope::from_iter([2]), (2..500).collect()] {
        for mode in [Mode::Keyword, Mode::Semantic, Mode::Hybrid] {
            assert_eq!(keys(&fixture.search(mode, "walrus", Some(&vector), &scope)), [key(2, 1)], "{mode:?}");
        }
    }
}

#[test]
fn a_filter_applies_to_the_scan_however_many_pass() {
    let (mut fixture, mut vectors) = (Fixture::new(), Vectors(4));
    let walrus = vectors.next(384);
    for position in 1..=6000 {
        // The later, the closer.
        fixture.put_with_vector(key(1, position), "x", &vectors.near(&walrus, 2.0 - position as f32 / 3000.0));
    }
    fixture.commit();
    for before in [30, 2500, 4000] {
        let filter = &Filter { before: Some(before), ..Filter::default() };
        let scope = everything();
        let query = Query { filter, mode: Mode::Semantic, ..query("y", &scope) };
        let hits = fixture.index.search(&query, || Some(QueryVector::new(&walrus))).unwrap();
        assert!(hits.len() == 20 && hits.iter().all(|hit| hit.key.position < before), "{before}");
    }
}

#[test]
fn the_scan_finds_nearly_all_of_the_exact_top_ten() {
    // Whole blocks of signs, and a part of one.
    for dimensions in [384, 500] {
        let (mut fixture, mut vectors) = (Fixture::new(), Vectors(2));
        let centre = vectors.next(dimensions);
        let stored: Vec<_> = (0..4000).map(|_| QueryVector::new(&vectors.near(&centre, 1.2))).collect();
        let key_of = |number: usize| key(number as i64 % 50, number as i64);
        stored.iter().enumerate().for_each(|(at, vector)| fixture.put_with_vector(key_of(at), "x", vector.values()));
        fixture.commit();

        let mut found = 0;
        for _ in 0..10 {
            let query = QueryVector::new(&vectors.near(&centre, 1.2));
            let cosine = |vector: &QueryVector| vector.values().iter().zip(query.values()).map(|(a, b)| a * b).sum();
            let mut exact: Vec<(f32, usize)> = stored.iter().map(cosine).zip(0..).collect();
            exact.sort_by(|a, b| b.0.total_cmp(&a.0));
            let hits = keys(&fixture.search(Mode::Semantic, "y", Some(&query), &everything()));
            found += exact[..10].iter().filter(|(_, number)| hits.contains(&key_of(*number))).count();
        }
        assert!(found >= 90, "{found} of 100 with {dimensions} dimensions");
    }
}

#[test]
fn removing_and_replacing_vectors_leaves_the_others_in_place() {
    let (mut fixture, mut vectors) = (Fixture::new(), Vectors(3));
    let stored: Vec<_> = (0..5).map(|_| [vectors.next(384), vectors.next(384)]).collect();
    for (conversation, [first, second]) in (0..).zip(&stored) {
        fixture.put(key(conversation, 1), "text");
        let pieces = pack_vectors(&[(0..10, first.clone()), (8..20, second.clone())]);
        fixture.index.put_vectors(key(conversation, 1), &pieces).unwrap();
    }
    fixture.index.remove_vectors(key(0, 1));
    fixture.writer.remove_conversation(1);
    fixture.put(key(1, 1), "text");
    fixture.put_with_vector(key(2, 1), "edited", &vectors.next(384));
    fixture.writer.remove(key(3, 1));
    fixture.commit();

    let pieces = |vector: &Vec<f32>| {
        let hits = fixture.search(Mode::Semantic, "y", Some(&QueryVector::new(vector)), &everything());
        hits.into_iter().map(|hit| (hit.key.conversation, hit.piece.unwrap())).collect::<Vec<_>>()
    };
    assert_eq!(stored.iter().flatten().flat_map(pieces).collect::<Vec<_>>(), [(4, 0..10), (4, 8..20)]);
}

#[test]
fn words_and_meaning_together_beat_either_alone() {
    let mut fixture = Fixture::new();
    fixture.put_with_vector(key(0, 1), "backup failed", &[0.0, 1.0]);
    fixture.put_with_vector(key(1, 1), "backup failed", &[1.0, 0.0]);
    fixture.put_with_vector(key(2, 1), "snapshot broke", &[1.0, 0.2]);
    fixture.put_with_vector(key(3, 1), "lunch", &[0.1, 1.0]);
    fixture.put(key(4, 1), "backup failed");
    fixture.commit();
    let vector = QueryVector::new(&[1.0, 0.0]);
    let order = |mode, vector| {
        fixture.search(mode, "backup", vector, &everything()).iter().map(|hit| hit.key.conversation).collect::<Vec<_>>()
    };
    assert_eq!(order(Mode::Hybrid, Some(&vector)), [1, 4, 0, 2]);
    assert_eq!(order(Mode::Semantic, Some(&vector)), [1, 2]);
    assert_eq!(order(Mode::Keyword, Some(&vector)), [4, 1, 0]);
    assert_eq!(order(Mode::Hybrid, None), [4, 1, 0]);
}

#[test]
fn unusable_vectors_are_refused() {
    let index = Fixture::new().index;
    let good = pack_vectors(&[(0..1, vec![1.0, 2.0])]);
    index.put_vectors(key(1, 1), &good).unwrap();
    for bad in [&[][..], &good[..good.len() - 1], &[9, 2, 0]] {
        assert!(matches!(index.put_vectors(key(1, 2), bad), Err(Error::DamagedVectors)));
    }
    let wider = pack_vectors(&[(0..1, vec![1.0; 3])]);
    assert!(matches!(index.put_vectors(key(1, 2), &wider), Err(Error::Dimensions { given: 3, held: 2 })));
}
