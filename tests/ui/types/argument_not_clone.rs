use retry_runtime::retry;

struct Upload;

fn send(_: Upload) -> Option<()> {
    None
}

#[retry]
async fn upload(file: Upload) -> Option<()> {
    send(file)
}

fn main() {
    let _ = upload(Upload);
}
