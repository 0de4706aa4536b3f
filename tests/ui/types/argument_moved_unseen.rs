use retry_runtime::retry;

struct Request;

impl Request {
    fn send(self) -> Option<()> {
        None
    }
}

#[retry]
fn fetch(request: Request) -> Option<()> {
    println!("sending");
    request.send()
}

fn main() {
    let _ = fetch(Request);
}
