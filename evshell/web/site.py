"""The pages and the JSON API of one knowledge base, with no web framework under them."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NotRequired, TypedDict

from evshell.api.knowledge_base import KnowledgeBase
from evshell.api.publishing import unpack
from evshell.errors import Error, LimitError, TotalConflict
from evshell.translation import _, language
from evshell.web import asking, details, json_api, results
from evshell.web.layout import Hosting, View, page
from evshell.web.messages import Request, Response, error_response
from evshell.web.visit import Visit, read_form

if TYPE_CHECKING:
    from evshell.api.history import History


class Settings(TypedDict):
    """All that a worker needs to build the site, as JSON."""

    rules: str
    hosting: Hosting
    history: NotRequired[str]


def responder(settings: Settings) -> Callable[[Request], Response]:
    """What a worker runs, in a process or in a browser."""
    if module := settings["hosting"].get("module"):
        respond: Callable[[Request], Response] = import_module(module).respond
        return respond
    return Site.of(settings).respond


class Site:
    """It remembers nothing between requests: each one carries its answers."""

    def __init__(self, kb: KnowledgeBase, hosting: Hosting, history: "History | None" = None):
        self.kb, self.hosting, self.history = kb, hosting, history

    @classmethod
    def of(cls, settings: Settings) -> "Site":
        kb = unpack(settings["rules"])
        if "history" not in settings:
            return cls(kb, settings["hosting"])
        from evshell.api.history import History

        return cls(kb, settings["hosting"], History(settings["history"]))

    def respond(self, request: Request) -> Response:
        if request.path.startswith("api/"):
            return json_api.respond(self.kb, self.history, request)
        if request.path:
            return error_response("there is no such page", 404)
        with language(self.kb.language):
            visit = read_form(self.kb, request.body)
            return self._page(visit, self._screen(visit))

    def refuse(self, request: Request, status: int, reason: str) -> Response:
        """A reply that takes no inference. A visitor keeps their answers, and may try again."""
        if request.path:
            return error_response(reason, status)
        with language(self.kb.language):
            visit = read_form(self.kb, request.body, settle=False)
            return self._page(visit, results.out_of_reach(visit)._replace(status=status))

    def _page(self, visit: Visit, screen: View) -> Response:
        html = page(visit, screen, self.hosting, recording=self.history is not None)
        return Response(screen.status, "text/html", html)

    def _screen(self, visit: Visit) -> View:
        view, _colon, subject = visit.view.partition(":")
        try:
            if view == "checklist":
                return asking.checklist(visit)
            if view in ("ask", "change") and subject in self.kb.questions:
                return asking.question(visit, subject, alone=view == "change")
            if view in details.KINDS:
                return details.explanation(visit, view, subject)
            if view != "result" and (best := visit.consultation.next_question):
                return asking.question(visit, best.name)
            # Once the result is settled, a visitor may still want to go on answering.
            if view == "questions" and (others := visit.consultation.next_questions()):
                return asking.question(visit, others[0].name)
            return results.result(visit, self._record(visit))
        except TotalConflict as clash:
            return results.contradiction(visit, clash)
        except LimitError:
            return results.out_of_reach(visit)
        except Error as error:  # such as an answer that gives a rule a mass above 1
            return results.failure(visit, str(error))

    def _record(self, visit: Visit) -> str | None:
        """Stores the consultation if there is a history, and says so in a sentence."""
        if not self.history or not any(a is not None for a in visit.consultation.given.values()):
            return None
        from evshell.api.history import StorageError

        try:
            reference = self.history.add(visit.consultation, visit.secret)
        except StorageError as error:
            json_api.log.error("%s", error)
            return _("This consultation could not be saved. Reload the page to try again.")
        return _("Saved. Your reference is {reference}.", reference=reference)
