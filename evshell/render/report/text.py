"""A consultation's report on a terminal."""

from evshell.consult.report import Report
from evshell.render.report.document import TOP, plan_blocks, titled_blocks
from evshell.render.terminal import Screen
from evshell.render.text import document_text


def report_text(report: Report, screen: Screen | None = None, top: int = TOP) -> str:
    return document_text(list(titled_blocks(report, top, most_tables=None)), screen or Screen())


def plan_text(report: Report, screen: Screen) -> str:
    return document_text(list(plan_blocks(report)), screen)
