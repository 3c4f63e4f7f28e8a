"""`why` and `chain`."""

from typing import Annotated, Any

from typer import Argument, Option

import finspacy
from finspacy.cli.options import AsOf, Company, Days, Limit, Output, Store
from finspacy.cli.output import counted, say, write_records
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
    answer = finspacy.why(store, text, company=company, as_of=as_of, days=days or None, limit=limit)
    _report(answer, "evidence", output, text)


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
    filters = {"company": company, "as_of": as_of, "days": days or None}
    answer = finspacy.chain(store, text, **filters, backwards=backwards, steps=steps, limit=limit)
    _report(answer, "chain", output, text)
    if answer.left_out or not answer.is_complete:
        count = counted(answer.left_out, "more link")
        say(f"Left out: {count if answer.is_complete else f'at least {count}'}; raise --limit to see them.")


def _report(answer: Any, kind: str, output: Output, query: str) -> None:
    write_records((found.to_dict() for found in answer), kind, output, title=query)
    if not answer:
        say(f"No evidence: {answer.no_evidence}")
    elif answer.caution:
        say(f"Caution: {answer.caution}")
