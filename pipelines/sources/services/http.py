"""The one way out to a service: a timeout, a cap on size, bounded retries, the quota, and its host only."""

import io
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
import tenacity
import urllib3
from pydantic import BaseModel, ConfigDict, ValidationError

from linernotes.errors import LinernotesError
from linernotes.pipelines.sources.services.quota import Quota
from linernotes.runtime.causes import complaint
from linernotes.settings.services import NetworkOptions

MAX_REPLY_BYTES = 16 * 2**20
MAX_PAGES = 1000
USER_AGENT = f"Linernotes/{version('linernotes')}"
_MAX_REDIRECTS = 3
_MAX_PAUSE_SECONDS = 7 * 86_400
# After this many requests in a row have used up their tries, the rest of the run does not ask.
_FAILURES_TO_GIVE_UP = 5


class ServiceError(LinernotesError):
    """The service gave no usable answer. It says nothing about whether the thing asked for exists."""


class UnexpectedReply(ServiceError):
    """The service answered, but not in the expected form."""


class Withheld(ServiceError):
    """The service works, but refuses to give us this."""


class ServiceDown(ServiceError):
    """The service will give no answer for the rest of this run."""


class Deferred(ServiceDown):
    """The service asked for a long wait."""


class Passing(Exception):
    """A fault that another try may mend."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class Reply(BaseModel):
    """The fields that we expect in a service's JSON. Other keys are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_max_length=10_000)


class Page(Reply):
    next: str | None = None


class Named(Reply):
    id: str | None = None
    name: str | None = None


Result = TypeVar("Result")
ReplyT = TypeVar("ReplyT", bound=Reply)
PageT = TypeVar("PageT", bound=Page)


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


def parse(service: str, shape: type[ReplyT], body: Any) -> ReplyT:
    try:
        return shape.model_validate(body)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the reply"
        raise UnexpectedReply(
            f"{service} sent something unexpected: {where}: {complaint(problem)}"
        ) from error


def follow_pages(service: str, first: PageT, fetch: Callable[[str], PageT]) -> Iterator[PageT]:
    """Yields each page until one has no `next`. A page may be short, and totals may be wrong."""
    page = first
    seen: set[str] = set()
    yield page
    while link := page.next:
        if link in seen or len(seen) >= MAX_PAGES:
            raise ServiceError(f"{service}'s `next` links go round in a loop, or past {MAX_PAGES} pages")
        seen.add(link)
        yield (page := fetch(link))


def require_json(response: requests.Response) -> None:
    if response.ok:
        try:
            response.json()
        except (ValueError, RecursionError) as error:
            raise Passing("a reply that is not JSON") from error


def passing_fault(status: int, headers: Mapping[str, str]) -> Passing | None:
    """The fault in a reply's status, if another try may mend it."""
    if status not in (408, 429) and status < 500:
        return None
    try:
        wait = urllib3.Retry(retry_after_max=_MAX_PAUSE_SECONDS).parse_retry_after(headers["Retry-After"])
    except (KeyError, urllib3.exceptions.InvalidHeader):
        wait = None
    return Passing(f"HTTP {status}", wait)


def bounded(service: str, chunks: Iterable[bytes], deadline: float) -> Iterator[bytes]:
    """Passes a reply's body on, unless it is too large or still trickles in at the deadline."""
    size = 0
    for chunk in chunks:
        if (size := size + len(chunk)) > MAX_REPLY_BYTES:
            raise ServiceError(f"{service} sent more than {MAX_REPLY_BYTES >> 20} MiB")
        if time.monotonic() > deadline:
            raise TimeoutError
        yield chunk


class Retries:
    """Tries a request again after a `Passing` fault, and gives up a service that keeps failing."""

    def __init__(self, service: str, network: NetworkOptions) -> None:
        self._service, self._network = service, network
        self._failures_in_a_row = 0
        self._given_up: str | None = None

    def __call__(self, attempt: Callable[[], Result]) -> Result:
        self.raise_if_given_up()
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Passing),
            stop=tenacity.stop_after_attempt(self._network.attempts),
            wait=tenacity.wait_exponential(self._network.backoff_seconds, max=self._network.max_wait_seconds),
            reraise=True,
        )
        try:
            result = retrying(attempt)
        except Passing as fault:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= _FAILURES_TO_GIVE_UP:
                self._given_up = f"{self._service} keeps failing: {fault}"
            raise ServiceError(f"{self._service} failed: {fault}") from None
        self._failures_in_a_row = 0
        return result

    def give_up(self, cause: str) -> ServiceDown:
        """Ends this run's calls. Returns the error to raise."""
        self._given_up = cause
        return ServiceDown(cause)

    def raise_if_given_up(self) -> None:
        if self._given_up:
            raise ServiceDown(self._given_up)


