"""Gets the pretrained models ready, and says so where one can't be had."""

from pathlib import Path

from tutorloop.files.model_files import has_ml
from tutorloop.marking.freetext.entailment import DEBERTA, UNTUNED
from tutorloop.marking.freetext.reading import MINILM, WITHOUT_MINILM, best_embedder


def embedder() -> str:
    MINILM.obtain(WITHOUT_MINILM)
    return best_embedder()


def entailment() -> bool:
    """Gets the entailment model ready if it can, and says whether it can be used."""
    if not (has_ml() and DEBERTA.obtain("Free text is marked without the entailment model.")):
        return False
    if not (DEBERTA.folder / UNTUNED).is_file():
        from tutorloop.marking.freetext.finetuning import write_untuned

        write_untuned(DEBERTA.folder / UNTUNED)
    return True


def download() -> list[Path]:
    wanted = (MINILM, DEBERTA) if has_ml() else (MINILM,)
    for model in wanted:
        if not model.present:
            model.download()
    entailment()
    return [model.folder for model in wanted]
