//! The recipes for clients that have no feature. The guide shows each file as it is.

mod aws;
mod diesel;
mod pools;
mod rusqlite;
#[cfg(test)]
mod tests;
