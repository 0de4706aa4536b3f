//! The attempts on this thread's stack, and the notes left for each.

use std::cell::{Cell, RefCell};
use std::vec::Vec;

use super::Notes;
use super::task::{self, Task};
use crate::site::Site;

/// The sign bit, which the subtraction that leaves a scope tests for free.
const HAS_NOTES: i32 = i32::MIN;
/// Only the call at a depth knows which task it is in, so notes from any task are kept until it
/// looks. This bounds them for a sync call that runs an executor for a long time.
const MOST_TASKS: usize = 32;

struct Frame {
    depth: i32,
    task: Task,
    notes: Notes,
}

std::thread_local! {
    /// The depth, and `HAS_NOTES`.
    static STATE: Cell<i32> = const { Cell::new(0) };
    /// Sorted by depth.
    static FRAMES: RefCell<Vec<Frame>> = const { RefCell::new(Vec::new()) };
}

#[inline]
fn depth() -> i32 {
    STATE.get() & !HAS_NOTES
}

#[inline]
pub(crate) fn has_notes() -> bool {
    STATE.get() < 0
}

/// Does nothing in a thread-local's destructor, once `FRAMES` is gone.
fn with_frames<R: Default>(change: impl FnOnce(&mut Vec<Frame>) -> R) -> R {
    let changed = FRAMES.try_with(|frames| {
        let frames = &mut *frames.borrow_mut();
        let result = change(frames);
        STATE.set(depth() | if frames.is_empty() { 0 } else { HAS_NOTES });
        result
    });
    changed.unwrap_or_default()
}

/// An attempt's code is on the stack. Only a panic drops this.
pub(crate) struct Scope(());

impl Scope {
    #[inline]
    pub fn enter() -> Self {
        STATE.with(|state| state.set(state.get().wrapping_add(1)));
        Self(())
    }

    /// Says whether there are notes on this thread. If so, the caller must [`collect`].
    #[inline]
    #[must_use]
    pub fn leave(self) -> bool {
        std::mem::forget(self);
        STATE.with(|state| {
            state.set(state.get().wrapping_sub(1));
            state.get() < 0
        })
    }
}

impl Drop for Scope {
    #[cold]
    fn drop(&mut self) {
        if Self(()).leave() {
            collect();
        }
    }
}

/// Takes the notes for the attempt that has just left its scope.
#[cold]
pub(crate) fn collect() -> Option<Notes> {
    with_frames(|frames| {
        let (task, first) = (task::current(), frames.partition_point(|at| at.depth <= depth()));
        let own = frames.drain(first..).find(|frame| frame.task == task)?;
        Some(own.notes).filter(|notes| !notes.is_empty())
    })
}

/// Moves a call's notes to the stack, for the scope that it is about to enter.
#[inline]
pub(crate) fn lend(notes: &mut Notes) {
    #[cold]
    fn push(notes: Notes) {
        with_frames(|frames| {
            frames.push(Frame { depth: depth() + 1, task: task::current(), notes });
        });
    }
    if !notes.is_empty() {
        push(std::mem::take(notes));
    }
}

/// Writes to every enclosing call at once, so that nothing is lost if one between is cancelled.
fn note(deepest: i32, write: impl Fn(&mut Notes)) {
    if deepest < 1 {
        return;
    }
    let task = task::current();
    with_frames(|frames| {
        let mut first = 0;
        for depth in 1..=deepest {
            let count = frames[first..].iter().take_while(|frame| frame.depth == depth).count();
            let peers = &mut frames[first..first + count];
            first += count;
            if let Some(own) = peers.iter_mut().find(|frame| frame.task == task) {
                write(&mut own.notes);
            } else if count < MOST_TASKS || task.is_none() {
                frames.insert(first, Frame { depth, task, notes: Notes::default() });
                write(&mut frames[first].notes);
                first += 1;
            }
        }
    });
}

pub(crate) fn note_applied() {
    note(depth(), |notes| notes.may_have_applied = true);
}

/// The innermost scope is the writer's own.
pub(crate) fn note_applied_from_body() {
    note(depth() - 1, |notes| notes.may_have_applied = true);
}

pub(crate) fn note_ran_out(site: &Site) {
    note(depth(), |notes| notes.add(site));
}

/// The function has succeeded, so no enclosing call holds it back any more.
#[cold]
pub(crate) fn release(site: Site) {
    let task = task::current();
    with_frames(|frames| {
        let own = frames.iter_mut().filter(|frame| frame.task == task);
        own.for_each(|frame| frame.notes.remove(&site));
        frames.retain(|frame| !frame.notes.is_empty());
    });
}

#[inline]
pub(crate) fn is_held_back(site: &Site) -> bool {
    #[cold]
    fn search(site: &Site) -> bool {
        let task = task::current();
        with_frames(|frames| frames.iter().any(|at| at.task == task && at.notes.holds_back(site)))
    }
    has_notes() && search(site)
}
