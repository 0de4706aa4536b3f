//! What a filter must be able to see of an error. One that could silently never match is a compile error.

use core::error::Error;

use super::inspected::{SourcesOnly, Whole, Yes};
use crate::classify::Foreign;

#[diagnostic::on_unimplemented(
    message = "`{E}` does not say which of its errors are transient",
    label = "this filter would never match",
    note = "add `#[derive(retry_runtime::Classify)]` to the error type, or name its variants: `on = MyError::Timeout`",
    note = "for a client's error, turn on retry-runtime's feature for that version: `reqwest` (0.13), `reqwest-0-12`, `reqwest-middleware` (0.5), `hyper` (1), `ureq` (3), `tonic` (0.14), `sqlx-postgres`, `sqlx-mysql` or `sqlx-sqlite` (0.9), `sqlx-0-8-postgres`, `sqlx-0-8-mysql` or `sqlx-0-8-sqlite`, `tokio-postgres` (0.7), `redis` (1)",
    note = "for any other type that is not yours, give the verdict with `classify = |error| ..`, or once for the program with `retry_runtime::register!`",
    note = "for a type parameter, give the function the bound `Classify` or `Error + 'static`; `retrying!` needs `classify = |error| Verdict::of(error)` beside the second"
)]
pub trait ShowsClass<E, Classifies, Tag = ()> {}
#[diagnostic::do_not_recommend]
impl<E, Visibility> ShowsClass<E, Yes> for Visibility {}
#[diagnostic::do_not_recommend]
impl<E> ShowsClass<E, ()> for Whole {}
#[diagnostic::do_not_recommend]
impl<E: Foreign<Tag>, Tag> ShowsClass<E, (), Tag> for SourcesOnly {}

#[diagnostic::on_unimplemented(
    message = "`{E}` wraps `{T}`, and may hide it from this filter",
    label = "`#[error(transparent)]`, or a missing `source()`, would make this never match",
    note = "name the variant that holds it, as in `on = MyError::Io`, or add `#[derive(retry_runtime::Classify)]` to the error type"
)]
pub trait ShowsWrapped<E, T> {}

#[diagnostic::on_unimplemented(
    message = "a `{T}` can never be found in a `{E}`",
    label = "this filter would never match",
    note = "a filter names the function's error type, its variants, or an `Error + 'static` among its causes",
    note = "to decide some other way, write `when = |error| ..`"
)]
pub trait ShowsCause<E, T> {}
#[diagnostic::do_not_recommend]
impl<E, T: Error> ShowsCause<E, T> for Whole {}
#[diagnostic::do_not_recommend]
impl<E, T: Error> ShowsCause<E, T> for SourcesOnly {}
