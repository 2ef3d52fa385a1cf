"""A folder's index, and what its queries give."""

from repofill_index.graph.edges import Edge, Symbol, SymbolKind
from repofill_index.graph.graph import Graph
from repofill_index.graph.outline import Entry, Outline, Role
from repofill_index.imports.finder import import_for, unimported_names
from repofill_index.indexer import Progress
from repofill_index.ngram.predictor import Prediction
from repofill_index.ngram.surroundings import Surroundings
from repofill_index.repository import IndexStatus, Repository
from repofill_index.retrieval.fragments import Fragment
from repofill_index.retrieval.index import OpenFile
from repofill_index.retrieval.tokens import terms
from repofill_index.search.encoder import HUB_NAME, EncoderError, load_encoder
from repofill_index.search.functions import Hit
