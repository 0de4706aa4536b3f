use retry_runtime::retry;

struct Rows;

impl Rows {
    async fn next(&mut self) -> Option<u32> {
        None
    }
}

#[retry]
async fn first(rows: &mut Rows) -> Option<u32> {
    rows.next().await
}

fn main() {
    let _ = first(&mut Rows);
}
