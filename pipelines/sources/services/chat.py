"""A chat server with OpenAI's API. Answers are cached, and a run's calls and tokens are capped."""

import json
import os
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from linernotes.pipelines.sources.services.http import (
    Reply,
    ServiceDown,
    ServiceError,
    ServiceSession,
    origin,
    parse,
)
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.settings.language_model import LanguageModelOptions
from linernotes.settings.services import NetworkOptions

KEY_VARIABLE = "LINERNOTES_LLM_API_KEY"
_NAME = "The language model's server"
_BYTES_PER_TOKEN = 3  # a cautious guess, for a request that has not been counted yet


class _Message(Reply, str_max_length=1_000_000):
    content: str | None = None


class _Choice(Reply):
    message: _Message


class _Usage(Reply):
    total_tokens: int = Field(default=0, ge=0)


class _Completion(Reply):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class ChatServer:
    def __init__(self, options: LanguageModelOptions, network: NetworkOptions, cache: Path) -> None:
        self._options, self._cache = options, cache
        own, patient = (
            origin(options.base_url),
            {"attempts": options.attempts, "timeout_seconds": options.timeout_seconds},
        )
        self._session = ServiceSession(
            _NAME, lambda url: origin(url) == own, network.model_copy(update=patient)
        )
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            self._session.headers["Authorization"] = f"Bearer {key}"
        self._length_field = "max_tokens"
        self._calls = self._tokens = 0
        self.concurrent_calls = options.concurrent_calls

    def __call__(self, messages: list[dict[str, str]], is_usable) -> str:
        options = self._options
        file = (
            self._cache
            / f"{digest(options.base_url, options.model, options.max_answer_tokens, messages, length=32)}.txt"
        )
        if file.exists():
            return file.read_text(encoding="utf-8")
        most = (
            len(json.dumps(messages, ensure_ascii=False).encode()) // _BYTES_PER_TOKEN
            + options.max_answer_tokens
        )
        if self._calls >= options.max_calls or self._tokens + most > options.max_tokens:
            raise ServiceDown("This run has spent `max_calls` or `max_tokens` under [llm]")
        self._calls += 1
        self._tokens += most
        completion = self._complete(messages)
        if completion.usage and completion.usage.total_tokens:
            self._tokens += completion.usage.total_tokens - most
        answer = completion.choices[0].message.content or ""
        with suppress(OSError):  # a read-only home asks each time
            self._cache.mkdir(parents=True, exist_ok=True)
            write_atomically(file, answer)
        return answer

    def _complete(self, messages: list[dict[str, str]]) -> _Completion:
        options = self._options
        body = {
            "model": options.model,
            "messages": messages,
            "stream": False,
            self._length_field: options.max_answer_tokens,
        }
        response = self._session.post(f"{options.base_url}/chat/completions", json=body)
        # OpenAI's newer models take only the new name for the limit, and most other servers only the old one.
        if (
            response.status_code == 400
            and self._length_field == "max_tokens"
            and b"max_completion_tokens" in response.content
        ):
            self._length_field = "max_completion_tokens"
            return self._complete(messages)
        # The reply's own text is not shown, since some servers quote the key in it.
        if response.status_code in (401, 403):
            raise self._session.give_up(f"{_NAME} refused the key: set {KEY_VARIABLE}")
        if response.status_code == 404:
            raise self._session.give_up(
                f"{_NAME} answered HTTP 404: check `base_url` and `model` under [llm]"
            )
        if not response.ok:
            raise ServiceError(f"{_NAME} answered HTTP {response.status_code}")
        return parse(_NAME, _Completion, response.json())
