"""Names from standard libraries and popular frameworks, which the graph knows in any language.

A container's source hides its element type behind iterators and traits, if it is on disk at all.
But collections, LINQ, Java's streams, Django and SQLAlchemy use much the same method names, so one
table serves them all. The container methods are in lower case and without underscores.
"""

import re

from repofill_index.languages.expressions import TUPLE

# Container methods that return one element.
ELEMENT_METHODS = frozenset(
    """get getmut getordefault getvalueordefault getvalue at pop popleft popfront popback poll peek
    take shift dequeue remove first last front back top next find findlast findfirst findany single
    firstordefault lastordefault singleordefault firstasync firstordefaultasync elementat getfirst
    getlast setdefault computeifabsent unwrap expect unwrapor unwraporelse unwrapordefault orelse
    orelsethrow orelseget result value current second lock read write borrow borrowmut load upgrade
    join begin end orinsert orinsertwith ordefault getnowait
    one oneornone scalar scalarone scalaroneornone create aget afirst latest earliest findby
    firstornull lastornull singleornull getornull fetch sample detect""".split()  # noqa: SIM905
)
# Container methods that return a container of the same elements.
SAME_ELEMENTS_METHODS = frozenset(
    """iter itermut intoiter iterator stream filter where slice concat sort sorted orderby thenby
    orderbydescending reverse rev reversed copy clone cloned copied toowned tolist toarray tovec
    tolistasync asref asmut asderef asslice asenumerable asqueryable skip limit distinct collect
    drain ok okor okorelse maperr context withcontext configureawait peekable entry
    sublist all exclude selectrelated prefetchrelated annotate offset scalars unique options
    filterby select reject compact uniq sortby each eachwithindex toa sortedby tomutablelist
    assequence""".split()  # noqa: SIM905
)
# Methods that return their receiver: unwrapping a plain value, and PyTorch's chained calls.
IDENTITY_METHODS = frozenset({"unwrap", "expect", "second", "value", "to", "cuda", "cpu", "eval"})
ENTRY_KEY_METHODS = ("key", "getkey")
MAP_KEYS_METHODS = ("keys", "keyset")
MAP_VALUES_METHODS = ("values", "valuesmut")
MAP_ENTRIES_METHODS = ("items", "entries", "entryset")
# Django's methods that return a pair of an element and a flag.
ELEMENT_AND_FLAG_METHODS = ("getorcreate", "updateorcreate")
ENUMERATE_METHOD = "enumerate"
PAIR_FIRST_MEMBER = "first"

PAIR_TYPES = (TUPLE, "pair", "tuple", "Entry", "KeyValuePair", "Tuple")
MAP_TYPE = re.compile(r"map|dict|^record$", re.IGNORECASE)
# Generic function types whose last type argument is the result.
FUNCTION_TYPES = ("Callable", "Func")
# Name endings of generic function types whose first type arguments are the parameters.
CALLBACK_TYPES = ("Func", "Action", "Function", "Consumer", "Predicate", "Operator", "Comparator")
# Types that say nothing about a value's members.
TOP_TYPES = ("Any", "object", "Object")

# The attribute that holds a Django model's manager, and its methods that take fields as keywords.
MODEL_MANAGER = "objects"
MANAGER_METHODS = frozenset({"create", "filter", "exclude", "get", "get_or_create", "update"})
# Class attributes that configure a Pydantic or Django model, and are not among its fields.
MODEL_SETTINGS = ("model_config", MODEL_MANAGER)
CLASS_VARIABLE_TYPE = "ClassVar"

# Folders in which package managers install libraries inside a repository.
PACKAGE_FOLDERS = ("/site-packages/", "/node_modules/", "/vendor/")
# Matches an installed file's path up to where the library's own name starts.
LIBRARY_ROOT = re.compile(
    r".*/(?:site-packages|node_modules|vendor|typeshed|pkg/mod|registry/src/[^/]+|rust/library)/"
)
