//! What a build of this crate lacks is refused here, and not in the macros, which are built with the
//! host's features and cannot know the target's.

#[cfg(all(feature = "std", not(all(target_family = "wasm", target_os = "unknown"))))]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs {
    ($anything:tt) => {};
}

#[cfg(all(feature = "std", target_family = "wasm", target_os = "unknown"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs {
    (thread_sleep) => {
        ::core::compile_error!(
            "a sync function cannot wait on wasm32-unknown-unknown, and this would panic at the first retry; \
             make the function `async`, or pass `sleep = ..` a way to wait"
        );
    };
    ($anything:tt) => {};
}

#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs {
    ($option:literal) => {
        ::core::compile_error!(::core::concat!(
            "`",
            $option,
            "` needs the `std` feature of retry-runtime"
        ));
    };
    ($timer:ident) => {
        ::core::compile_error!(
            "without the `std` feature of retry-runtime there is no timer; \
             add `sleep = ..`, a function that takes a `Duration`"
        );
    };
}
