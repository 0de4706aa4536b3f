use retry_runtime::Classify;

#[derive(Classify)]
#[classify(status = code)]
enum ApiError {
    Rejected { code: u16 },
}

fn main() {}
