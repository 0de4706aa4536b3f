use aws_sdk_sqs::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_sqs::operation::send_message::SendMessageError;
use retry_runtime::{Verdict, register};

register!(SdkError<SendMessageError>, verdict);

fn verdict(error: &SdkError<impl ProvideErrorMetadata>) -> Verdict {
    let code = error.code().unwrap_or_default();
    let slow_down =
        ["Throttl", "SlowDown", "TooManyRequests", "ThroughputExceeded", "RequestLimit"];
    match error {
        _ if slow_down.iter().any(|word| code.contains(word)) => Verdict::throttled(),
        SdkError::ServiceError(reply) => match reply.raw().status().as_u16() {
            429 => Verdict::throttled(),
            400..500 if !code.starts_with("RequestTimeout") => Verdict::permanent(),
            _ => Verdict::transient(),
        },
        SdkError::ConstructionFailure(_) => Verdict::permanent(),
        _ => Verdict::transient(),
    }
}
