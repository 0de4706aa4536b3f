//! The attempts on this thread's stack, and the notes left for them.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use super::Notes;
use super::applied::Applied;
use super::notes::Sites;
use super::ran_out::RanOut;
use super::task::{self, Task};
use crate::site::Site;

/// The sign bit, which the subtraction that leaves a scope tests for free.
const HAS_NOTES: i32 = i32::MIN;

struct Board {
    applied: Applied,
    ran_out: RanOut,
}

std::thread_local! {
    /// The depth, and `HAS_NOTES`.
    static STATE: Cell<i32> = const { Cell::new(0) };
    /// It holds no heap outside a call, so it needs no destructor, and works in those of others.
    static BOARD: ManuallyDrop<RefCell<Board>> = const {
        ManuallyDrop::new(RefCell::new(Board { applied: Applied::NONE, ran_out: RanOut::NONE }))
    };
}

#[inline]
fn depth() -> i32 {
    STATE.get() & !HAS_NOTES
}

#[inline]
pub(crate) fn has_notes() -> bool {
    STATE.get() < 0
}

fn with_board<R>(change: impl FnOnce(&mut Board, Task) -> R) -> R {
    BOARD.with(|board| {
        let board = &mut *board.borrow_mut();
        let result = change(board, task::current());
        let is_empty = board.ran_out.is_empty() && board.applied.is_empty();
        if is_empty {
            // Frees its lists.
            board.ran_out = RanOut::NONE;
        }
        STATE.set(depth() | if is_empty { 0 } else { HAS_NOTES });
        result
    })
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

/// Takes the notes for the attempt that has just left its scope. The enclosing attempts keep theirs,
/// so nothing is lost to them if this call is cancelled.
#[cold]
pub(crate) fn collect() -> Option<Notes> {
    with_board(|board, task| {
        let may_have_applied = board.applied.collect(task, depth() + 1);
        let ran_out = board.ran_out.collect(task, depth() + 1);
        (may_have_applied || !ran_out.is_empty()).then_some(Notes { may_have_applied, ran_out })
    })
}

/// Shows nested calls which of them have run out, for the scope that the call is about to enter.
#[inline]
pub(crate) fn lend(notes: &mut Notes) {
    #[cold]
    fn push(sites: Sites) {
        with_board(|board, task| board.ran_out.lend(task, depth() + 1, sites));
    }
    if !notes.ran_out.is_empty() {
        push(std::mem::take(&mut notes.ran_out));
    }
}

pub(crate) fn note_applied() {
    note_applied_up_to(depth());
}

/// The innermost scope is the writer's own, which it is not for a hook.
pub(crate) fn note_applied_from_body() {
    note_applied_up_to(depth() - 1);
}

fn note_applied_up_to(deepest: i32) {
    if deepest > 0 {
        with_board(|board, task| board.applied.note(task, deepest));
    }
}

pub(crate) fn note_ran_out(site: &Site) {
    if depth() > 0 {
        with_board(|board, task| board.ran_out.note(task, depth(), site));
    }
}

/// The function has succeeded, so no enclosing call holds it back any more.
#[cold]
pub(crate) fn release(site: Site) {
    with_board(|board, task| board.ran_out.release(task, &site));
}

#[inline]
pub(crate) fn is_held_back(site: &Site) -> bool {
    #[cold]
    fn search(site: &Site) -> bool {
        with_board(|board, task| board.ran_out.holds_back(task, site))
    }
    has_notes() && search(site)
}
