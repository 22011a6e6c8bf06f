//! Ranked search over a squad's history.
//!
//! The index is only a copy of what the store holds, so whatever is wrong with it is mended by
//! making it anew. One process or thread has it open at a time.

mod fields;
mod search;

use std::fs::{self, File};
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use protocol::history::Record;
use tantivy::directory::MmapDirectory;
use tantivy::query::RangeQuery;
use tantivy::{Index, IndexWriter, Term};

use self::fields::Fields;
pub use self::search::Query;

/// In bytes, for one thread.
const WRITERS_MEMORY: usize = 48 << 20;

#[derive(Debug, thiserror::Error)]
#[error("cannot use the search index: {0}")]
pub struct Error(#[from] tantivy::TantivyError);

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self(error.into())
    }
}

type Result<T, E = Error> = std::result::Result<T, E>;

pub struct Archive {
    index: Index,
    fields: Fields,
    _lock: File,
}

/// Changes to an archive, which show together once they are [finished](Self::finish).
pub struct Revision<'a> {
    fields: &'a Fields,
    writer: IndexWriter,
}

impl Archive {
    /// Opens the one in `folder` or makes it, once nobody else has it open.
    pub fn open(folder: &Path) -> Result<Self> {
        let lock = lock(folder)?;
        fs::create_dir_all(folder)?;
        let (schema, fields) = Fields::new();
        let directory = MmapDirectory::open(folder).map_err(tantivy::TantivyError::from)?;
        let index = Index::open_or_create(directory, schema)?;
        fields::register_analyser(&index);
        Ok(Self {
            index,
            fields,
            _lock: lock,
        })
    }

    pub fn delete(folder: &Path) -> Result<()> {
        let _lock = lock(folder)?;
        match fs::remove_dir_all(folder) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// What the last revision was finished with.
    pub fn bookmark(&self) -> Result<Option<String>> {
        Ok(self.index.load_metas()?.payload)
    }

    pub fn revise(&self) -> Result<Revision<'_>> {
        Ok(Revision {
            fields: &self.fields,
            writer: self.index.writer_with_num_threads(1, WRITERS_MEMORY)?,
        })
    }
}

impl Revision<'_> {
    /// A record with a `key` takes the place of any other with that key.
    pub fn put(&mut self, key: Option<&str>, record: &Record) -> Result<()> {
        if let Some(key) = key {
            (self.writer).delete_term(Term::from_field_text(self.fields.key, key));
        }
        self.writer.add_document(self.fields.write(key, record))?;
        Ok(())
    }

    pub fn forget_before(&mut self, time: Timestamp) -> Result<()> {
        let older = RangeQuery::new(Bound::Unbounded, Bound::Excluded(self.fields.time(time)));
        self.writer.delete_query(Box::new(older))?;
        Ok(())
    }

    pub fn finish(mut self, bookmark: &str) -> Result<()> {
        let mut commit = self.writer.prepare_commit()?;
        commit.set_payload(bookmark);
        commit.commit()?;
        Ok(self.writer.wait_merging_threads()?)
    }
}

/// Beside the folder, which may be deleted under it.
fn lock(folder: &Path) -> io::Result<File> {
    let lock = File::create(PathBuf::from(folder).with_extension("lock"))?;
    lock.lock()?;
    Ok(lock)
}

#[cfg(test)]
mod tests;
