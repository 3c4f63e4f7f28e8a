"""`why` and `chain`."""

from typing import Annotated, Any

from typer import Argument, Option

import finspacy
from finspacy.cli.options import AsOf, Company, Days, Limit, Output, Store
from finspacy.cli.output import counted, write_records
from finspacy.evidence.scope import LOOK_BACK_DAYS


def why(
    store: Store,
    text: Annotated[str, Argument(metavar="TEXT", help="A reason, in your own words.")],
    output: Output,
    company: Company = None,
    as_of: AsOf = None,
    days: Days = LOOK_BACK_DAYS,
    limit: Limit = 3,
) -> None:
    """The evidence for a reason."""
    with finspacy.EvidenceStore(store) as opened:
        answer = finspacy.why(opened, text, company=company, as_of=as_of, days=days or None, limit=limit)
    _report(answer, "evidence", output, text, opened.lang)


def chain(
    store: Store,
    text: Annotated[str, Argument(metavar="TEXT", help="An event, such as 円安.")],
    output: Output,
    company: Company = None,
    as_of: AsOf = None,
    days: Days = LOOK_BACK_DAYS,
    backwards: Annotated[bool, Option("--backwards", help="Follow causes, not effects.")] = False,
    steps: Annotated[int, Option(min=1, help="How many links to follow.")] = 2,
    limit: Limit = 20,
) -> None:
    """What follows from an event, across companies."""
    filters: dict[str, Any] = {"company": company, "as_of": as_of, "days": days or None}
    with finspacy.EvidenceStore(store) as opened:
        answer = finspacy.chain(opened, text, **filters, backwards=backwards, steps=steps, limit=limit)
    left_out = []
    if answer.left_out or not answer.is_complete:
        count = f"{'' if answer.is_complete else 'at least '}{counted(answer.left_out, 'more link')}"
        left_out = [f"Left out: {count}; raise --limit to see them."]
    _report(answer, "chain", output, text, opened.lang, *left_out)


def _report(answer: Any, kind: str, output: Output, query: str, lang: str, *cautions: str) -> None:
    if not answer:
        cautions = f"No evidence: {answer.no_evidence}", *cautions
    elif answer.caution:
        cautions = f"Caution: {answer.caution}", *cautions
    write_records((found.to_dict() for found in answer), kind, output, query, cautions, lang)
