//! Reading a policy or a guard's settings with serde. Nonsense that a run-time value would have
//! clamped is an error here, where someone can still correct it.

mod guards;
mod policy;
mod table;
mod value;
