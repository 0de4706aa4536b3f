//! A call's label in events and metrics.

#[derive(Clone, Copy, Debug)]
pub(crate) enum Name {
    Given(&'static str),
    /// Gives the path of a type that the macros declare inside the function.
    Marker(fn() -> &'static str),
}

impl Name {
    #[cfg_attr(not(feature = "std"), expect(dead_code, reason = "nothing is reported"))]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Given(name) => name,
            Self::Marker(path) => {
                path().trim_end_matches("::__RetrySite").trim_end_matches("::{{closure}}")
            }
        }
    }
}
