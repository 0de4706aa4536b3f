//! Reading and writing a policy, a guard's settings or a `Retry` with serde. Nonsense that a run-time value
//! would have clamped is an error here, where someone can still correct it.

mod breaker;
mod duration;
mod format;
mod guards;
mod keys;
mod policy;
mod retry;
mod table;
mod value;
