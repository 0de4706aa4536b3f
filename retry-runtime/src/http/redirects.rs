//! The redirects that a write can follow.

/// A redirect policy for a reqwest client that sends writes: it follows only 307 and 308, which say
/// that the request was not handled. Any other redirect is returned as the response.
///
/// With it, a 429 cannot come from the `GET` that follows an applied write, so the response can go
/// to [`StatusError::check`](super::StatusError::check). `send_write` needs no such policy.
///
/// ```
/// # #[cfg(feature = "reqwest")]
/// let client = reqwest::Client::builder().redirect(retry_runtime::http::write_redirects());
/// ```
#[must_use]
pub fn write_redirects<Policy: RedirectPolicy>() -> Policy {
    Policy::for_writes()
}

/// `redirect::Policy`, of each version of reqwest whose feature is on.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the redirect policy of a reqwest that retry-runtime knows",
    note = "turn on its feature `reqwest` for reqwest 0.13, or `reqwest-0-12` for 0.12"
)]
pub trait RedirectPolicy {
    fn for_writes() -> Self;
}

macro_rules! redirect_policy {
    ($policy:ty) => {
        impl RedirectPolicy for $policy {
            fn for_writes() -> Self {
                Self::custom(|redirect| match redirect.status().as_u16() {
                    // The default policy ends a loop.
                    307 | 308 => Self::default().redirect(redirect),
                    _ => redirect.stop(),
                })
            }
        }
    };
}

#[cfg(feature = "reqwest")]
redirect_policy!(reqwest::redirect::Policy);
#[cfg(feature = "reqwest-0-12")]
redirect_policy!(reqwest_0_12::redirect::Policy);
