use retry_runtime::retrying;

async fn list(page: impl AsyncFn(u32) -> Option<String>, pages: &mut Vec<String>) -> Option<()> {
    retrying!({
        for number in 0..3 {
            pages.push(page(number).await?);
        }
        Some(())
    })
}

fn main() {
    let _ = list(async |_| None, &mut Vec::new());
}
