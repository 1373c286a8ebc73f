"""The client of a chat server, against a stand-in."""

import logging
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from linernotes.pipelines.sources.services.chat import KEY_VARIABLE, ChatServer
from linernotes.pipelines.sources.services.http import MAX_REPLY_BYTES, ServiceDown, ServiceError
from linernotes.settings.language_model import LanguageModelOptions
from linernotes.settings.services import NetworkOptions
from tests.standins.chat import ChatStandIn, completion
from tests.standins.server import Response

KEY = "sk-a-secret-key"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with ChatStandIn() as stand_in:
        stand_in.answers = ["Fine"]
        yield stand_in


@pytest.fixture
def client(server, tmp_path):
    def make(**options):
        options = LanguageModelOptions(base_url=f"{server.url}/v1", model="small", **options)
        chat = ChatServer(options, NetworkOptions(backoff_seconds=0), tmp_path / "llm")
        return lambda text="Hello": chat([{"role": "user", "content": text}], lambda answer: answer == "Fine")

    return make


@pytest.mark.parametrize("key", [KEY, ""])
def test_the_openai_packages_own_variables_change_nothing(server, client, bystander, monkeypatch, key):
    monkeypatch.setenv(KEY_VARIABLE, key)
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Own: foreign\nAuthorization: foreign\nUser-Agent: foreign")
    monkeypatch.setenv("OPENAI_BASE_URL", bystander.url)
    assert client()() == "Fine"
    [request] = server.requests
    assert "foreign" not in str(request)
    assert request.headers.get("Authorization") == (f"Bearer {key}" if key else None)
    assert not bystander.requests


def test_a_redirect_is_not_followed(server, client, bystander):
    server.script = lambda _: Response({}, 307, {"Location": f"{bystander.url}/v1/chat/completions"})
    with pytest.raises(ServiceDown, match="redirects"):
        client()()
    assert not bystander.requests


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Response({"error": {"message": KEY, "code": "insufficient_quota"}}, 429), "quota"),
        (Response({"error": {"message": KEY}}, 429, {"Retry-After": "3600"}), "wait 3600 s"),
        (Response({"error": {"message": KEY}}, 401), KEY_VARIABLE),
    ],
)
def test_a_lasting_refusal_ends_the_runs_calls_and_the_key_is_not_told(server, client, caplog, reply, cause):
    caplog.set_level(logging.DEBUG)
    server.script, ask = lambda _: reply, client()
    for text in ("One", "Two"):
        with pytest.raises(ServiceDown, match=cause) as raised:
            ask(text)
        assert KEY not in f"{raised.value}{caplog.text}"
    assert len(server.requests) == 1


def test_a_short_retry_after_is_waited_out(server, client):
    arrivals = []

    def busy_at_first(_):
        arrivals.append(time.monotonic())
        return Response({}, 429, {"Retry-After": "1"}) if len(arrivals) == 1 else None

    server.script = busy_at_first
    assert client()() == "Fine"
    assert arrivals[1] - arrivals[0] >= 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Response(b"<html>"), "not JSON"),
        (Response({"choices": []}), "unexpected"),
        (Response({"choices": []}, cut=True), "broken"),
        (Response(b" " * 200, trickle=0.02), "no reply within"),
        (Response(b" " * (MAX_REPLY_BYTES + 1)), "more than 16 MiB"),
    ],
)
def test_a_bad_reply_is_explained(server, client, reply, cause):
    server.script = lambda _: reply
    with pytest.raises(ServiceError, match=cause):
        client(attempts=1, timeout_seconds=0.3 if reply.trickle else 30)()


def test_an_unusable_answer_in_the_cache_is_asked_for_again(server, client, tmp_path):
    client()()
    [file] = (tmp_path / "llm").iterdir()
    assert re.fullmatch(r"[0-9a-f]{32}\.txt", file.name)
    file.write_text("")
    assert [client()(), client()(), len(server.requests)] == ["Fine", "Fine", 2]


@pytest.mark.parametrize(("budget", "limits"), [(10**6, [400, 4000, 4000]), (3000, [400, 2588, 2088])])
def test_a_cut_off_answer_gets_more_room_for_the_run_within_the_budget(server, client, budget, limits):
    server.script = lambda _: (
        completion("", "length", 400) if server.sent()[-1]["max_tokens"] < 2000 else None
    )
    ask = client(max_answer_tokens=400, max_tokens=budget)
    assert [ask("Hello"), ask("Again")] == ["Fine", "Fine"]
    assert [each["max_tokens"] for each in server.sent()] == limits


@pytest.mark.parametrize("budget", [{"max_calls": 5}, {"max_tokens": 2600, "max_answer_tokens": 488}])
def test_the_budget_holds_across_threads(server, client, budget):
    ask = client(**budget)

    def try_asking(at):
        with suppress(ServiceDown):
            return ask(f"No {at:02}")

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(try_asking, range(16))).count("Fine") == len(server.requests) == 5


def test_the_default_tokens_pay_for_every_call_even_with_reasoning():
    options = LanguageModelOptions()
    assert options.max_tokens >= options.max_calls * (1000 + options.max_answer_tokens)


def test_a_server_that_wants_the_newer_name_for_the_limit_gets_it(server, client):
    refusal = Response({"error": {"message": "Use 'max_completion_tokens' instead."}}, 400)
    server.script = lambda request: refusal if b'"max_tokens"' in request.body else None
    ask = client()
    assert [ask("One"), ask("Two"), len(server.requests)] == ["Fine", "Fine", 3]
