use retry_runtime::retry;

type Shared = std::sync::Arc<(String,)>;

#[retry]
fn name(state: Shared) -> Option<String> {
    Some(state.0)
}

fn main() {
    let _ = name(Shared::default());
}
