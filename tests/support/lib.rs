//! What the tests and examples share.

mod forms;
#[cfg(feature = "http")]
#[path = "../../examples/support/http_server.rs"]
pub mod http_server;
pub mod logs;
#[path = "../../examples/support/rate_limit.rs"]
pub mod rate_limit;
pub mod script;
pub mod time;

/// Runs the manual's examples as doctests. The options page is part of the attribute's own docs.
#[cfg(all(doctest, feature = "virtual-time", feature = "config", feature = "http"))]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal),*) => {$(
            #[doc = include_str!($path)]
            mod $name {}
        )*};
    }

    pages!(
        readme: "../../README.md",
        arguments: "../../docs/arguments.md",
        classification: "../../docs/classification.md",
        downloads: "../../docs/downloads.md",
        guards: "../../docs/guards.md",
        hedging: "../../docs/hedging.md",
        long_calls: "../../docs/long-calls.md",
        nesting: "../../docs/nesting.md",
        operating: "../../docs/operating.md",
        pacing: "../../docs/pacing.md",
        policy_files: "../../docs/policy-files.md",
        recipes: "../../docs/recipes.md",
        safe_to_repeat: "../../docs/safe-to-repeat.md",
        schedules: "../../docs/schedules.md",
        testing: "../../docs/testing.md"
    );
    #[cfg(feature = "middleware")]
    pages!(middleware: "../../docs/middleware.md");
}
