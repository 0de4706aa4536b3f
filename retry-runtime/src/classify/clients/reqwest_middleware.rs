//! reqwest-middleware, whose error is transparent, and so hides the one that it holds.

use reqwest_middleware::Error;

use crate::classify::{Chain, Classify, Link, Registered, Verdict};

impl Registered for Error {}

impl Classify for Error {
    fn classify(&self) -> Verdict {
        match self {
            Self::Reqwest(error) => error.classify(),
            Self::Middleware(error) => error.classify(),
        }
    }

    fn wrapped(&self) -> Option<Link<'_>> {
        match self {
            Self::Reqwest(error) => Some(error),
            Self::Middleware(error) => error.wrapped(),
        }
    }

    fn contents<'a>(&'a self, visit: &mut dyn FnMut(Chain<'a>)) {
        visit(match self {
            Self::Reqwest(error) => Chain::of_classified(error),
            Self::Middleware(error) => Chain::headed_by(error, None),
        });
    }
}
