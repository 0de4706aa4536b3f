use retry_runtime::Classify;

#[derive(Classify)]
enum ApiError {
    #[classify(status = status)]
    Rejected { code: u16 },
}

fn main() {}
