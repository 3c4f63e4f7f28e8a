"""Many documents at once: streaming, on every core, and resumable. docs/batches.md is the manual."""

from finspacy.batch.analysed import Analysed
from finspacy.batch.inputs import read_inputs
from finspacy.batch.running import analyze

__all__ = ["Analysed", "analyze", "read_inputs"]
