//! Start with the [tutorial]. The [guide] has a page for each task, and the [reference](mod@reference)
//! has the rules.
//!
//! # Measurements
//!
//! Benchmarks and simulations, with their charts, are in the `docs` folder of this crate's source:
//! `performance.md`, `simulations.md` and `pacing.md`.

// A label's first definition wins, so `links.md` replaces the file paths at the foot of each page.
macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!("links.md")]
        #[doc = include_str!(concat!("../../docs/", $path, ".md"))]
        pub mod $name {}
    )*};
}

pages! {
    tutorial: "tutorial",
}

/// One short page for each task.
pub mod guide {
    pages! {
        batches: "guide/batches",
        downloads: "guide/downloads",
        errors: "guide/errors",
        eyre: "guide/eyre",
        layers: "guide/layers",
        libraries: "guide/libraries",
        llm: "guide/llm",
        migrating: "guide/migrating",
        other_clients: "guide/other-clients",
        outages: "guide/outages",
        rate_limits: "guide/rate-limits",
        settings: "guide/settings",
        shutdown: "guide/shutdown",
        testing: "guide/testing",
        tokens: "guide/tokens",
        websockets: "guide/websockets",
        whole_client: "guide/whole-client",
        writes: "guide/writes",
    }
}

/// The rules, for looking up. The options are under [`retry`](macro@crate::retry) and
/// [`retrying!`](crate::retrying).
pub mod reference {
    pages! {
        arguments: "arguments",
        classification: "classification",
        clients: "clients",
        downloads: "downloads",
        guards: "guards",
        limits: "limits",
        middleware: "middleware",
        operating: "operating",
        platforms: "platforms",
        policy_files: "policy-files",
        safe_to_repeat: "safe-to-repeat",
        schedules: "schedules",
        testing: "testing",
    }
}
