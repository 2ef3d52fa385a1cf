"""The filtered view of the index that the features read, and what its queries give."""

from repofill_index.graph.outline import Entry, Outline, Role
from repofill_index.ngram.features import Activity
from repofill_index.ngram.predictor import Prediction
from repofill_index.ngram.surroundings import Surroundings
from repofill_index.retrieval.fragments import Fragment
from repofill_index.retrieval.index import OpenFile
from repofill_index.retrieval.tokens import terms
from repofill_index.view import IndexView
