"""From one trained pipeline to the next: a second step of fine-tuning, and the finished pipeline."""

from pathlib import Path

import spacy
from spacy.language import Language
from spacy.pipeline import TrainablePipe

from finspacy.errors import PipelineError
from finspacy.loading import load


def start_from(path: str | None, nlp: Language) -> Language:
    """Take the weights of an earlier run of the same config."""
    if path:
        for name, pipe in nlp.components:
            if isinstance(pipe, TrainablePipe):
                if not (Path(path) / name / "model").is_file():
                    raise PipelineError(
                        f"{path} has no {name} to start from; name a trained transformer pipeline"
                    )
                pipe.from_disk(Path(path) / name, exclude=["vocab"])
    return nlp


def assemble(trained: Path, output: Path, name: str = "finspacy_trf") -> None:
    """Write the pipeline that `spacy package` takes, without the paths of the machine that trained it."""
    nlp = load(trained)
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"]) | {"encoder": nlp.config["paths"]["encoder"]}
    nlp.meta["name"] = name
    nlp.meta["description"] = f"finspacy's components on {nlp.config['paths']['encoder']}"
    nlp.meta["requirements"] = [f"finspacy[transformers]>={spacy.util.get_package_version('finspacy')}"]
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)
