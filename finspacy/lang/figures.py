"""From the amounts that belong to a line item to its signed value and its change."""

from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from finspacy.lang.amounts import Amount, AmountRules

CAN_BE_LOSS = frozenset(
    ("gross_profit", "operating_profit", "ordinary_profit", "pretax_profit", "net_profit", "eps")
) | {"cash_flow", "other"}
PER_SHARE = frozenset(("eps", "dividend", "target_price"))
MIN_UNSCALED = 100_000  # below this, a bare sum may be in the millions that a note speaks of


class Figures(NamedTuple):
    value: int | float | None
    currency: str | None
    previous_value: int | float | None
    change_percent: float | None
    movement: int | None  # 1, 0 or -1


class FigureReader:
    """Reads the figures of one text."""

    def __init__(self, text: str, rules: AmountRules):
        self.text, self.rules = text, rules

    @cached_property
    def _has_scale_note(self) -> bool:
        return bool(self.rules.scale_note and self.rules.scale_note.search(self.text))

    def percentage_of(self, change: Amount, neighbours: list[Amount]) -> Amount:
        """Where a change is given both as a sum and as a percentage, the percentage."""
        for other in neighbours if change.unit in ("money", "count") else ():
            first, second = sorted((change, other))
            if other.unit == "percent" and self.rules.same_change.fullmatch(
                self.text, first.end, second.start
            ):
                return other._replace(movement=other.movement or change.movement)
        return change

    def comparison(self, value: Amount, following: Amount) -> str | None:
        """What the notation makes of the amount after a value: "change", "previous" or neither."""
        found = self.rules.comparison and self.rules.comparison.fullmatch(
            self.text, value.end, following.start
        )
        if not found:
            return None
        if found["change"]:
            return (
                "change" if following.movement or following.is_ratio or following.unit == "multiple" else None
            )
        return "previous" if following.unit == value.unit and not following.movement else None

    def read(
        self,
        item: str,
        metric: str,
        value: Amount | None,
        change: Amount | None,
        previous: Amount | None,
        movement: int | None,
        is_revision: bool = False,
    ) -> Figures:
        """`movement` is what the words alone suggest. Figures that show another overrule it.

        In a revision, `previous` is the old forecast, and `change` is usually on the year before.
        """
        can_be_loss = metric in CAN_BE_LOSS
        is_loss = can_be_loss and bool(self.rules.loss.search(item))
        now = self._signed(value, metric, is_loss)
        if can_be_loss and value and now:
            is_loss = now < 0
        # 営業損失3億円（前期は5億円） were two losses, but △3億円（前期は5億円） was a profit before.
        is_marked = value is not None and (value.number or 0) < 0
        before = self._signed(previous, metric, is_loss and not is_marked)
        if value and previous and (value.unit, value.currency) != (previous.unit, previous.currency):
            before = None
        percent, written = _change(change, is_loss)
        if change and change.is_ratio and change.number is None:
            movement = None  # the direction is in the digits, which the model does not see
        if now is not None and before is not None and not is_revision:
            compared = (now > before) - (now < before)
            if written is None or is_loss:
                written = compared
            elif compared == -written:
                before = None
        movement = movement if written is None and not is_revision else written
        money = next((amount for amount in (value, previous) if amount and amount.unit == "money"), None)
        if not money or (value and value is not money):
            now = before = None
        return Figures(
            _plain(now),
            money.currency if money and (now is not None or before is not None) else None,
            _plain(before),
            None if percent is None or (percent and not movement) else float(percent * (movement or 0)),
            movement,
        )

    def _signed(self, amount: Amount | None, metric: str, is_loss: bool) -> Decimal | None:
        if amount is None or amount.number is None:
            return None
        is_bare = amount.unit == "money" and abs(amount.number) < MIN_UNSCALED
        if is_bare and metric not in PER_SHARE and self._has_scale_note:
            return None
        if metric in CAN_BE_LOSS and amount.number > 0:
            called_loss = self.rules.is_loss(self.text, amount)
            if is_loss if called_loss is None else called_loss:
                return -amount.number
        return amount.number


def _change(change: Amount | None, is_loss: bool) -> tuple[Decimal | None, int | None]:
    """The size of a change in percent, and which way its notation says that the signed value went."""
    if change is None:
        return None, None
    size, movement = change.number, change.movement or None
    if size is not None and (change.unit == "multiple" or change.is_ratio):
        size = (size if change.is_ratio else 100 * size) - 100
        movement = (size > 0) - (size < 0)
    elif change.unit != "percent":
        size = None
    if is_loss and movement:
        # "The loss rose 5%" is plain, but writers differ on what +5% means for a loss.
        is_marked = change.number is not None and change.number < 0
        movement = None if is_marked or change.unit != "percent" and size is None else -movement
    return None if size is None else abs(size), movement


def _plain(number: Decimal | None) -> int | float | None:
    return None if number is None else int(number) if number == int(number) else float(number)
