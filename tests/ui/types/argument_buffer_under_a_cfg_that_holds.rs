use retry_runtime::retry;

struct Job {
    output: Vec<u8>,
}

#[retry]
fn append(job: &mut Job) -> Option<()> {
    #[cfg(all())]
    job.output.push(1);
    None
}

fn main() {
    let _ = append;
}
