use retry_runtime::retry;

struct Job<'a> {
    output: &'a mut String,
}

#[retry]
fn run(Job { output }: Job<'_>) -> Option<()> {
    *output += "line";
    None
}

fn main() {
    let _ = run;
}
