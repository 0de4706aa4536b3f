//! The waiters, in order. It is a linked list, so that any of them leaves in constant time.

use std::task::Waker;
use std::vec::Vec;

use slab::Slab;

use super::attempt::Request;
use crate::clock::Moment;

/// The room that an empty queue keeps.
const KEPT_CAPACITY: usize = 1024;

#[derive(Default)]
pub(super) struct Queue {
    nodes: Slab<Node>,
    pub first: Option<usize>,
    last: Option<usize>,
    /// Of all the waiters.
    pub cost: u64,
}

struct Node {
    request: Request,
    /// When its own timer wakes it.
    looks_at: Moment,
    /// Taken to wake it, so that it is woken once for each poll.
    waker: Option<Waker>,
    previous: Option<usize>,
    next: Option<usize>,
}

impl Queue {
    /// Those that have stepped aside count too.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn first_request(&self) -> Option<Request> {
        Some(self.nodes[self.first?].request)
    }

    pub fn has_other_than(&self, key: usize) -> bool {
        self.first.is_some_and(|first| first != key || self.last != self.first)
    }

    pub fn push(&mut self, request: Request) -> usize {
        let (looks_at, previous, next) = (Moment::NEVER, None, None);
        let key = self.nodes.insert(Node { request, looks_at, waker: None, previous, next });
        self.cost += u64::from(request.cost);
        self.link(key, self.last, None);
        key
    }

    pub fn remove(&mut self, key: usize) -> Option<Waker> {
        self.step_aside(key);
        let Node { request, waker, .. } = self.nodes.remove(key);
        self.cost -= u64::from(request.cost);
        if self.nodes.is_empty() && self.nodes.capacity() > KEPT_CAPACITY {
            self.nodes = Slab::new();
        }
        waker
    }

    /// Takes a waiter out of the order, until it [comes back](Self::come_back).
    pub fn step_aside(&mut self, key: usize) {
        if self.is_aside(key) {
            return;
        }
        let node = &mut self.nodes[key];
        let (previous, next) = (node.previous.take(), node.next.take());
        self.join(previous, next);
    }

    /// Puts a waiter that had stepped aside at the front.
    pub fn come_back(&mut self, key: usize) {
        if self.is_aside(key) {
            self.link(key, None, self.first);
        }
    }

    pub fn replace_waker(&mut self, key: usize, waker: Waker, looks_at: Moment) -> Option<Waker> {
        self.nodes[key].looks_at = looks_at;
        self.nodes[key].waker.replace(waker)
    }

    /// The first waiter's waker, unless its timer wakes it before `moment`.
    pub fn take_first_waker_if_after(&mut self, moment: Moment) -> Option<Waker> {
        let first = &mut self.nodes[self.first?];
        first.waker.take_if(|_| first.looks_at >= moment)
    }

    pub fn take_wakers(&mut self) -> Vec<Waker> {
        self.nodes.iter_mut().filter_map(|(_, node)| node.waker.take()).collect()
    }

    fn is_aside(&self, key: usize) -> bool {
        self.nodes[key].previous.is_none() && self.first != Some(key)
    }

    fn link(&mut self, key: usize, previous: Option<usize>, next: Option<usize>) {
        self.join(previous, Some(key));
        self.join(Some(key), next);
    }

    /// Makes two nodes neighbours. `None` stands for an end of the list.
    fn join(&mut self, previous: Option<usize>, next: Option<usize>) {
        *previous.map_or(&mut self.first, |key| &mut self.nodes[key].next) = next;
        *next.map_or(&mut self.last, |key| &mut self.nodes[key].previous) = previous;
    }
}
