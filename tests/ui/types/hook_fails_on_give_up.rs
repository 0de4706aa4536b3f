use retry_runtime::retry;

fn report() -> std::io::Result<()> {
    Ok(())
}

#[retry(on_give_up = |_, _| report()?)]
fn fetch() -> std::io::Result<u32> {
    Ok(1)
}

fn main() {
    let _ = fetch();
}
