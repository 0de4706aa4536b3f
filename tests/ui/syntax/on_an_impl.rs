use retry_runtime::retry;

struct Client;

#[retry]
impl Client {
    fn fetch() {}
}

fn main() {
    Client::fetch();
}
