"""Where repofill keeps a user's files. Each test has its own."""

import platformdirs


def cache_folder():
    return platformdirs.user_cache_path("repofill", appauthor=False)
