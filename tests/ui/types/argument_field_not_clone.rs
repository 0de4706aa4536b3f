use retry_runtime::retry;

struct Body;

struct Request {
    body: Body,
}

#[retry]
fn send(request: Request) -> Option<Body> {
    Some(request.body)
}

fn main() {
    let _ = send(Request { body: Body });
}
