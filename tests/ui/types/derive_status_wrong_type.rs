use retry_runtime::Classify;

#[derive(Classify)]
#[classify(status = code)]
struct Rejected {
    code: String,
}

fn main() {}
