"""A chat server with OpenAI's API. Usable answers are cached, and a run's calls and tokens are capped."""

import json
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import AliasPath, Field

from linernotes.pipelines.sources.services.http import (
    Passing,
    Reply,
    Retries,
    ServiceDown,
    ServiceError,
    parse,
)
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.settings.language_model import LanguageModelOptions
from linernotes.settings.services import NetworkOptions

if TYPE_CHECKING:
    from linernotes.pipelines.sources.services.chat_connection import ChatConnection

KEY_VARIABLE = "LINERNOTES_LLM_API_KEY"
_NAME = "The language model's server"
_BYTES_PER_TOKEN = 3  # a cautious guess, for text that the server has not counted
_PLAIN_ANSWER = 400  # tokens; with less of the budget left, a call is not worth making
_RAISED_LIMITS = (4000, 16_000)  # tried in turn when an answer is cut off


class _Part(Reply, str_max_length=1_000_000):
    type: str = "text"
    text: str = ""


class _Message(Reply, str_max_length=1_000_000):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(Reply):
    message: _Message
    finish_reason: str | None = None


class _Completion(Reply):
    choice: _Choice = Field(validation_alias=AliasPath("choices", 0))
    tokens: int | None = Field(None, ge=0, validation_alias=AliasPath("usage", "total_tokens"))


class _Budget:
    """A run's calls and tokens. A call holds the most that it could cost until its cost is known."""

    def __init__(self, calls: int, tokens: int) -> None:
        self._calls, self._tokens, self._under_way = calls, tokens, 0
        self._changed = threading.Condition()

    def hold(self, least: int, most: int) -> int:
        """Takes a call and `most` tokens, or all that are left. Returns how many."""
        with self._changed:
            self._changed.wait_for(lambda: self._tokens >= most or not self._under_way)
            if not self._calls or self._tokens < least:
                spent = "max_tokens" if self._calls else "max_calls"
                raise ServiceDown(f"This run has spent `{spent}` under [llm]")
            held = min(most, self._tokens)
            self._calls -= 1
            self._tokens -= held
            self._under_way += 1
            return held

    def settle(self, held: int, cost: int) -> None:
        with self._changed:
            self._tokens += held - cost
            self._under_way -= 1
            self._changed.notify_all()


class ChatServer:
    """One run's calls to the server. Threads may share it."""

    def __init__(self, options: LanguageModelOptions, network: NetworkOptions, cache: Path) -> None:
        self._options, self._cache, self._longest_wait = options, cache, network.max_wait_seconds
        self._retries = Retries(_NAME, network.model_copy(update={"attempts": options.attempts}))
        self._budget = _Budget(options.max_calls, options.max_tokens)
        self._lock = threading.Lock()
        self._limit, self._resume_at = options.max_answer_tokens, 0.0
        self.concurrent_calls = options.concurrent_calls

    def __call__(self, messages: list[dict[str, str]], is_usable: Callable[[str], bool]) -> str:
        file = self._cache / f"{digest(self._options.base_url, self._options.model, messages, length=32)}.txt"
        with suppress(OSError, UnicodeError):
            if is_usable(cached := file.read_text(encoding="utf-8")):
                return cached
        answer = self.ask(messages)
        if is_usable(answer):
            with suppress(OSError, UnicodeError):  # a read-only home asks each time
                self._cache.mkdir(parents=True, exist_ok=True)
                write_atomically(file, answer)
        return answer

    def ask(self, messages: list[dict[str, str]]) -> str:
        """A whole answer, from the server. If one is cut off, the rest of the run allows longer ones."""
        choice, limit = self._paid_call(messages, min(self._limit, _PLAIN_ANSWER))
        while choice.finish_reason == "length":
            with self._lock:
                self._limit = max(self._limit, next((each for each in _RAISED_LIMITS if each > limit), 0))
            if self._limit <= limit:
                raise ServiceError(
                    f"The language model's answer was cut off at {limit} tokens: "
                    "raise `max_answer_tokens` under [llm]"
                )
            try:
                choice, limit = self._paid_call(messages, limit + 1)
            except ServiceError as error:
                raise ServiceError(f"The language model's answer was cut off. {error}") from None
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise ServiceError("The language model refused to answer")
        if not choice.message.text.strip():
            raise ServiceError("The language model's answer was empty")
        return choice.message.text

    def _paid_call(self, messages: list[dict[str, str]], least: int) -> tuple[_Choice, int]:
        """An answer, and the limit on its tokens. That is at least `least`, and within the budget."""
        self._retries.raise_if_given_up()
        prompt = _tokens_in(messages)
        cost = held = self._budget.hold(prompt + least, prompt + self._limit)
        try:
            completion = self._retries(lambda: self._attempt(messages, held - prompt))
            choice = completion.choice
            if completion.tokens:
                cost = completion.tokens
            elif choice.finish_reason != "length":
                cost = min(held, prompt + _tokens_in(choice.message.text))
            return choice, held - prompt
        finally:
            self._budget.settle(held, cost)

    def _attempt(self, messages: list[dict[str, str]], limit: int) -> _Completion:
        while (wait := self._resume_at - time.monotonic()) > 0:
            time.sleep(wait)
        self._retries.raise_if_given_up()
        try:
            with self._lock:
                connection = self._connection
            return parse(_NAME, _Completion, connection.complete(self._options.model, messages, limit))
        except ServiceDown as error:
            raise self._retries.give_up(str(error)) from None
        except Passing as fault:
            if (asked := fault.wait or 0) > self._longest_wait:
                cause = (
                    f"{_NAME} asked us to wait {asked:.0f} s, longer than `max_wait_seconds` under [network]"
                )
                raise self._retries.give_up(cause) from None
            with self._lock:  # every thread waits
                self._resume_at = max(self._resume_at, time.monotonic() + asked)
            raise

    @cached_property
    def _connection(self) -> "ChatConnection":
        from linernotes.pipelines.sources.services.chat_connection import ChatConnection

        options, key = self._options, os.environ.get(KEY_VARIABLE, "").strip()
        if not options.base_url:
            raise ServiceDown("Set `base_url` under [llm]")
        return ChatConnection(_NAME, options.base_url, key, KEY_VARIABLE, options.timeout_seconds)


def _tokens_in(content: object) -> int:
    return len(json.dumps(content, ensure_ascii=False).encode(errors="replace")) // _BYTES_PER_TOKEN
