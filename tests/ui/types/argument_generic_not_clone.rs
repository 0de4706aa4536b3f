use retry_runtime::retry;

struct Body;

#[retry]
fn send(body: impl Into<Body>) -> Option<Body> {
    Some(body.into())
}

fn main() {
    let _ = send(Body);
}
