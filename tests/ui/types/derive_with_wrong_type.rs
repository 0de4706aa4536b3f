use retry_runtime::Classify;

#[derive(Classify)]
#[classify(with = is_transient)]
struct Rejected(u16);

fn is_transient(error: &Rejected) -> bool {
    error.0 == 503
}

fn main() {}
