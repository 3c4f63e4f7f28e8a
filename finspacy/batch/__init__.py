"""Many documents at once: streaming, on every core, and resumable. docs/batches.md is the manual."""

from finspacy.batch.inputs import Analysed, read_inputs
from finspacy.batch.running import analyze

__all__ = ["Analysed", "analyze", "read_inputs"]
