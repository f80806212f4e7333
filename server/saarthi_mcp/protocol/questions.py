"""Methods about the inbox: other agents' questions that wait for the user."""

from saarthi_mcp.host.asking import answering
from saarthi_mcp.host.asking.views import Answered, ElicitResult, QuestionList
from saarthi_mcp.host.views import ApprovalAnswer
from saarthi_mcp.protocol.access import IdParams
from saarthi_mcp.protocol.servers import NoParams
from saarthi_mcp.protocol.table import Request, method


@method
async def list_questions(request: Request, params: NoParams) -> QuestionList:
    """The questions of all gateways that have no answer yet, oldest first."""
    return {"questions": answering.list_questions(request.host)}


class AnswerParams(IdParams):
    answer: ApprovalAnswer | ElicitResult


@method
async def answer_question(request: Request, params: AnswerParams) -> Answered:
    """Passes on the user's answer to a listed question. It fails with `conflict` if another answer came first."""
    return answering.answer_question(request.host, params.id, params.answer)
