//! From a person's words to the records that hold them.
//!
//! People search for commands and error messages, which a query language would take for its own
//! syntax. So the only syntax is the double quote, around words that have to stand together.

use std::ops::Bound;

use jiff::Timestamp;
use protocol::history::{Hit, Hits, Kind, Record};
use protocol::{AgentName, MessageId};
use tantivy::collector::{Count, TopDocs};
use tantivy::query::{
    AllQuery, BooleanQuery, ConstScoreQuery, EmptyQuery, PhraseQuery, RangeQuery, TermQuery,
};
use tantivy::schema::IndexRecordOption;
use tantivy::snippet::SnippetGenerator;
use tantivy::{DocAddress, IndexReader, Order, ReloadPolicy, Searcher, Term};

use crate::{Archive, Result, fields};

/// In bytes.
const SNIPPET: usize = 200;

type Clause = Box<dyn tantivy::query::Query>;

#[derive(Clone, Debug, Default)]
pub struct Query {
    /// A record has to hold all of them.
    pub words: String,
    pub kind: Option<Kind>,
    pub agent: Option<AgentName>,
    pub task: Option<MessageId>,
    pub status: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub limit: usize,
    pub offset: usize,
}

impl Archive {
    pub fn search(&self, query: &Query) -> Result<Hits> {
        let reader = self.index.reader_builder();
        let reader: IndexReader = reader.reload_policy(ReloadPolicy::Manual).try_into()?;
        let searcher = reader.searcher();
        let words = self.words(&query.words)?;
        let mut snippets = SnippetGenerator::create(&searcher, &words, self.fields.text)?;
        snippets.set_max_num_chars(SNIPPET);

        let all = BooleanQuery::intersection(self.filters(query).chain([words]).collect());
        let (total, addresses) = rank(&searcher, &all, query)?;
        let mut hits = Vec::new();
        for address in addresses.into_iter().take(query.limit) {
            let record = self.fields.read(&searcher.doc(address)?);
            hits.extend(record.map(|record| hit(record, &snippets)));
        }
        Ok(Hits { total, hits })
    }

    fn words(&self, text: &str) -> Result<Clause> {
        if text.trim().is_empty() {
            return Ok(Box::new(AllQuery));
        }
        let mut analyser = self.index.tokenizer_for_field(self.fields.text)?;
        let pieces = (text.split('"').zip([false, true].into_iter().cycle())).flat_map(
            |(piece, is_quoted)| piece.split(move |c: char| c.is_whitespace() && !is_quoted),
        );
        let mut clauses = Vec::<Clause>::new();
        // A piece such as `src/main.rs` is several words that stand together.
        for piece in pieces {
            let mut terms = Vec::new();
            analyser.token_stream(piece).process(&mut |token| {
                let term = Term::from_field_text(self.fields.text, &token.text);
                terms.push((token.position, term));
            });
            match &terms[..] {
                [] => {}
                [(_, term)] => clauses.push(Box::new(TermQuery::new(
                    term.clone(),
                    IndexRecordOption::WithFreqs,
                ))),
                _ => clauses.push(Box::new(PhraseQuery::new_with_offset(terms))),
            }
        }
        Ok(match clauses.is_empty() {
            true => Box::new(EmptyQuery),
            false => Box::new(BooleanQuery::intersection(clauses)),
        })
    }

    /// None has a say in the ranking.
    fn filters(&self, query: &Query) -> impl Iterator<Item = Clause> {
        let fields = &self.fields;
        let exact = [
            (fields.kind, query.kind.map(|it| it.to_string())),
            (fields.agent, query.agent.as_ref().map(|it| it.to_string())),
            (fields.task, query.task.map(|it| it.to_string())),
            (
                fields.status,
                query.status.as_deref().map(str::to_lowercase),
            ),
        ];
        let exact = exact.into_iter().filter_map(|(field, text)| {
            let term = Term::from_field_text(field, &text?);
            Some(Box::new(TermQuery::new(term, IndexRecordOption::Basic)) as Clause)
        });
        let [since, until] = [query.since, query.until].map(|it| it.map(|it| fields.time(it)));
        let period = (since.is_some() || until.is_some()).then(|| {
            let since = since.map_or(Bound::Unbounded, Bound::Included);
            let until = until.map_or(Bound::Unbounded, Bound::Excluded);
            Box::new(RangeQuery::new(since, until)) as Clause
        });
        (exact.chain(period)).map(|filter| Box::new(ConstScoreQuery::new(filter, 0.0)) as Clause)
    }
}

/// The number of matches, and the page of them that was asked for.
fn rank(
    searcher: &Searcher,
    all: &BooleanQuery,
    query: &Query,
) -> Result<(usize, Vec<DocAddress>)> {
    fn addresses<T>((total, top): (usize, Vec<(T, DocAddress)>)) -> (usize, Vec<DocAddress>) {
        (total, top.into_iter().map(|(_, it)| it).collect())
    }
    // Room is set aside for all that is asked for.
    let most = usize::try_from(searcher.num_docs()).unwrap_or(usize::MAX);
    let top = TopDocs::with_limit(query.limit.min(most).max(1)).and_offset(query.offset.min(most));
    Ok(match query.words.trim().is_empty() {
        true => {
            let newest = top.order_by_fast_field::<i64>(fields::AT, Order::Desc);
            addresses(searcher.search(all, &(Count, newest))?)
        }
        false => addresses(searcher.search(all, &(Count, top.order_by_score()))?),
    })
}

fn hit(mut record: Record, snippets: &SnippetGenerator) -> Hit {
    let snippet = snippets.snippet(&record.text);
    let mut matches = snippet.highlighted().to_vec();
    if matches.is_empty() {
        record
            .text
            .truncate(record.text.floor_char_boundary(SNIPPET));
    } else if record.text.len() > SNIPPET {
        record.text = snippet.fragment().into();
    } else {
        // A fragment ends with its last word, and what follows that may matter in a command.
        let start = record.text.find(snippet.fragment()).unwrap_or_default();
        (matches.iter_mut()).for_each(|it| *it = it.start + start..it.end + start);
    }
    Hit { record, matches }
}
