"""A list of Go's standard packages, for machines that don't have their source."""

from types import MappingProxyType

PACKAGES = tuple(
    """
    archive/tar archive/zip bufio bytes cmp compress/gzip container/heap container/list context
    crypto/hmac crypto/md5 crypto/rand crypto/sha1 crypto/sha256 crypto/tls crypto/x509 database/sql
    embed encoding/base64 encoding/binary encoding/csv encoding/hex encoding/json encoding/xml
    errors flag fmt go/scanner hash/crc32 hash/fnv html/template io io/fs iter log log/slog maps
    math math/big math/bits math/rand math/rand/v2 mime mime/multipart net net/http
    net/http/httptest net/http/httputil net/http/pprof net/netip net/url os os/exec os/signal path
    path/filepath reflect regexp runtime runtime/pprof slices sort strconv strings sync sync/atomic
    syscall testing text/scanner text/tabwriter text/template time unicode unicode/utf16
    unicode/utf8 unsafe
    """.split()  # noqa: SIM905
)

_RAND = """ExpFloat64 Float32 Float64 Int New NewZipf NormFloat64 Perm Rand Shuffle Source Uint32
    Uint64 Zipf"""
_TEMPLATE = """FuncMap HTMLEscape HTMLEscapeString HTMLEscaper IsTrue JSEscape JSEscapeString
    JSEscaper Must New ParseFS ParseFiles ParseGlob Template URLQueryEscaper"""
_MEMBERS = {
    "crypto/rand": "Int Prime Read Reader Text",
    "math/rand": f"{_RAND} Int31 Int31n Int63 Int63n Intn NewSource Read Seed Source64",
    "math/rand/v2": f"""{_RAND} ChaCha8 Int32 Int32N Int64 Int64N IntN N NewChaCha8 NewPCG PCG Uint
        Uint32N Uint64N UintN""",
    "text/template": f"{_TEMPLATE} ExecError",
    "html/template": f"""{_TEMPLATE} CSS ErrAmbigContext ErrBadHTML ErrBranchEnd ErrEndContext
        ErrJSTemplate ErrNoSuchTemplate ErrOutputContext ErrPartialCharset ErrPartialEscape
        ErrPredefinedEscaper ErrRangeLoopReentry ErrSlashAmbig Error ErrorCode HTML HTMLAttr JS
        JSStr OK Srcset URL""",
    "go/scanner": "Error ErrorHandler ErrorList Mode PrintError ScanComments Scanner",
    "text/scanner": """Char Comment EOF Float GoTokens GoWhitespace Ident Int Position RawString
        ScanChars ScanComments ScanFloats ScanIdents ScanInts ScanRawStrings ScanStrings Scanner
        SkipComments String TokenString""",
    "net/http/pprof": "Cmdline Handler Index Profile Symbol Trace",
    "runtime/pprof": """Do ForLabels Label LabelSet Labels Lookup NewProfile Profile Profiles
        SetGoroutineLabels StartCPUProfile StopCPUProfile WithLabels WriteHeapProfile""",
    "errors": "As AsType ErrUnsupported Is Join New Unwrap",
    "log": """Default Fatal Fatalf Fatalln Flags LUTC Ldate Llongfile Lmicroseconds Lmsgprefix
        Logger Lshortfile LstdFlags Ltime New Output Panic Panicf Panicln Prefix Print Printf
        Println SetFlags SetOutput SetPrefix Writer""",
    "path": "Base Clean Dir ErrBadPattern Ext IsAbs Join Match Split",
}
# The members, as of Go 1.26, of the standard packages whose names other packages often have too.
MEMBERS = MappingProxyType({path: frozenset(names.split()) for path, names in _MEMBERS.items()})
