//! Which attempts on the stack have a nested call that may have had its effect.
//!
//! What is true for one attempt is true for all that enclose it, so a depth says it all. This needs
//! no heap, since a call that succeeds can write here too.

use super::task::Task;

/// More than one is needed only under a sync call that runs an executor.
const MOST_TASKS: usize = 16;

pub(super) struct Applied {
    /// The deepest attempt to be told, for code in no task. 0 stands for none.
    outside_tasks: i32,
    in_tasks: [(Task, i32); MOST_TASKS],
    /// For the tasks that found no place. Every task is told, since a lost note repeats a write.
    in_any_task: i32,
}

impl Applied {
    pub const NONE: Self =
        Self { outside_tasks: 0, in_tasks: [(None, 0); MOST_TASKS], in_any_task: 0 };

    pub fn note(&mut self, task: Task, depth: i32) {
        let deepest = self.place_for(task);
        *deepest = depth.max(*deepest);
    }

    fn place_for(&mut self, task: Task) -> &mut i32 {
        if task.is_none() {
            return &mut self.outside_tasks;
        }
        let own = self.in_tasks.iter().position(|(owner, _)| *owner == task);
        match own.or_else(|| self.in_tasks.iter().position(|(_, depth)| *depth == 0)) {
            Some(place) => {
                self.in_tasks[place].0 = task;
                &mut self.in_tasks[place].1
            }
            None => &mut self.in_any_task,
        }
    }

    /// Says whether the attempt that has left `depth` was to be told.
    pub fn collect(&mut self, task: Task, depth: i32) -> bool {
        let mut is_told = false;
        let mut pass_outward = |deepest: &mut i32, is_own: bool| {
            if *deepest >= depth {
                is_told |= is_own;
                // Any other task ran inside this attempt, so none of its calls encloses it.
                *deepest = if is_own { depth - 1 } else { 0 };
            }
        };
        pass_outward(&mut self.outside_tasks, task.is_none());
        pass_outward(&mut self.in_any_task, task.is_some());
        for (owner, deepest) in &mut self.in_tasks {
            pass_outward(deepest, *owner == task);
        }
        is_told
    }

    pub fn is_empty(&self) -> bool {
        self.outside_tasks == 0
            && self.in_any_task == 0
            && self.in_tasks.iter().all(|(_, depth)| *depth == 0)
    }
}
