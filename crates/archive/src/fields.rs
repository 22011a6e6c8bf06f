//! A record as a document.

use jiff::Timestamp;
use protocol::history::Record;
use tantivy::schema::{
    FAST, Field, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions, Value,
};
use tantivy::tokenizer::{
    AsciiFoldingFilter, Language, LowerCaser, RemoveLongFilter, SimpleTokenizer, Stemmer,
    TextAnalyzer,
};
use tantivy::{Index, TantivyDocument, Term};

pub(crate) const AT: &str = "at";
const ANALYSER: &str = "words";
/// In bytes. A SHA-256 in hexadecimal is still a word.
const LONGEST_WORD: usize = 128;

pub(crate) struct Fields {
    pub(crate) key: Field,
    pub(crate) kind: Field,
    pub(crate) agent: Field,
    pub(crate) task: Field,
    pub(crate) status: Field,
    pub(crate) text: Field,
    /// In microseconds.
    at: Field,
}

pub(crate) fn register_analyser(index: &Index) {
    let analyser = TextAnalyzer::builder(SimpleTokenizer::default())
        .filter(RemoveLongFilter::limit(LONGEST_WORD))
        .filter(LowerCaser)
        .filter(AsciiFoldingFilter)
        .filter(Stemmer::new(Language::English));
    index.tokenizers().register(ANALYSER, analyser.build());
}

impl Fields {
    pub(crate) fn new() -> (Schema, Self) {
        let words = TextFieldIndexing::default()
            .set_tokenizer(ANALYSER)
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let words = TextOptions::default().set_indexing_options(words);
        let mut schema = Schema::builder();
        let fields = Self {
            key: schema.add_text_field("key", STRING),
            kind: schema.add_text_field("kind", STRING | STORED),
            agent: schema.add_text_field("agent", STRING | STORED),
            task: schema.add_text_field("task", STRING | STORED),
            status: schema.add_text_field("status", STRING | STORED),
            text: schema.add_text_field("text", words | STORED),
            at: schema.add_i64_field(AT, FAST | STORED),
        };
        (schema.build(), fields)
    }

    pub(crate) fn time(&self, time: Timestamp) -> Term {
        Term::from_field_i64(self.at, time.as_microsecond())
    }

    pub(crate) fn write(&self, key: Option<&str>, record: &Record) -> TantivyDocument {
        let task = record.task.map(|id| id.to_string());
        let texts = [
            (self.key, key),
            (self.kind, Some(record.kind.as_str())),
            (self.agent, Some(record.agent.as_str())),
            (self.task, task.as_deref()),
            (self.status, record.status.as_deref()),
            (self.text, Some(&record.text)),
        ];
        let mut document = TantivyDocument::new();
        for (field, text) in texts {
            text.inspect(|text| document.add_text(field, text));
        }
        document.add_i64(self.at, record.at.as_microsecond());
        document
    }

    pub(crate) fn read(&self, document: &TantivyDocument) -> Option<Record> {
        let text = |field| document.get_first(field)?.as_str();
        Some(Record {
            kind: text(self.kind)?.parse().ok()?,
            at: Timestamp::from_microsecond(document.get_first(self.at)?.as_i64()?).ok()?,
            agent: text(self.agent)?.into(),
            task: text(self.task).and_then(|id| id.parse().ok()),
            status: text(self.status).map(Into::into),
            text: text(self.text)?.into(),
        })
    }
}
