//! The fields that `#[classify(after = .., status = ..)]` names.

use core::time::Duration;

#[diagnostic::on_unimplemented(
    message = "`#[classify]` cannot read this field, which is a `{Self}`",
    label = "expected a field that converts to `{Value}`",
    note = "`after` names a `Duration` or an `Option<Duration>`, and `status` a `u16` or a `StatusCode`"
)]
pub trait Field<Value> {
    fn read(&self) -> Value;
}

#[diagnostic::do_not_recommend]
impl<Wait: Copy + Into<Option<Duration>>> Field<Option<Duration>> for Wait {
    fn read(&self) -> Option<Duration> {
        (*self).into()
    }
}

#[diagnostic::do_not_recommend]
impl<Status: Copy + Into<u16>> Field<u16> for Status {
    fn read(&self) -> u16 {
        (*self).into()
    }
}
