//! Spans as every reader delivers them: 64 bytes each, with their texts in tables beside them.

use indexmap::IndexSet;

/// Nanoseconds, or a moment as nanoseconds since 1970.
pub type Nanos = u64;

/// The place of a name or an owner in the tables of one [`Spans`].
pub type Symbol = u16;

/// The part that a span plays in a call. Where spans share an id, the kind listed first is the parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SpanKind {
    /// Answers a call.
    Server,
    /// Makes a call and waits.
    Client,
    /// Handles a message.
    Consumer,
    /// Sends a message and goes on.
    Producer,
    /// Anything else.
    #[default]
    Internal,
}

impl SpanKind {
    /// Whether it sends a request.
    pub(crate) fn sends(self) -> bool {
        matches!(self, Self::Client | Self::Producer)
    }
}

/// One timed piece of work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TraceSpan {
    /// The trace that it is part of.
    pub trace: u128,
    /// Its id within the trace.
    pub id: u64,
    /// The id of its parent, or 0.
    pub parent: u64,
    /// When it began, by its own host's clock.
    pub start: Nanos,
    /// When it ended.
    pub end: Nanos,
    /// Its place in the order of arrival, which [`Spans::push`] sets.
    pub order: u32,
    /// Who recorded it.
    pub owner: Symbol,
    /// Its operation.
    pub name: Symbol,
    /// Whom a client or producer says it talks to.
    pub peer: Symbol,
    /// Its part in a call.
    pub kind: SpanKind,
    /// Whether its length is unknown.
    pub untimed: bool,
    /// Whether its parent caused it but did not wait for it.
    pub follows: bool,
    /// Whether it ended in an error.
    pub failed: bool,
}

impl TraceSpan {
    pub(super) fn length(&self) -> Nanos {
        self.end - self.start
    }
}

/// The process that recorded a span. A field that the trace does not give is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Owner {
    /// Its service.
    pub service: String,
    /// The group that the service's name is unique in.
    pub namespace: String,
    /// Its host.
    pub host: String,
    /// What tells it from other instances of the service.
    pub instance: String,
}

impl Owner {
    /// Its service's name, with the namespace or without.
    pub(super) fn service(&self, qualified: bool) -> String {
        let name = if self.service.is_empty() { "unknown" } else { &self.service };
        let is_qualified = qualified && !self.namespace.is_empty();
        if is_qualified { format!("{}/{name}", self.namespace) } else { name.to_owned() }
    }
}

type SymbolTable<T> = IndexSet<T, foldhash::fast::RandomState>;

/// Stands for every name that comes after the table is full.
pub(super) const OTHER: &str = "(other)";

/// Spans in the order they came.
#[derive(Clone, Debug)]
pub struct Spans {
    pub(super) list: Vec<TraceSpan>,
    pub(super) owners: SymbolTable<Owner>,
    pub(super) names: SymbolTable<Box<str>>,
    pub(super) rejected: u64,
}

impl Default for Spans {
    fn default() -> Self {
        let names = ["", OTHER].into_iter().map(Box::from).collect();
        Self { list: Vec::new(), owners: SymbolTable::default(), names, rejected: 0 }
    }
}

impl Spans {
    /// The most bytes of a name that are kept.
    pub(crate) const MAX_NAME: usize = 200;
    /// The most processes that spans may come from.
    pub(crate) const MAX_OWNERS: usize = 20_000;

    /// How many valid spans there are.
    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// How many were invalid.
    pub(crate) fn rejected(&self) -> u64 {
        self.rejected
    }

    /// The symbol of an operation's or a peer's name. The empty name has the symbol 0.
    pub(crate) fn name(&mut self, name: &str) -> Symbol {
        let name = &name[..name.floor_char_boundary(Self::MAX_NAME)];
        let index = match self.names.get_index_of(name) {
            Some(index) => index,
            None if self.names.len() > usize::from(Symbol::MAX) => 1,
            None => self.names.insert_full(name.into()).0,
        };
        index as Symbol
    }

    /// The symbol of an owner, or `None` if it is new and there is no room for another.
    pub(crate) fn owner(&mut self, owner: &Owner) -> Option<Symbol> {
        let known = self.owners.get_index_of(owner);
        let room = self.owners.len() < Self::MAX_OWNERS;
        let index = known.or_else(|| room.then(|| self.owners.insert_full(owner.clone()).0))?;
        Some(index as Symbol)
    }

    /// Adds a span. One without ids, or that ends before it starts, is only counted.
    pub(crate) fn push(&mut self, span: TraceSpan) {
        if span.trace == 0 || span.id == 0 || span.end < span.start {
            self.rejected += 1;
        } else {
            self.list.push(TraceSpan { order: self.list.len() as u32, ..span });
        }
    }

    /// The spans from a position on, for readers that learn their owner after them.
    pub(crate) fn since(&mut self, position: usize) -> &mut [TraceSpan] {
        &mut self.list[position..]
    }

    /// Forgets the spans from a position on.
    pub(crate) fn truncate(&mut self, position: usize) {
        self.list.truncate(position);
    }

    /// Adds spans whose symbols are those of `from`.
    pub(super) fn adopt<'a>(
        &mut self,
        from: &Self,
        spans: impl IntoIterator<Item = &'a TraceSpan>,
    ) {
        let (mut owners, mut names) = (vec![None; from.owners.len()], vec![None; from.names.len()]);
        for span in spans {
            let [name, peer] = [span.name, span.peer]
                .map(usize::from)
                .map(|it| *names[it].get_or_insert_with(|| self.name(&from.names[it])));
            let owner = usize::from(span.owner);
            match *owners[owner].get_or_insert_with(|| self.owner(&from.owners[owner])) {
                Some(owner) => self.push(TraceSpan { owner, name, peer, ..*span }),
                None => self.rejected += 1,
            }
        }
    }

    pub(super) fn text(&self, name: Symbol) -> &str {
        &self.names[usize::from(name)]
    }

    pub(super) fn owner_of(&self, owner: Symbol) -> &Owner {
        &self.owners[usize::from(owner)]
    }
}
