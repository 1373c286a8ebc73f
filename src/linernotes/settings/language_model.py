"""The settings of the model `llm`."""

from typing import Annotated

from pydantic import Field

from linernotes.settings.section import Options
from linernotes.settings.services import WebAddress


class LanguageModelOptions(Options):
    """An OpenAI-compatible server, used only with `name = "llm"` under [model].
    It is sent playlists' profiles, tracks and captions: see docs/terms.md.
    $LINERNOTES_LLM_API_KEY is its key, if it needs one."""

    base_url: WebAddress | Annotated[str, Field(max_length=0)] = ""
    """Such as http://127.0.0.1:11434/v1 for Ollama."""
    model: str = ""
    """The model's name on that server."""
    max_calls: int = Field(default=1000, ge=0)
    """The most answers that one run asks for. The built-in model writes the rest."""
    max_tokens: int = Field(default=5_000_000, ge=0)
    """The most tokens that one run pays for, in prompts and answers together."""
    max_answer_tokens: int = Field(default=4000, ge=16)
    """The longest answer, reasoning included. If one is cut off, the run raises this, up to 16,000."""
    concurrent_calls: int = Field(default=4, ge=1, le=64)
    """Requests that are under way at once."""
    attempts: int = Field(default=3, ge=1, le=10)
    """Tries of one request."""
    timeout_seconds: float = Field(default=120, gt=0)
    """The longest that an answer may take."""
