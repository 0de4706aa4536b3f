//! Reading and writing a policy or a guard's settings with serde. Nonsense that a run-time value
//! would have clamped is an error here, where someone can still correct it.

mod breaker;
mod duration;
mod format;
mod guards;
mod keys;
mod policy;
mod table;
mod value;
