"""`repofill/status`: the state of the indexes, the model and the mining of history."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from repofill.completion.suggestion import Usage
from repofill.model.host import ModelHost
from repofill.model.local import LocalEngine
from repofill.prompt.prompter import slow_reason
from repofill.settings import Settings
from repofill.workspace.workspace import Workspace
from repofill_index.api.history import HistoryStatus
from repofill_index.api.repository import IndexStatus

STATUS = "repofill/status"


def status_json(
    workspace: Workspace, host: ModelHost, last: Usage | None, *, is_enabled: bool
) -> dict[str, Any]:
    return {
        "enabled": is_enabled,
        "index": _index_json([repository.status() for repository in workspace.repositories()]),
        "model": _model_json(host, workspace.settings),
        "history": _history_json([each.history.status for each in workspace.projects.values()]),
        "last": asdict(last) if last else None,
    }


def _index_json(indexes: list[IndexStatus]) -> dict[str, Any]:
    skipped: Counter[str] = Counter()
    for index in indexes:
        skipped.update({reason.value: count for reason, count in index.skipped.items()})
    details = [index.detail for index in indexes if index.detail]
    return {
        "state": "ready" if all(index.ready for index in indexes) else "indexing",
        "files": sum(index.files for index in indexes),
        "skipped": dict(skipped),
        "detail": "; ".join(details) if indexes else "no folder is open",
    }


def _model_json(host: ModelHost, settings: Settings) -> dict[str, Any]:
    engine, status = host.engine, host.status
    slow = slow_reason(engine.info, settings) if engine else None
    found: dict[str, Any] = {
        "state": status.state,
        "name": status.name,
        "detail": "; ".join(filter(None, [status.detail, slow])),
        "slow": slow is not None,
    }
    if isinstance(engine, LocalEngine):
        found["evaluated_tokens"] = engine.evaluated_tokens
    return found


def _history_json(histories: list[HistoryStatus]) -> dict[str, Any]:
    states = {history.state for history in histories}
    return {
        "state": next((state for state in ("mining", "failed", "ready") if state in states), "off"),
        "commits": sum(history.commits for history in histories),
        "fixes": sum(history.fixes for history in histories),
        "detail": "; ".join(dict.fromkeys(each.detail for each in histories if each.detail)),
    }
