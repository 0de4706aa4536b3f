use retry_runtime::retry;

struct Job {
    output: Vec<u8>,
}

#[retry]
fn beside_a_variable(job: &mut Job, cfg: &[u8]) -> Option<()> {
    job.output.extend_from_slice(cfg);
    None
}

#[retry]
fn beside_other_code(job: &mut Job) -> Option<()> {
    #[cfg(any())]
    if cfg!(unix) {
        job.output.clone();
    }
    job.output.push(unsafe { *b"x".as_ptr() });
    None
}

#[retry]
fn under_a_condition_that_holds(job: &mut Job) -> Option<()> {
    #[cfg(all())]
    job.output.push(1);
    None
}

fn main() {
    let _ = (beside_a_variable, beside_other_code, under_a_condition_that_holds);
}
