"""One request to a chat server, through the `openai` package. It is slow to import, so import this late."""

import json
import time
from collections.abc import Iterator
from typing import Any

import httpx2
import openai

from linernotes.pipelines.sources.services.http import (
    USER_AGENT,
    Passing,
    ServiceDown,
    ServiceError,
    bounded,
    passing_fault,
)


class _BoundedBody(httpx2.SyncByteStream):
    def __init__(self, service: str, body: Any, deadline: float) -> None:
        self._service, self._body, self._deadline = service, body, deadline

    def __iter__(self) -> Iterator[bytes]:
        return bounded(self._service, self._body, self._deadline)

    def close(self) -> None:
        self._body.close()


class ChatConnection:
    """Reaches `base_url` alone, with our key alone. No message quotes a reply, which may hold the key."""

    def __init__(self, service: str, base_url: str, key: str, key_variable: str, timeout: float) -> None:
        if not (key.isascii() and key.isprintable()):
            raise ServiceDown(f"{key_variable} holds a character that no key has")
        self._service, self._key_variable, self._timeout = service, key_variable, timeout
        self._length_field = "max_tokens"
        headers = {"User-Agent": USER_AGENT, "Content-Type": "application/json", "Accept": "application/json"}
        headers |= {"Authorization": f"Bearer {key}"} if key else {}

        def replace_headers(request: httpx2.Request) -> None:
            # The package adds headers from OPENAI_* variables, which are meant for another server.
            request.headers = httpx2.Request(
                "POST", request.url, headers=headers, content=request.content
            ).headers
            request.extensions["deadline"] = time.monotonic() + timeout

        def bound_body(response: httpx2.Response) -> None:
            response.stream = _BoundedBody(service, response.stream, response.request.extensions["deadline"])

        self._client = openai.OpenAI(
            base_url=base_url,
            api_key="replaced",
            timeout=timeout,
            max_retries=0,  # its own retries know nothing of `max_wait_seconds` or a spent quota
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, event_hooks={"request": [replace_headers], "response": [bound_body]}
            ),
        )

    def complete(self, model: str, messages: list[dict[str, str]], limit: int) -> Any:
        """The reply's JSON. Raises `Passing` if another try may help, and `ServiceDown` if none will."""
        request: dict[str, Any] = {"model": model, "messages": messages, self._length_field: limit}
        try:
            reply = self._client.post("/chat/completions", body=request, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            # OpenAI's newer models take only the new name for the limit, and most other servers only the old.
            wants_new_name = error.status_code == 400 and "max_completion_tokens" in error.response.text
            if wants_new_name and "max_tokens" in request:
                self._length_field = "max_completion_tokens"
                return self.complete(model, messages, limit)
            raise self._fault(error.response) from None
        except (openai.APITimeoutError, TimeoutError):
            raise Passing(f"no reply within {self._timeout:g} s") from None
        except openai.OpenAIError:
            raise Passing("no connection, or a broken one") from None
        try:
            return json.loads(reply.content)
        except (ValueError, RecursionError):
            raise Passing("a reply that is not JSON") from None

    def _fault(self, response: httpx2.Response) -> Exception:
        service, status = self._service, response.status_code
        if status == 402 or "insufficient_quota" in response.text:
            return ServiceDown(f"{service} says that the account's quota or credit is spent")
        if status in (401, 403):
            return ServiceDown(f"{service} refused the key: set {self._key_variable}")
        if status == 404:
            return ServiceDown(f"{service} answered HTTP 404: check `base_url` and `model` under [llm]")
        if status < 400:
            return ServiceDown(f"{service} redirects, which is not followed: check `base_url` under [llm]")
        advice = ": check `model` and `max_answer_tokens` under [llm]" if status == 400 else ""
        return passing_fault(status, response.headers) or ServiceError(
            f"{service} answered HTTP {status}{advice}"
        )
