use retry_runtime::retry;

type Rows<'a> = &'a mut dyn Iterator<Item = u32>;

#[retry]
fn insert(rows: Rows<'_>) -> Option<u32> {
    rows.next()
}

fn main() {
    let _ = insert(&mut (1..9));
}
