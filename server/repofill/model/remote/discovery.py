"""Finds out by asking what kind of server is at an address, and which of its models to use."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from repofill.model.engine import EngineError
from repofill.model.formats import FORMATS, SUFFIX_FIELD, Prompt, is_named_for_code
from repofill.model.remote.api import Api, Chunk, Encoder
from repofill.model.remote.connection import Connection, Refused, UnknownServer
from repofill.model.remote.llama_server import LlamaServer
from repofill.model.remote.ollama import Ollama
from repofill.model.remote.service import CODESTRAL_PATH, MAX_TOP_TOKENS, Service
from repofill.model.remote.tokenizer import Tokenizer
from repofill.model.remote.vllm import Vllm
from repofill.model.self_test import AT_END, IN_MIDDLE, plain_layout

# DeepSeek completes text only under `/beta`, whether or not the user's address ends in that.
_PATHS = ("/v1/completions", "/completions", CODESTRAL_PATH, "/beta/completions")
_TRIAL_TOKENS, _TRIED_CASES = 6, 2
_NAMED_MODELS = 8

_Card = Mapping[str, Any]
"""A server's description of one model."""


async def discover(connection: Connection, wanted: str | None) -> tuple[Api[Any], Encoder[Any]]:
    """`wanted` is the `remote_model` setting. Nothing that is sent here is the user's code."""
    cards = await asyncio.to_thread(_list_models, connection, wanted)
    found = await asyncio.to_thread(_known_server, connection, cards, wanted)
    if found is None:
        # Behind a proxy, Ollama may pass for such a service. Its cloud models stay out here too.
        cards = [card for card in cards if not card["id"].endswith((":cloud", "-cloud"))]
        card = _choose_model(connection, cards, wanted, [c for c in cards if _is_codestral(c)])
        service = await _find_service(connection, card)
        return service, service.encoder
    return found


def _list_models(connection: Connection, wanted: str | None) -> list[_Card]:
    try:
        with connection.translating_errors():
            listed = connection.request_json("/v1/models")["data"] or ()
            return [{**card, "id": str(card["id"])} for card in listed]
    except UnknownServer as error:
        # Codestral's own host has no list, and neither has DeepSeek's `/beta`.
        if wanted is None:
            raise EngineError(f"{error} If it lists no models, set `remote_model`.") from None
        return [{"id": wanted}]


def _known_server(
    connection: Connection, cards: Sequence[_Card], wanted: str | None
) -> tuple[Api[Any], Encoder[Any]] | None:
    """llama-server, vLLM or Ollama, which tell more than OpenAI's API does. None for any other."""
    if any(card.get("owned_by") == "llamacpp" for card in cards):
        with connection.translating_errors():
            llama = LlamaServer(connection, _choose_model(connection, cards, wanted, cards))
            return llama, Tokenizer(llama)
    with suppress(Refused), connection.translating_errors():
        if any("max_model_len" in card for card in cards):
            vllm = Vllm(connection, _choose_model(connection, cards, wanted, cards))
            return vllm, Tokenizer(vllm)
    try:
        with connection.translating_errors():
            pulled = connection.request_json("/api/tags")["models"]
            # Ollama passes a cloud model's prompts on to a host that the user hasn't named.
            cards = [{"id": card["name"]} for card in pulled if not card.get("remote_host")]
    except EngineError:
        return None
    for_code = [card for card in cards if is_named_for_code(card["id"])]
    for_code.sort(key=lambda card: "base" not in card["id"])
    with connection.translating_errors():
        ollama = Ollama(connection, _choose_model(connection, cards, wanted, for_code)["id"])
    return ollama, ollama.encoder


def _choose_model(
    connection: Connection, cards: Sequence[_Card], wanted: str | None, defaults: Sequence[_Card]
) -> _Card:
    """There is no guess among a gateway's models, which decide the price and who gets the code."""
    if wanted is None:
        usable = [card for card in cards if "embed" not in card["id"].lower()]
        found = [card for card in defaults if card in usable] or usable * (len(usable) == 1)
    else:
        names = wanted.lower(), f"{wanted.lower()}:latest"
        found = [card for card in cards if card["id"].lower() in names]
    if found:
        return found[0]
    server = f"The model's server at {connection.address}"
    if not cards:
        raise EngineError(f"{server} has no model of its own. Give it one.")
    named = [connection.cleaned(card["id"]) for card in cards[:_NAMED_MODELS]]
    problem = "has several models" if wanted is None else f"has no model {wanted!r:.80}"
    more = " and others" * (len(cards) > _NAMED_MODELS)
    raise EngineError(f"{server} {problem}. Set `remote_model` to one of {', '.join(named)}{more}.")


def _is_codestral(card: _Card) -> bool:
    capabilities = card.get("capabilities")
    return isinstance(capabilities, dict) and bool(capabilities.get("completion_fim"))


async def _find_service(connection: Connection, card: _Card) -> Service:
    """Tries each path, and then whether that gives probabilities and can fill in the middle."""
    errors: list[Refused] = []
    for path in (CODESTRAL_PATH,) if _is_codestral(card) else _PATHS:
        service = Service(connection, path, card["id"])
        try:
            await _trial(service, (AT_END[0].above,))
        except Refused as error:
            errors.append(error)
        else:
            break
    else:
        # A path that exists tells more by its refusal than one that doesn't.
        raise min(errors, key=lambda error: isinstance(error, UnknownServer))
    if path == CODESTRAL_PATH:
        return replace(service, format=SUFFIX_FIELD)
    with suppress(Refused):
        listing = replace(service, max_top_tokens=MAX_TOP_TOKENS)
        chunks = await _trial(listing, (AT_END[0].above,))
        # Some services give the probabilities after the temperature, which are all 1.
        service = listing if any((chunk.probability or 1) < 1 for chunk in chunks) else service
    name = service.name.lower()
    for candidate in (SUFFIX_FIELD, *(family for family in FORMATS if family.name in name)):
        with suppress(Refused):
            if await _reads_below(filling := replace(service, format=candidate)):
                return filling
    return service


async def _reads_below(service: Service) -> bool:
    """Whether an answer has what only the text below the cursor gives away.

    Many servers take a suffix and ignore it, and a model's name doesn't prove its format.
    """
    for case in IN_MIDDLE[:_TRIED_CASES]:
        chunks = await _trial(service, service.format.render(plain_layout(case)))
        if case.answer.strip() in "".join(chunk.text for chunk in chunks):
            return True
    return False


async def _trial(service: Service, prompt: Prompt) -> list[Chunk]:
    return [chunk async for chunk in service.complete(prompt, _TRIAL_TOKENS, MAX_TOP_TOKENS, 0)]
