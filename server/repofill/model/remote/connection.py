"""HTTP to one model server: authentication, timeouts, and errors as one line for the user."""

import asyncio
import ipaddress
import json
import os
import re
from collections.abc import AsyncGenerator, Iterator, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import Any

import httpx2

from repofill.model.engine import EngineError
from repofill.model.source import without_secrets

KEY_VARIABLE = "REPOFILL_API_KEY"
# The timeout for a reply, not counting prompt processing. A shared server may have a queue.
RESPONSE_TIMEOUT_SECONDS = 8.0
_CONNECT_SECONDS = 3.0
# Both servers drop an idle connection after 5 s, and llama-server keeps a thread for each.
_IDLE = httpx2.Limits(max_keepalive_connections=2, keepalive_expiry=3.0)
_REASON_CHARS = 200
# The root pages of Ollama and LM Studio, whose servers can't be used: they accept no token IDs.
_ROOT_PAGE_TEXTS = {"Ollama is running": "Ollama", "Unexpected endpoint or method": "LM Studio"}


class UnknownServer(EngineError):
    """The server answers, but not as llama-server or vLLM would."""


class Connection:
    """An HTTP client that follows no redirect, which would send the code and key elsewhere."""

    def __init__(self, setting: str) -> None:
        self.address = without_secrets(setting)
        self.failed: Future[EngineError] = Future()
        """Resolves with the first error, after which the connection can't be used."""
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise EngineError(f"{KEY_VARIABLE} should be one line of ASCII.")
        try:
            url = httpx2.URL(setting)
        except (httpx2.InvalidURL, UnicodeError):
            raise EngineError(f"`model` is {self.address}, which is not a valid URL.") from None
        self._secrets = [secret for secret in (key, url.password) if secret]
        escaped_path = url.raw_path.decode().partition("?")[0]
        path = escaped_path.rstrip("/").removesuffix("/completions").removesuffix("/v1")
        top = re.sub(r"/(api|v1)(/.*)?$", "", path) + "/"
        self._top = url.copy_with(path=top, userinfo=b"", query=None, fragment=None)
        options: dict[str, Any] = {
            "base_url": url.copy_with(path=path, userinfo=b"", query=None, fragment=None),
            "params": url.params,
            "auth": (url.username, url.password) if url.userinfo and not key else None,
            "headers": {"Authorization": f"Bearer {key}"} if key else {},
            "limits": _IDLE,
            "trust_env": _may_use_proxy(url),
        }
        with self.translating_errors():
            # Use the environment's CA certificates even if `trust_env` is off.
            options["verify"] = httpx2.create_ssl_context()
            timeout = httpx2.Timeout(RESPONSE_TIMEOUT_SECONDS, connect=_CONNECT_SECONDS)
            self._blocking = httpx2.Client(timeout=timeout, **options)
            timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
            self._streaming = httpx2.AsyncClient(timeout=timeout, **options)

    def request_json(self, path: str, body: Mapping[str, Any] | None = None) -> Any:
        """Sends a GET, or a POST if there is a body, and parses the reply. Blocks. Thread-safe."""
        self._check_alive()
        response = self._blocking.request("GET" if body is None else "POST", path, json=body)
        self._check(response)
        return response.json()

    async def events(
        self, path: str, body: Mapping[str, Any], reading_seconds: float
    ) -> AsyncGenerator[Any, None]:
        """Streams server-sent events. Leaving early disconnects, which stops the generation."""
        self._check_alive()
        loop = asyncio.get_running_loop()
        deadline = loop.time() + RESPONSE_TIMEOUT_SECONDS + reading_seconds
        # Don't reuse the connection: llama-server may drop it just as the next request starts.
        once = {"Connection": "close"}
        request = self._streaming.build_request("POST", path, json=body, headers=once)
        async with asyncio.timeout_at(deadline):
            response = await self._streaming.send(request, stream=True)
        try:
            if not response.is_success:
                await asyncio.wait_for(response.aread(), RESPONSE_TIMEOUT_SECONDS)
                self._check(response)
            source = aiter(httpx2.EventSource(response))
            while True:
                async with asyncio.timeout_at(deadline):
                    sent = await anext(source, None)
                if sent is None:
                    return
                if sent.data in ("", "[DONE]"):
                    continue
                event = json.loads(sent.data)
                if "error" in event:
                    raise self._fail(f"failed{self._reason(event)}. Its log says more.")
                yield event
                deadline = loop.time() + RESPONSE_TIMEOUT_SECONDS
        finally:
            await response.aclose()

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        """Turns any error from a request, or from parsing its reply, into an `EngineError`."""
        try:
            yield
        except (httpx2.TimeoutException, TimeoutError):
            raise self._fail("did not answer in time. Check that it isn't overloaded.") from None
        except (httpx2.ConnectError, httpx2.UnsupportedProtocol, OSError) as error:
            cause = self._cleaned(str(error))
            raise self._fail(f"can't be reached ({cause}). Check that it is running.") from None
        except (httpx2.SSEError, LookupError, TypeError, ValueError, AttributeError):
            what = "doesn't answer as a recent llama-server or vLLM does. Check `model`."
            raise self._fail(what, UnknownServer) from None
        except (httpx2.HTTPError, RuntimeError):
            raise self.cut_off() from None

    def other_program(self) -> str | None:
        """ "Ollama" or "LM Studio" if the server is one of those, and otherwise None. Blocks."""
        try:
            page = self._blocking.get(self._top).text
        except (httpx2.HTTPError, OSError, RuntimeError):
            return None
        return next((name for text, name in _ROOT_PAGE_TEXTS.items() if text in page), None)

    def cut_off(self) -> EngineError:
        return self._fail("broke off its answer. Check that it is running.")

    async def close(self) -> None:
        self._fail("is no longer in use.")
        self._blocking.close()
        await self._streaming.aclose()

    def _fail(self, what: str, kind: type[EngineError] = EngineError) -> EngineError:
        error = kind(f"The model's server at {self.address} {what}")
        with suppress(InvalidStateError):
            self.failed.set_result(error)
        return error

    def _check_alive(self) -> None:
        if self.failed.done():
            raise EngineError(str(self.failed.result()))

    def _check(self, response: httpx2.Response) -> None:
        status = response.status_code
        if response.is_success:
            return
        if status in (401, 403):
            raise self._fail(f"refused access (HTTP {status}). Set {KEY_VARIABLE} to its key.")
        if response.has_redirect_location:
            target = self._cleaned(without_secrets(response.headers["location"]))
            raise self._fail(f"redirects to {target}. If you trust that, set `model` to it.")
        reason = ""
        with suppress(ValueError, AttributeError):
            reason = self._reason(response.json())
        kind = UnknownServer if status == 404 else EngineError
        raise self._fail(f"answered HTTP {status}{reason}. Check it, and `model`.", kind)

    def _reason(self, reply: Any) -> str:
        error = reply.get("error", reply)
        message = error.get("message") if isinstance(error, dict) else error
        return f" ({self._cleaned(str(message))})" if message else ""

    def _cleaned(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "…")
        return " ".join(text.split())[:_REASON_CHARS].rstrip(".")


def _may_use_proxy(url: httpx2.URL) -> bool:
    """Allows a proxy only for remote `https`: it could read `http`, and can't reach localhost."""
    try:
        is_local = ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        is_local = url.host == "localhost"
    return url.scheme == "https" and not is_local
