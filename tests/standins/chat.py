"""A chat server with OpenAI's API, which gives the answers that a test lists."""

import json

from tests.standins.server import Response, StandIn


class ChatStandIn(StandIn):
    """The last of `answers` is repeated. One that is not text is sent as JSON."""

    def __init__(self):
        super().__init__()
        self.answers = [""]

    def sent(self):
        return [json.loads(request.body) for request in self.requests]

    def answer(self, request):
        if request.path != "/v1/chat/completions":
            return Response({}, 404)
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        return completion(answer if isinstance(answer, str) else json.dumps(answer))


def completion(content, finish_reason="stop", tokens=500, **fields):
    choice = {"message": {"role": "assistant", "content": content, **fields}, "finish_reason": finish_reason}
    return Response({"choices": [choice], "usage": {"total_tokens": tokens}})
