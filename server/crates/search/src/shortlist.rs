/// Keeps the greatest few of a long stream, at the cost of one comparison for most items.
pub(crate) struct Shortlist<T> {
    items: Vec<T>,
    length: usize,
    bar: Option<T>,
}

impl<T: Ord + Copy> Shortlist<T> {
    pub fn new(length: usize) -> Self {
        Self { items: Vec::new(), length, bar: None }
    }

    /// What an item must exceed in order to stay.
    pub fn bar(&self) -> Option<T> {
        self.bar
    }

    /// Lets a caller skip costly checks for an item that would not stay.
    #[inline]
    pub fn wants(&self, item: T) -> bool {
        self.bar.is_none_or(|bar| item > bar)
    }

    #[inline]
    pub fn offer(&mut self, item: T) {
        if self.wants(item) {
            self.items.push(item);
            if self.items.len() / 2 > self.length {
                self.trim();
            }
        }
    }

    /// In no order.
    pub fn finish(mut self) -> Vec<T> {
        self.trim();
        self.items
    }

    fn trim(&mut self) {
        if self.items.len() > self.length {
            self.bar = Some(*self.items.select_nth_unstable_by(self.length, |a, b| b.cmp(a)).1);
            self.items.truncate(self.length);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_greatest() {
        let mut shortlist = Shortlist::new(3);
        (0..1000).for_each(|step| shortlist.offer(step * 37 % 1000));
        let mut kept = shortlist.finish();
        kept.sort_unstable();
        assert_eq!(kept, [997, 998, 999]);
    }
}
