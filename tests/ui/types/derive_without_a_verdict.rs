use retry_runtime::Classify;

struct RequestId(u64);

#[derive(Classify)]
enum ApiError {
    Status { code: u16, body: String, id: Option<RequestId> },
    Timeout,
}

fn main() {}
