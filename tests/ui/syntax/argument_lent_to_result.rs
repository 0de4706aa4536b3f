use retry_runtime::retry;

struct Connection;
struct Transaction<'a>(&'a mut Connection);

#[retry]
async fn begin(connection: &mut Connection) -> Option<Transaction<'_>> {
    Some(Transaction(connection))
}

fn main() {
    let _ = async { begin(&mut Connection).await.map(|it| it.0).is_some() };
}
