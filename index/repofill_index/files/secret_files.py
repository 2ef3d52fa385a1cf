"""Detects files that are secret as a whole, by their path or their content."""

import re

from repofill_index.files.data import has_source_name


def is_secret(path: str) -> bool:
    """Whether a relative or absolute POSIX path is one that keys or passwords are kept under."""
    lowered = f"/{path.lower()}"
    folder, _, name = lowered.rpartition("/")
    name = _BACKUP_AFFIXES.sub("", name)
    if _KEY_FILE.fullmatch(name) or _KEY_LOCATION.search(lowered):
        return True
    if not (_NAMED_FOR_CREDENTIALS.fullmatch(name) or _SECRETS_FOLDER.search(folder)):
        return False
    # Source code or prose with such a name is about credentials. Any other file contains them.
    is_program = has_source_name(path.rpartition("/")[2]) and not name.endswith(_SETTINGS)
    return not is_program and not _ABOUT_CREDENTIALS.search(lowered)


def contains_private_key(text: str) -> bool:
    return "PRIVATE KEY" in text and bool(_PRIVATE_KEY.search(text))


_SETTINGS = (".toml", ".ini", ".cfg", ".conf", ".properties")
# The marks of backup copies, as in `.env~` and `id_rsa.bak`, which are as secret as the original.
_BACKUP_AFFIXES = re.compile(r"^#|(?:[~#]|\.(?:bak|backup|old|orig|save|tmp|\d[\d_-]*+)){1,4}$")
_KEY_FILE = re.compile(
    r"""
      \.env(?:rc)?(?:[._-].*)? | .*\.env | .*\.env\.(?:local|dev|development|prod|production)
    | \.flaskenv | \.dev\.vars
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^.]*)?
    | .*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|ovpn|tfvars|tfvars\.json|tfstate)
    | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|boto|my\.cnf)
    | \.vault[-_](?:token|pass.*) | kubeconfig | \.\w+_history
    | service[-_]?account.*\.json
    """,
    re.VERBOSE | re.DOTALL,
)
_KEY_LOCATION = re.compile(
    r"/\.(?:ssh|gnupg|aws|azure|kube|secrets|password-store|config/gcloud)/"
    r"|/\.docker/config\.json$|/\.config/gh/hosts\.yml$"
)
# File names that suggest credentials. More words count for plain text files, where no key name lets
# redaction find the value.
_NAMED_FOR_CREDENTIALS = re.compile(
    r"""
      (?:.*[._\ -])?(?:secrets?|credentials?|passwords|cookies)(?:[._\ -].*)?
      \.(?:json|ya?ml|toml|ini|cfg|conf|properties|xml|txt|csv)
    | (?:.*[._\ -])?
      (?:secret|credential|cred|password|passwd|passphrase|cookie|token|(?:api|secret)[_-]?key)s?
      (?:\.txt)?
    """,
    re.VERBOSE | re.DOTALL,
)
_SECRETS_FOLDER = re.compile(r"/secrets(?:/[^/]+)?$")
# Paths that mention credentials but hold none: translations, templates, scripts and manifests.
_ABOUT_CREDENTIALS = re.compile(
    r"/(?:_?locales?|i18n|l10n|langs?|translations?|templates|bin)/(?:[^/]+/){0,2}[^/]+$"
    r"|/(?:package|tsconfig)\.json$|/(?:cargo|pyproject)\.toml$|/go\.mod$"
)
# A PEM header followed by key material. Code that only mentions the header is not a secret.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----.{0,200}?[A-Za-z0-9+/]{40}", re.DOTALL
)
