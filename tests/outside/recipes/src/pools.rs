use deadpool::managed::PoolError;
use retry_runtime::{Verdict, register};

type Backend = std::io::Error; // Your manager's error.

fn of_connecting(error: &Backend) -> Verdict {
    let verdict = Verdict::of(error);
    if verdict.is_transient() { Verdict::not_applied() } else { verdict }
}

register!(PoolError<Backend>, |error| match error {
    PoolError::Timeout(_) => Verdict::not_applied(),
    PoolError::Backend(error) => of_connecting(error),
    PoolError::PostCreateHook(_) => Verdict::unknown(),
    _ => Verdict::permanent(),
});

register!(bb8::RunError<Backend>, |error| match error {
    bb8::RunError::TimedOut => Verdict::not_applied(),
    bb8::RunError::User(error) => of_connecting(error),
});

register!(r2d2::Error, |_| Verdict::not_applied());
