use retry_runtime::retry;

#[retry]
fn fetch(name: String) -> std::io::Result<u32> {
    Box::new(name);
    Ok("one")
}

fn main() {
    let _ = fetch(String::new());
}
