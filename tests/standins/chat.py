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
        message = {"role": "assistant", "content": answer if isinstance(answer, str) else json.dumps(answer)}
        return Response({"choices": [{"message": message}], "usage": {"total_tokens": 500}})
