use retry_runtime::retry;

struct Job {
    output: Vec<u8>,
}

#[retry]
fn append(job: &mut Job) -> Option<()> {
    #[cfg(any())]
    if cfg!(unix) {
        job.output.clone();
    }
    job.output.push(unsafe { *b"x".as_ptr() });
    None
}

fn main() {
    let _ = append;
}
