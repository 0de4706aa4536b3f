//! A list whose memory passes from one request to the next on the same thread.

use std::cell::Cell;
use std::thread::LocalKey;
use std::vec::Vec;

const LARGEST_SPARE_BYTES: usize = 4096;

pub(super) type Spare<T> = Cell<Vec<T>>;

pub(super) trait Item: Sized + 'static {
    const SPARE: &'static LocalKey<Spare<Self>>;
}

pub(super) struct Recycled<T: Item>(pub Vec<T>);

impl<T: Item> Recycled<T> {
    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        let mut list = T::SPARE.try_with(Cell::take).unwrap_or_default();
        list.reserve(capacity);
        Self(list)
    }
}

impl<T: Item> Drop for Recycled<T> {
    #[inline]
    fn drop(&mut self) {
        self.0.clear();
        if self.0.capacity() <= LARGEST_SPARE_BYTES / size_of::<T>() {
            _ = T::SPARE.try_with(|spare| spare.swap(Cell::from_mut(&mut self.0)));
        }
    }
}
