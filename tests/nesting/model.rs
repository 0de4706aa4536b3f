//! The rules for nested calls, written as plainly as they can be: every call holds its own sets,
//! and tells each enclosing call in turn.

use std::collections::HashSet;
use std::io::ErrorKind::{self, ConnectionRefused, ConnectionReset, PermissionDenied};
use std::sync::Mutex;

/// One retried call, whose body calls its children and then takes its next step.
pub struct Node {
    pub id: usize,
    pub kind: Kind,
    pub name: &'static str,
    /// Everything below a sync call is sync too.
    pub is_sync: bool,
    pub attempts: u32,
    pub is_independent: bool,
    /// Whether its parent goes on if it fails.
    pub is_optional: bool,
    pub steps: Vec<Step>,
    pub children: Vec<Node>,
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub enum Kind {
    Plain,
    /// The only kind that can apply or progress.
    Hooked,
    /// Under `NotApplied`.
    Write,
}

#[derive(Clone, Copy)]
pub struct Step {
    /// How many children, from the first, this attempt leaves out.
    pub skips: usize,
    pub error: Option<ErrorKind>,
    pub applies: bool,
    pub progresses: bool,
}

/// The node of each attempt, in order.
#[derive(Default)]
pub struct Run(Mutex<Vec<usize>>);

impl Run {
    pub fn visit(&self, node: &Node) -> Step {
        let mut visits = self.0.lock().unwrap();
        let earlier = visits.iter().filter(|id| **id == node.id).count();
        visits.push(node.id);
        let step = node.steps[earlier % node.steps.len()];
        // Progress for ever would never end.
        Step { progresses: step.progresses && earlier < node.steps.len(), ..step }
    }

    pub fn into_visits(self) -> Vec<usize> {
        self.0.into_inner().unwrap()
    }
}

type Function = (Kind, &'static str, bool);

#[derive(Default)]
struct Call {
    ran_out: HashSet<Function>,
    held_back: HashSet<Function>,
    may_have_applied: bool,
}

/// The tree's error, and its attempts.
pub fn predict(root: &Node) -> (Option<ErrorKind>, Vec<usize>) {
    let run = Run::default();
    (call(root, false, &mut Vec::new(), &run), run.into_visits())
}

fn call(node: &Node, under_sync: bool, enclosing: &mut Vec<Call>, run: &Run) -> Option<ErrorKind> {
    let is_sync = under_sync || node.is_sync;
    let function = (node.kind, node.name, is_sync);
    let (mut own, mut failures, mut is_unknown) = (Call::default(), 0, false);
    loop {
        enclosing.push(own);
        let Step { error, applies, progresses, .. } = body(node, is_sync, enclosing, run);
        own = enclosing.pop().unwrap();

        for outer in enclosing.iter_mut() {
            outer.may_have_applied |= applies;
            if error.is_none() || progresses {
                outer.ran_out.remove(&function);
                outer.held_back.remove(&function);
            }
        }
        let error = error?;
        if progresses {
            failures = 0;
            own.ran_out.clear();
        }
        failures += 1;
        is_unknown |= error == ConnectionReset;
        own.held_back.clone_from(&own.ran_out);

        let may_retry = match node.kind {
            Kind::Write => error == ConnectionRefused && !own.may_have_applied,
            Kind::Plain | Kind::Hooked => error != PermissionDenied && !applies,
        };
        let is_held_back = enclosing.iter().any(|outer| outer.held_back.contains(&function));
        let has_run_out = failures >= node.attempts || (is_held_back && !node.is_independent);
        if !may_retry || has_run_out {
            for outer in enclosing {
                outer.may_have_applied |= is_unknown;
                outer.ran_out.extend(may_retry.then_some(function));
            }
            return Some(error);
        }
    }
}

fn body(node: &Node, is_sync: bool, calls: &mut Vec<Call>, run: &Run) -> Step {
    let step = run.visit(node);
    let plain = |error| Step { error, applies: false, progresses: false, ..step };
    for child in node.children.iter().skip(step.skips) {
        let error = call(child, is_sync, calls, run);
        if error.is_some() && !child.is_optional {
            return plain(error);
        }
    }
    if node.kind == Kind::Hooked { step } else { plain(step.error) }
}
