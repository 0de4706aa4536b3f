//! The first stage: from tokens to options, and to the function or the code that they apply to.

mod condition;
mod duration;
mod filter;
mod function;
mod guard;
mod hook;
mod invocation;
mod names;
mod options;
mod values;

pub use filter::{Filter, Part};
pub use function::Function;
pub use guard::Guard;
pub use hook::{Closure, Hook};
pub use invocation::Invocation;
pub use options::{Given, Options, Setting, key};
pub use values::{Attempts, Factor, Schedule, Time, crate_path, is_constant, place_root};
