use deadpool::managed::PoolError;
use retry_runtime::{Verdict, register};

/// The error of your pool's manager, such as `tokio_postgres::Error`.
type Backend = std::io::Error;

const POOL_TIMEOUT: Verdict = Verdict::not_applied().because("pool timeout");

/// Nothing is sent without a connection, so whatever is transient here was not applied.
fn of_connecting(error: &Backend) -> Verdict {
    let verdict = Verdict::of(error);
    if verdict.is_transient() { Verdict::not_applied().because("connect failed") } else { verdict }
}

register!(PoolError<Backend>, |error| match error {
    PoolError::Timeout(_) => POOL_TIMEOUT,
    PoolError::Backend(error) => of_connecting(error),
    PoolError::Closed | PoolError::NoRuntimeSpecified => Verdict::permanent(),
    PoolError::PostCreateHook(_) => Verdict::unknown(),
});

register!(bb8::RunError<Backend>, |error| match error {
    bb8::RunError::TimedOut => POOL_TIMEOUT,
    bb8::RunError::User(error) => of_connecting(error),
});

register!(r2d2::Error, |_| POOL_TIMEOUT);
