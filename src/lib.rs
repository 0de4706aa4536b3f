//! What the tests and examples share.

mod forms;
pub mod logs;
pub mod script;
