"""HTTP to one model server: authentication, timeouts, and errors as one line for the user."""

import asyncio
import ipaddress
import json
import os
import re
from collections.abc import AsyncGenerator, Iterator, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import aclosing, contextmanager, suppress
from typing import Any

import httpx2

from repofill.model.engine import EngineError
from repofill.model.remote.rate_limit import RateLimit
from repofill.model.source import without_secrets

KEY_VARIABLE = "REPOFILL_API_KEY"
# The timeout for a reply, not counting prompt processing. A shared server may have a queue.
RESPONSE_TIMEOUT_SECONDS = 8.0
_CONNECT_SECONDS = 3.0
# Servers drop an idle connection after 5 s, and llama-server keeps a thread for each.
_IDLE = httpx2.Limits(max_keepalive_connections=2, keepalive_expiry=3.0)
_REASON_CHARS = 200
# How long a request may wait for a rate limit: while connecting, and when a user is typing.
_MAX_CONNECTING_WAIT_SECONDS, _MAX_WAIT_SECONDS = 20.0, 2.0
# This many HTTP 429 replies in a row count as a failure, such as a spent quota.
_MAX_REFUSALS = 5
# Users may give the address of one endpoint. Requests start from the address without it.
_ENDPOINT = re.compile(r"(/api/(generate|chat)|(/v1)?(/fim|/chat)?/completions|/v1)$")

DONE: Mapping[str, Any] = {}
"""The last event of a stream in OpenAI's style."""


class Refused(EngineError):
    """The server won't take a request in this form."""


class UnknownServer(Refused):
    """The server has no such path, or answers it in an unknown way."""


_ERROR_KINDS = {
    **dict.fromkeys((400, 422, 500, 501), Refused),
    **dict.fromkeys((404, 405), UnknownServer),
}


