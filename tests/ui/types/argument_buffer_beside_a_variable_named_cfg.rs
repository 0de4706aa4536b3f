use retry_runtime::retry;

struct Job {
    output: Vec<u8>,
}

#[retry]
fn append(job: &mut Job, cfg: &[u8]) -> Option<()> {
    job.output.extend_from_slice(cfg);
    None
}

fn main() {
    let _ = append;
}
