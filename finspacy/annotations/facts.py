"""The values that the fields of a fact and of a driver can take. assets/labels/GUIDE.md defines them."""

from typing import Literal, get_args

Metric = Literal[
    "sales",
    "gross_profit",
    "operating_profit",
    "ordinary_profit",
    "pretax_profit",
    "net_profit",
    "eps",
    "dividend",
    "orders",
    "cost",
    "volume",
    "margin",
    "target_price",
    "rating",
    "balance_sheet",
    "cash_flow",
    "other",
]
Status = Literal["actual", "forecast"]
Speaker = Literal["company", "analyst", "consensus"]
Direction = Literal["up", "down", "flat"]
Revision = Literal["raised", "cut", "unchanged"]
Sign = Literal["helped", "hurt"]
THEMES = (
    "fx",
    "input_costs",
    "pricing",
    "labour",
    "china",
    "inbound",
    "demand",
    "supply",
    "pandemic",
    "weather",
    "rates",
    "tariffs",
    "cost_cuts",
    "investment",
    "acquisitions",
    "one_off",
)

# What the model chooses among. Trained weights depend on this order.
FACT_LABELS: dict[str, tuple] = {
    "metric": get_args(Metric),
    "status": (*get_args(Status), "past"),
    "speaker": get_args(Speaker),
    "direction": (None, *get_args(Direction)),
    "revision": (None, *get_args(Revision), "new"),
}
DRIVER_LABELS: dict[str, tuple] = {
    "theme": (None, *THEMES),
    "sign": get_args(Sign),
    "status": get_args(Status),
}
