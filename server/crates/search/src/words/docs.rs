use tantivy::DocId;

/// A set of one segment's documents: a bit for each, up to the last that is in it.
#[derive(Default)]
pub(super) struct Docs(Vec<u64>);

impl Docs {
    pub fn insert(&mut self, doc: DocId) {
        let word = doc as usize / 64;
        self.0.resize(self.0.len().max(word + 1), 0);
        self.0[word] |= 1 << (doc % 64);
    }

    #[inline]
    pub fn contains(&self, doc: DocId) -> bool {
        self.0.get(doc as usize / 64).is_some_and(|word| word >> (doc % 64) & 1 == 1)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = DocId> {
        (0..).zip(&self.0).filter(|(_, word)| **word != 0).flat_map(|(at, word): (DocId, _)| {
            let rest = |word: &u64| Some(word & (word - 1)).filter(|rest| *rest != 0);
            std::iter::successors(Some(*word), rest).map(move |word| at * 64 + word.trailing_zeros())
        })
    }

    pub fn first_after(&self, doc: DocId) -> Option<DocId> {
        let (start, bit) = ((doc + 1) / 64, (doc + 1) % 64);
        (start..).zip(self.0.get(start as usize..)?).find_map(|(at, &word)| {
            let word = if at == start { word >> bit << bit } else { word };
            (word != 0).then(|| at * 64 + word.trailing_zeros())
        })
    }
}
