use retry_runtime::Classify;

#[derive(Classify)]
enum Error {
    #[classify(transiant)]
    Busy,
}

fn main() {
    let _ = Error::Busy.classify();
}
