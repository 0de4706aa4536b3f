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

/// Runs the manual's examples as doctests. The pages on the two macros are part of their own docs.
#[cfg(all(doctest, feature = "manual"))]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal),*) => {$(
            #[doc = include_str!($path)]
            mod $name {}
        )*};
    }

    pages!(
        readme: "../../README.md",
        tutorial: "../../docs/tutorial.md",
        guide_batches: "../../docs/guide/batches.md",
        guide_downloads: "../../docs/guide/downloads.md",
        guide_errors: "../../docs/guide/errors.md",
        guide_eyre: "../../docs/guide/eyre.md",
        guide_layers: "../../docs/guide/layers.md",
        guide_libraries: "../../docs/guide/libraries.md",
        guide_llm: "../../docs/guide/llm.md",
        guide_migrating: "../../docs/guide/migrating.md",
        guide_outages: "../../docs/guide/outages.md",
        guide_rate_limits: "../../docs/guide/rate-limits.md",
        guide_settings: "../../docs/guide/settings.md",
        guide_shutdown: "../../docs/guide/shutdown.md",
        guide_testing: "../../docs/guide/testing.md",
        guide_tokens: "../../docs/guide/tokens.md",
        guide_websockets: "../../docs/guide/websockets.md",
        guide_whole_client: "../../docs/guide/whole-client.md",
        guide_writes: "../../docs/guide/writes.md"
    );
}
