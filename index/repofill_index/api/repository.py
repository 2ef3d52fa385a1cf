"""A folder's whole index, for those who open it, keep it current and report on it."""

from repofill_index.graph.edges import Edge, Symbol, SymbolKind
from repofill_index.indexer import Progress
from repofill_index.repository import IndexStatus, Repository
from repofill_index.retrieval.tokens import terms
from repofill_index.search.encoder import HUB_NAME, EncoderError, load_encoder
from repofill_index.search.functions import Hit
