use retry_runtime::retry;

#[retry]
fn fetch(name: String) -> Option<usize> {
    let length = name.len() +;
    Some(length)
}

fn main() {
    fetch(String::new());
}
