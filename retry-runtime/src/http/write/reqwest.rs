//! `send_write` for reqwest.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use http::StatusCode;

use super::redirects::Redirects;
use crate::classify::status_error::StatusError;
use crate::classify::write_error::WriteError;
use crate::http::response::with_body::ReqwestResponse;

/// A reqwest client that notes its redirects, and so can prove that a write was not applied.
///
/// `C` is the async or the blocking `Client`, of reqwest 0.13 or 0.12. This derefs to it, so it
/// serves for reads too, and it is as cheap to clone.
///
/// ```
/// # #[cfg(feature = "reqwest")] mod example {
/// use retry_runtime::http::{WriteClient, WriteError};
/// use retry_runtime::{NotApplied, retry};
///
/// fn client() -> reqwest::Result<WriteClient> {
///     WriteClient::new(reqwest::Client::builder())
/// }
///
/// #[retry(on = NotApplied)]
/// async fn order(client: &WriteClient, url: &str) -> Result<reqwest::Response, WriteError> {
///     client.send_write(client.post(url).body("one pizza")).await
/// }
/// # }
/// ```
#[derive(Clone)]
pub struct WriteClient<
    #[cfg(feature = "reqwest")] C = reqwest::Client,
    #[cfg(not(feature = "reqwest"))] C,
> {
    client: C,
    pub(in crate::http) redirects: Arc<Redirects>,
}

impl<C> WriteClient<C> {
    /// Builds the client, which follows redirects as reqwest does by default. **That replaces a
    /// redirect policy that was set on the builder**, since reqwest lets nothing read it. Give yours
    /// to [`with_redirect`](Self::with_redirect).
    ///
    /// # Errors
    /// If the builder's own `build` fails.
    pub fn new<B: ClientBuilder<Client = C>>(builder: B) -> Result<Self, B::Error> {
        Self::with_redirect(builder, B::Policy::default())
    }

    /// Builds the client, which follows the redirects that this `redirect::Policy` allows.
    ///
    /// # Errors
    /// If the builder's own `build` fails.
    pub fn with_redirect<B: ClientBuilder<Client = C>>(
        builder: B,
        policy: B::Policy,
    ) -> Result<Self, B::Error> {
        let redirects = Arc::default();
        Ok(Self { client: builder.build_noting(Arc::clone(&redirects), policy)?, redirects })
    }

    /// The client itself, as reqwest-middleware's builder takes it. Its redirects are still noted.
    pub fn into_inner(self) -> C {
        self.client
    }
}

impl<C> Deref for WriteClient<C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.client
    }
}

impl<C: fmt::Debug> fmt::Debug for WriteClient<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("WriteClient").field(&self.client).finish()
    }
}

/// A 307 or 308 that comes back asks for the request to be sent elsewhere, and it was not.
fn is_failed_write(status: StatusCode) -> bool {
    StatusError::is_failure(status) || matches!(status.as_u16(), 307 | 308)
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the `ClientBuilder` of a reqwest that retry-runtime knows",
    note = "pass `Client::builder()`, and not a client that is already built",
    note = "turn on its feature `reqwest` for reqwest 0.13, or `reqwest-0-12` for 0.12"
)]
pub trait ClientBuilder {
    type Client;
    type Policy: Default;
    type Error;

    fn build_noting(self, _: Arc<Redirects>, _: Self::Policy) -> Result<Self::Client, Self::Error>;
}

macro_rules! write_client {
    ($reqwest:ident $(::$blocking:ident)? $(, $async:tt, $await:tt)?) => {
        impl ClientBuilder for $reqwest$(::$blocking)?::ClientBuilder {
            type Client = $reqwest$(::$blocking)?::Client;
            type Policy = $reqwest::redirect::Policy;
            type Error = $reqwest::Error;

            fn build_noting(
                self,
                redirects: Arc<Redirects>,
                policy: Self::Policy,
            ) -> $reqwest::Result<Self::Client> {
                let noting = Self::Policy::custom(move |redirect| {
                    let first = redirect.previous().first();
                    first.into_iter().chain([redirect.url()]).for_each(|url| redirects.note(url));
                    policy.redirect(redirect)
                });
                self.redirect(noting).build()
            }
        }

        impl WriteClient<$reqwest$(::$blocking)?::Client> {
            /// Sends the request with this client, and checks its status. A 429 or a failure to
            /// connect is "not applied" only if no redirect came first, so `on = NotApplied` retries
            /// it with no risk.
            ///
            /// # Errors
            /// If the request fails, or the status is 4xx, 5xx, or a 307 or 308 that was not followed.
            pub $($async)? fn send_write(
                &self,
                request: $reqwest$(::$blocking)?::RequestBuilder,
            ) -> Result<$reqwest$(::$blocking)?::Response, WriteError> {
                let request = request.build().map_err(|error| WriteError::new(error, true))?;
                let (url, before) = (request.url().clone(), self.redirects.count());
                let sent = self.client.execute(request)$(.$await)?;
                let is_direct = self.redirects.is_direct(before, &url, Some(&url));
                let response = sent.map_err(|error| WriteError::new(error, is_direct))?;
                let checked = response.fail_if(is_failed_write)$(.$await)?;
                checked.map_err(|error| WriteError::new(error, is_direct))
            }
        }
    };
}

#[cfg(feature = "reqwest")]
write_client!(reqwest, async, await);
#[cfg(feature = "reqwest")]
write_client!(reqwest::blocking);
#[cfg(feature = "reqwest-0-12")]
write_client!(reqwest_0_12, async, await);
#[cfg(feature = "reqwest-0-12")]
write_client!(reqwest_0_12::blocking);
