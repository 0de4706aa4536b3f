//! Running one test against the code that is generated with hooks, and against that without.

/// Takes retried functions, `=>` and a block. The block runs twice: with the functions as they are
/// written, and with an idle `on_retry` added to each.
#[macro_export]
macro_rules! with_and_without_hooks {
    ($(maybe_async! { #[retry($($option:tt)*)] $($function:tt)* })+ => $test:block) => {
        {
            $(maybe_async! { #[retry($($option)*)] $($function)* })+
            $test
        }
        {
            $(maybe_async! { #[retry(on_retry = |_, _| (), $($option)*)] $($function)* })+
            $test
        }
    };
    ($(#[retry($($option:tt)*)] async fn $name:ident $inputs:tt -> $output:ty $body:block)+ => $test:block) => {
        {
            $(#[retry($($option)*)] async fn $name $inputs -> $output $body)+
            $test
        }
        {
            $(#[retry(on_retry = |_, _| (), $($option)*)] async fn $name $inputs -> $output $body)+
            $test
        }
    };
}
