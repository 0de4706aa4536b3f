use retry_runtime::retry;

struct Job {
    output: Vec<u8>,
}

#[retry]
fn run(job: &mut Job) -> Option<()> {
    job.output.extend_from_slice(b"head");
    job.output.extend_from_slice(b"tail");
    None
}

fn main() {
    let _ = run;
}
