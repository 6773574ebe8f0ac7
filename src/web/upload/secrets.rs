//! Stops a file with text in the shape of a secret, until its sender removes it or says that it is none.

use axum::extract::Request;

use crate::{
    domain::{
        secrets,
        text::quoted,
        validation::{FieldError, ValidationErrors},
    },
    store::{self, spool::Upload},
    web::secrets::{CONFIRMED, HEADER, says_it_has_none},
};

/// Who sends a file, which decides how they can say that it holds no secret.
#[derive(Clone, Copy)]
pub enum SentBy {
    Person,
    Program,
}

impl SentBy {
    fn refuse(self, place: &str, finding: &str) -> FieldError {
        let (path, advice) = match self {
            Self::Person => (CONFIRMED, "Take it out, or tick that it is no secret. Then choose the file again".into()),
            Self::Program => (place, format!("Remove it, or send the header {HEADER}: true if it is no secret")),
        };
        FieldError { path: path.into(), message: format!("{finding}. {advice}") }
    }
}

/// The name of any file goes into the history.
pub fn check_name(name: &str) -> Result<(), ValidationErrors> {
    let Some(suspect) = secrets::find_one(name) else { return Ok(()) };
    let finding = format!("Part of the file’s name looks like {}", suspect.kind);
    Err(ValidationErrors(vec![SentBy::Person.refuse("file", &finding)]))
}

/// For a file that is kept.
pub async fn check_content(mut upload: Upload, sender: SentBy) -> store::Result<Upload> {
    let Some((kind, line)) = upload.find_secret().await? else { return Ok(upload) };
    let finding = format!("Line {line} of {} seems to hold {kind}", quoted(&upload.name));
    Err(ValidationErrors(vec![sender.refuse("file", &finding)]).into())
}

/// Where the body of a call is a file, its name and all else that is said of it stand in the query.
pub fn check_query(request: &Request) -> Result<(), ValidationErrors> {
    if says_it_has_none(request.headers()) {
        return Ok(());
    }
    let parameters = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    let errors = parameters.filter_map(|(name, value)| {
        Some(SentBy::Program.refuse(&name, &format!("This looks like {}", secrets::find_one(&value)?.kind)))
    });
    let errors: Vec<_> = errors.collect();
    if errors.is_empty() { Ok(()) } else { Err(ValidationErrors(errors)) }
}