class Connection:
    """An HTTP client that follows no redirect, which would send the code and key elsewhere."""

    def __init__(self, setting: str) -> None:
        self.address = without_secrets(setting)
        self.failed: Future[EngineError] = Future()
        """Resolves with the first error, after which the connection can't be used."""
        self.is_established = False
        """False during discovery, whose errors are expected and leave the connection usable."""
        self._rate_limit = RateLimit()
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise EngineError(f"{KEY_VARIABLE} should be one line of ASCII.")
        try:
            url = httpx2.URL(setting)
        except (httpx2.InvalidURL, UnicodeError):
            raise EngineError(f"`model` is {self.address}, which is not a valid URL.") from None
        self._secrets = [secret for secret in (key, url.password) if secret]
        escaped_path = url.raw_path.decode().partition("?")[0]
        path = _ENDPOINT.sub("", escaped_path.rstrip("/"))
        self.may_charge = bool(key or url.userinfo or url.query) or url.scheme == "https"
        """Whether this could be a paid service, which has to know who is asking."""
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
        """Streams a reply's JSON values. Leaving early disconnects, which stops the generation."""
        seconds = RESPONSE_TIMEOUT_SECONDS + reading_seconds
        response = await self._send(path, body, seconds)
        try:
            async with aclosing(_payloads_of(response)) as payloads:
                while True:
                    async with asyncio.timeout(seconds):
                        payload = await anext(payloads, None)
                    if payload is None:
                        return
                    event = DONE if payload == "[DONE]" else json.loads(payload)
                    if event.get("error"):
                        what = f"failed{self._reason(event)}. Its log says more."
                        raise self._fail(what, Refused)
                    yield event
                    seconds = RESPONSE_TIMEOUT_SECONDS
        finally:
            await response.aclose()

    async def _send(self, path: str, body: Mapping[str, Any], seconds: float) -> httpx2.Response:
        """A successful response, whose body is still to be read. It keeps to the rate limit."""
        limit = self._rate_limit
        max_wait = _MAX_WAIT_SECONDS if self.is_established else _MAX_CONNECTING_WAIT_SECONDS
        while limit.seconds_left <= max_wait:
            await asyncio.sleep(limit.seconds_left)
            self._check_alive()
            # Don't reuse the connection: llama-server may drop it just as the next request starts.
            once = {"Connection": "close"}
            request = self._streaming.build_request("POST", path, json=body, headers=once)
            limit.note_sent()
            async with asyncio.timeout(seconds):
                response = await self._streaming.send(request, stream=True)
            if response.is_success:
                limit.note_accepted()
                return response
            async with aclosing(response), asyncio.timeout(RESPONSE_TIMEOUT_SECONDS):
                await response.aread()
            if response.status_code == httpx2.codes.TOO_MANY_REQUESTS:
                limit.note_refused(response.headers.get("retry-after", ""))
                if limit.refusals < _MAX_REFUSALS:
                    continue
            self._check(response)
        # A rate limit is no failure, so an established connection stays in use.
        raise self._error(f"limits its requests (HTTP 429), for {limit.seconds_left:.0f} s more.")

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        """Turns any error from a request, or from parsing its reply, into an `EngineError`."""
        try:
            yield
        except (httpx2.TimeoutException, TimeoutError):
            raise self._fail("did not answer in time. Check that it isn't overloaded.") from None
        except (httpx2.ConnectError, httpx2.UnsupportedProtocol, OSError) as error:
            cause = self.cleaned(str(error))
            raise self._fail(f"can't be reached ({cause}). Check that it is running.") from None
        except (httpx2.SSEError, LookupError, TypeError, ValueError, AttributeError):
            what = "doesn't answer as Ollama, llama-server or OpenAI's API does. Check `model`."
            raise self._fail(what, UnknownServer) from None
        except (httpx2.HTTPError, RuntimeError):
            raise self.cut_off() from None

    def cut_off(self) -> EngineError:
        return self._fail("broke off its answer. Check that it is running.")

    async def close(self) -> None:
        self.is_established = True
        self._fail("is no longer in use.")
        self._blocking.close()
        await self._streaming.aclose()

    def cleaned(self, text: str) -> str:
        """A server's words for a message: short, on one line, and without the key."""
        for secret in self._secrets:
            text = text.replace(secret, "…")
        return " ".join(text.split())[:_REASON_CHARS].rstrip(".")

    def _error(self, what: str, kind: type[EngineError] = EngineError) -> EngineError:
        error = kind(f"The model's server at {self.address} {what}")
        error.retry_seconds = self._rate_limit.seconds_left
        return error

    def _fail(self, what: str, kind: type[EngineError] = EngineError) -> EngineError:
        error = self._error(what, kind)
        if self.is_established:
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
            target = self.cleaned(without_secrets(response.headers["location"]))
            raise self._fail(f"redirects to {target}. If you trust that, set `model` to it.")
        reason = ""
        with suppress(ValueError, AttributeError):
            reason = self._reason(response.json())
        kind = _ERROR_KINDS.get(status, EngineError)
        raise self._fail(f"answered HTTP {status}{reason}. Check it, and `model`.", kind)

    def _reason(self, reply: Any) -> str:
        error = reply.get("error", reply)
        message = error.get("message") if isinstance(error, dict) else error
        return f" ({self.cleaned(str(message))})" if message else ""


async def _payloads_of(response: httpx2.Response) -> AsyncGenerator[str, None]:
    """The JSON texts in server-sent events, in Ollama's lines, or in a reply of one piece."""
    kind = response.headers.get("content-type", "")
    if kind.startswith("application/json"):
        yield (await response.aread()).decode()
        yield "[DONE]"
    elif kind.startswith("application/x-ndjson"):
        # httpx's own splitting would also cut at a U+0085 in the model's text.
        rest = b""
        async for data in response.aiter_bytes():
            *lines, rest = (rest + data).split(b"\n")
            for line in filter(None, lines):
                yield line.decode()
    else:
        async for sent in httpx2.EventSource(response):
            if sent.data:
                yield sent.data


def _may_use_proxy(url: httpx2.URL) -> bool:
    """Allows a proxy only for remote `https`: it could read `http`, and can't reach localhost."""
    try:
        is_local = ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        is_local = url.host == "localhost"
    return url.scheme == "https" and not is_local
