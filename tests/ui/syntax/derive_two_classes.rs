use retry_runtime::Classify;

#[derive(Classify)]
enum Error {
    #[classify(transient, permanent)]
    Busy,
}

fn main() {
    let _ = Error::Busy.classify();
}
