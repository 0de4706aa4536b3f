use retry_runtime::retry;

#[retry]
fn list<Items: Extend<u32>>(items: &mut Items) -> Option<()> {
    items.extend([1, 2]);
    None
}

fn main() {
    let _ = list::<Vec<u32>>;
}
