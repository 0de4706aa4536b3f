use retry_runtime::retry;

struct RequestBuilder;

impl RequestBuilder {
    async fn send(self) -> Option<()> {
        None
    }
}

#[retry]
async fn fetch(request: RequestBuilder) -> Option<()> {
    request.send().await
}

fn main() {
    let _ = fetch;
}
