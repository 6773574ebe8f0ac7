//! How an endpoint describes itself.

mod operation;
mod schemas;

pub use self::operation::{Endpoint, Operation};

/// Each status with its name in the document and its meaning.
pub const REFUSALS: [(u16, &str, &str); 11] = [
    (400, "BadRequest", "The request cannot be read."),
    (401, "Unauthorized", "There is no token, or it is unknown, expired or revoked."),
    (403, "Forbidden", "This account may not do that, or this token may only read."),
    (404, "NotFound", "There is no such evaluation, or no such part of it."),
    (409, "Conflict", "The `version` is stale, or the evaluation is in the wrong state."),
    (412, "PreconditionFailed", "`If-Match` names another version than the current one."),
    (413, "ContentTooLarge", "The body is over the limit."),
    (422, "UnprocessableContent", "A value cannot be used (see `errors`), or the gate says no (see `findings`)."),
    (428, "PreconditionRequired", "`If-Match` is missing."),
    (429, "TooManyRequests", "Too many downloads are running. Try again shortly."),
    (503, "ServiceUnavailable", "The database is not answering. Try again shortly."),
];
