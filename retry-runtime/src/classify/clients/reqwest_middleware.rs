//! reqwest-middleware, whose error is transparent, and so hides the one that it holds.

use reqwest_middleware::Error;

use crate::classify::{Classify, Link, Registered, Verdict};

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

    fn as_anyhow(&self) -> Option<&anyhow::Error> {
        match self {
            Self::Reqwest(_) => None,
            Self::Middleware(error) => Some(error),
        }
    }
}
