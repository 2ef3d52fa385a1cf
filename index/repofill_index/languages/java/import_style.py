"""How Java writes its imports."""

from collections.abc import Iterator, Sequence
from typing import Any

from tree_sitter import Node

from repofill_index.languages.expressions import GLOBAL_NAMESPACE, Expression, dotted
from repofill_index.languages.facts import Definition
from repofill_index.languages.import_style import Import, ImportStyle, table_of
from repofill_index.languages.locating import ImportContext

_JAVA_LANG = """
    AssertionError AutoCloseable Boolean Byte CharSequence Character Class ClassLoader Cloneable
    Comparable Deprecated Double Enum Error Exception Float IllegalArgumentException
    IllegalStateException Integer InterruptedException Iterable Long Math Module
    NullPointerException Number Object Override Package Process Record Runnable Runtime
    RuntimeException Short String StringBuilder SuppressWarnings System Thread Throwable
    UnsupportedOperationException Void
"""
_STANDARD = """
    java.io BufferedReader ByteArrayInputStream ByteArrayOutputStream Closeable File IOException
    java.io InputStream InputStreamReader OutputStream PrintWriter Serializable StringReader
    java.io StringWriter UncheckedIOException
    java.io BufferedWriter EOFException FileInputStream FileNotFoundException FileOutputStream
    java.io ObjectInputStream ObjectOutputStream OutputStreamWriter PrintStream
    java.io UnsupportedEncodingException
    java.lang.annotation ElementType Retention RetentionPolicy
    java.lang.reflect InvocationTargetException ParameterizedType
    java.math BigDecimal BigInteger MathContext RoundingMode
    java.net HttpURLConnection InetAddress URI URISyntaxException URL URLEncoder
    java.nio ByteBuffer
    java.nio.charset Charset StandardCharsets
    java.nio.file Files Path Paths
    java.text DateFormat DecimalFormat MessageFormat NumberFormat SimpleDateFormat
    java.time Duration Instant LocalDate LocalDateTime LocalTime OffsetDateTime ZoneId ZoneOffset
    java.time ZonedDateTime
    java.time.format DateTimeFormatter
    java.util ArrayDeque ArrayList Arrays Collection Collections Comparator Deque HashMap HashSet
    java.util Iterator LinkedHashMap LinkedHashSet LinkedList List Locale Map NoSuchElementException
    java.util Base64 BitSet Calendar EnumMap EnumSet IdentityHashMap ListIterator PriorityQueue
    java.util SortedMap SortedSet StringJoiner TimeZone
    java.util Objects Optional Properties Queue Random Set TreeMap TreeSet UUID
    java.util.concurrent Callable CompletableFuture ConcurrentHashMap CountDownLatch ExecutorService
    java.util.concurrent ConcurrentMap CopyOnWriteArrayList ExecutionException Executors TimeUnit
    java.util.concurrent.locks ReentrantLock ReentrantReadWriteLock
    java.util.concurrent.atomic AtomicBoolean AtomicInteger AtomicLong AtomicReference
    java.util.function BiConsumer BiFunction Consumer Function Predicate Supplier
    java.util.regex Pattern
    java.util.stream Collectors IntStream Stream
"""


class JavaImports(ImportStyle):
    builtins = frozenset(_JAVA_LANG.split())
    standard = table_of(_STANDARD)

    def must_come_first(self, node: Node) -> bool:
        return node.type == "package_declaration"

    def is_exported(self, definition: Definition) -> bool:
        """Only public classes are imported. The others are seen in their package without one."""
        is_java = definition.file.path.endswith(".java")
        return "public" in definition.head.split() if is_java else not definition.is_private

    def specifiers(
        self, module: Definition, importer: str, project: ImportContext, examples: Sequence[str]
    ) -> Iterator[str]:
        names: list[str] = []
        while module.namespace is None and module.parent:
            names, module = [module.name, *names], module.parent
        if module.namespace:
            yield ".".join([module.namespace, *names])

    def statement(self, new: Import, others: Sequence[Import], text: str) -> str:
        return f"import {'static ' * _is_static(new)}{new.module}.{new.member};"

    def without(self, old: Import) -> str:
        return "" if old.text.count(";") == 1 else old.text

    def group_of(self, each: Import) -> int:
        return int(not _is_static(each))

    def sort_keys(self, each: Import) -> Sequence[Any]:
        return (f"{each.module}.{each.member}",)

    def module_named(self, specifier: str, scope: Definition) -> Expression:
        return dotted(GLOBAL_NAMESPACE, specifier.split("."))

    def refined(self, found: Import, chains: Sequence[str]) -> Import | None:
        """Rejects what only a Kotlin file can import: aliases, and Kotlin's own library."""
        is_kotlin_only = found.name != found.member or found.module.startswith("kotlin")
        return None if is_kotlin_only else found


def _is_static(each: Import) -> bool:
    return "import static " in each.text
