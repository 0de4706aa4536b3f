//! The recipes for clients that have no feature. Each file is shown whole in docs/clients.md.

mod diesel;
mod pools;
mod rusqlite;
#[cfg(test)]
mod tests;
