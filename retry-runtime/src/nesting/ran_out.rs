//! Which functions have run out of attempts, as the attempts on the stack know it.

use std::vec::Vec;

use super::notes::{MOST_SITES, Sites};
use super::task::Task;
use crate::site::Site;

/// For the attempt at `depth`, if it is in `task`.
struct Addressed<T> {
    task: Task,
    depth: i32,
    content: T,
}

/// Both lists are sorted by depth.
pub(super) struct RanOut {
    /// Each is for the enclosing attempts too, so that its cost does not grow with their number.
    news: Vec<Addressed<Site>>,
    /// What calls knew as they entered their scopes.
    lent: Vec<Addressed<Sites>>,
}

impl RanOut {
    pub const NONE: Self = Self { news: Vec::new(), lent: Vec::new() };

    pub fn note(&mut self, task: Task, depth: i32, site: &Site) {
        self.forget_news(task, site);
        // A sync call that runs an executor gathers news from its tasks for as long as it lasts.
        // Those are the shallowest, so they go first.
        if self.news.len() == MOST_SITES {
            self.news.remove(0);
        }
        self.news.push(Addressed { task, depth, content: *site });
    }

    pub fn lend(&mut self, task: Task, depth: i32, sites: Sites) {
        self.lent.push(Addressed { task, depth, content: sites });
    }

    /// What the attempt that has left `depth` lent, and the news for it.
    pub fn collect(&mut self, task: Task, depth: i32) -> Sites {
        let lent = self.lent.partition_point(|sites| sites.depth < depth);
        let mut sites = self.lent.drain(lent..).next().map(|own| own.content).unwrap_or_default();
        let mut next = self.news.partition_point(|news| news.depth < depth);
        while let Some(news) = self.news.get_mut(next) {
            let is_own = news.task == task;
            if is_own {
                sites.add(&news.content);
            }
            if is_own && depth > 1 {
                news.depth = depth - 1;
                next += 1;
            } else {
                self.news.remove(next);
            }
        }
        sites
    }

    pub fn release(&mut self, task: Task, site: &Site) {
        self.forget_news(task, site);
        self.lent.retain_mut(|sites| {
            if sites.task == task {
                sites.content.remove(site);
            }
            !sites.content.is_empty()
        });
    }

    fn forget_news(&mut self, task: Task, site: &Site) {
        self.news.retain(|news| news.task != task || news.content != *site);
    }

    pub fn holds_back(&self, task: Task, site: &Site) -> bool {
        self.lent.iter().rev().any(|sites| sites.task == task && sites.content.holds_back(site))
    }

    pub fn is_empty(&self) -> bool {
        self.news.is_empty() && self.lent.is_empty()
    }
}
