//! The recipes for clients that have no feature. Each file is a module to copy.

mod diesel;
mod pools;
mod rusqlite;
#[cfg(test)]
mod tests;
