"""What a run found."""

from dataclasses import dataclass
from pathlib import Path

FEW_TEST_TEXTS = 400  # two standard errors of a share are then 0.05 or more


@dataclass(frozen=True)
class Report:
    component: str
    output: Path
    texts: dict[str, int]  # in the train, dev and test parts
    left_out: dict[str, list[str]]  # for each cause, the places
    step: int  # whose weights were kept; 0 for those that training began with
    scores: dict[str, dict[str, float]]  # on the test part: yours, start (with `model`), shipped, baseline
    baseline: str | None

    def __str__(self) -> str:
        count = self.texts["test"]
        measures = dict.fromkeys(name for scores in self.scores.values() for name in scores)
        lines = [
            f"{self.component} on {count:,} test texts, which neither trained it nor picked its checkpoint:"
        ]
        lines.append(" " * 28 + "".join(f"{column:>10}" for column in self.scores))
        for name in measures:
            cells = (f"{scores[name]:.3f}" if name in scores else "-" for scores in self.scores.values())
            lines.append(f"{name:28}" + "".join(f"{cell:>10}" for cell in cells))
        if self.baseline:
            lines.append(f"The baseline: {self.baseline}.")
        if count < FEW_TEST_TEXTS:
            lines.append(f"With so few texts, a score may be off by about {count**-0.5:.2f} either way.")
        if not self.step:
            lines.append("The starting weights scored best on the dev part, so those were kept.")
        return "\n".join([*lines, f"Saved to {self.output}"])