class ServiceSession(requests.Session):
    """A `requests` session with quotas, retries and size limits, which spotipy can use too.

    `allows` is an address on the one host that may be called, or a test of addresses. `inspect` sees each
    reply, and may raise `Passing`. Messages never name a URL or a header, which may hold a secret.
    """

    follows_redirects = True

    def __init__(
        self,
        service: str,
        allows: str | Callable[[str], bool],
        network: NetworkOptions,
        quota: Quota | None = None,
        inspect: Callable[[requests.Response], None] = lambda _: None,
    ) -> None:
        super().__init__()
        self.headers["User-Agent"] = USER_AGENT
        self._service, self._network, self._quota, self._inspect = service, network, quota, inspect
        self._allows = allows if callable(allows) else lambda url: origin(url) == origin(allows)
        self._retries = Retries(service, network)
        self.give_up = self._retries.give_up
        for scheme in ("http://", "https://"):
            self.mount(scheme, requests.adapters.HTTPAdapter(pool_maxsize=64))

    def request(self, method: str, url: str, **arguments: Any) -> requests.Response:  # type: ignore[override]
        return self._retries(lambda: self._attempt(method, url, arguments))

    def resolve_redirects(self, *_: Any, **__: Any) -> Iterator[Any]:
        """Follows nothing. Requests would read a redirect's body without a cap, even if told not to."""
        return iter(())

    def _attempt(self, method: str, url: str, arguments: dict[str, Any]) -> requests.Response:
        for _ in range(_MAX_REDIRECTS + 1):
            response = self._exchange(method, url, arguments)
            if not (response.is_redirect and self.follows_redirects):
                break
            location = response.headers["Location"]
            url = origin(url) + location if location.startswith("/") else location
            arguments = arguments | {"params": None}
        else:
            raise ServiceError(f"{self._service} redirects too often")
        try:
            self._inspect(response)
            if passing := passing_fault(response.status_code, response.headers):
                raise passing
        except Passing as fault:
            if fault.wait is not None and self._quota:
                self._quota.pause(min(fault.wait, _MAX_PAUSE_SECONDS))
                if fault.wait > self._network.max_wait_seconds:
                    self._take_turn()
            raise
        return response

    def _take_turn(self) -> None:
        if self._quota and (until := self._quota.wait_for_turn(self._network.max_wait_seconds)):
            resumes = datetime.fromtimestamp(until, UTC)
            raise Deferred(f"{self._service} asked us to wait until {resumes:%Y-%m-%d %H:%M} UTC")

    def _exchange(self, method: str, url: str, arguments: dict[str, Any]) -> requests.Response:
        try:
            # Parsers disagree on where a host ends if a backslash or a user name comes before it.
            allowed = not {"\\", "@"} & set(urlsplit(url).netloc) and self._allows(url)
        except ValueError:
            allowed = False
        if not allowed:
            raise ServiceError(f"{self._service} linked to another host, which is not followed")
        self._take_turn()
        timeout = self._network.timeout_seconds
        deadline = time.monotonic() + timeout
        options: dict[str, Any] = arguments | {"timeout": timeout, "stream": True, "allow_redirects": False}
        body = io.BytesIO()
        try:
            with super().request(method, url, **options) as response:
                # `read1` returns what has come, so a reply that trickles in meets the deadline too.
                chunks = iter(lambda: response.raw.read1(2**16, decode_content=True) or b"", b"")
                body.writelines(bounded(self._service, chunks, deadline))
        except (requests.Timeout, urllib3.exceptions.ReadTimeoutError, TimeoutError):
            raise Passing(f"no reply within {timeout:g} s") from None
        except requests.exceptions.SSLError:
            raise Passing("no secure connection: its certificate may not be trusted") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError):
            raise Passing("no connection, or a broken one") from None
        body.seek(0)
        response.raw = body
        return response
