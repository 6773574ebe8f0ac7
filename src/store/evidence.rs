//! Attaching files to records, taking them off, and reading them.

use uuid::Uuid;

use super::{
    Result, Store,
    spool::Upload,
    writer::{IdempotencyKey, Writer},
};
use crate::domain::{
    evidence::{Command, File, Subject},
    record::{self, Number, Record},
};

impl Writer {
    pub(super) async fn store_file(&mut self, mut upload: Upload) -> Result<File> {
        let insert = "INSERT INTO file_chunks (file_id, position, bytes) VALUES ($1, $2, $3)";
        upload.store(self.tx(), insert, Uuid::now_v7()).await
    }

    /// Attaches a file to an evaluation, together with whatever else this transaction writes.
    pub async fn attach(&mut self, number: Number, subject: Subject, upload: Upload) -> Result<File> {
        let file = self.store_file(upload).await?;
        self.change(number, record::Command::Evidence(Command::Attach { file: file.clone(), subject }), None).await?;
        Ok(file)
    }
}

/// Attaches a file, in a transaction of its own.
pub async fn attach(
    store: &Store,
    account_id: Uuid,
    record: &Record,
    subject: Subject,
    upload: Upload,
) -> Result<File> {
    let mut writer = Writer::begin(store, account_id).await?;
    let file = writer.attach(record.number, subject, upload).await?;
    writer.commit().await?;
    Ok(file)
}

/// Takes a file off its record and erases its bytes, since it may have been attached by mistake.
pub async fn remove(
    store: &Store,
    account_id: Uuid,
    record: &Record,
    file: Uuid,
    key: Option<IdempotencyKey>,
) -> Result<()> {
    let command = Command::Remove { file };
    let mut writer = Writer::begin(store, account_id).await?;
    writer.change(record.number, record::Command::Evidence(command), key).await?;
    sqlx::query("DELETE FROM file_chunks WHERE file_id = $1").bind(file).execute(writer.tx()).await?;
    writer.commit().await
}
