"""Scores a tutor's replies against reference replies. It needs the ml extra."""

from collections.abc import Sequence
from random import Random
from statistics import fmean
from types import SimpleNamespace

from tutorloop import llm
from tutorloop.socratic import prompts
from tutorloop.tuning.dialogues import Dialogue

ENCODER = "distilbert-base-uncased"  # for BERTScore, which knows it by this name


def cases(dialogues: Sequence[Dialogue], limit: int) -> list[tuple[Dialogue, int]]:
    """Picks the tutor turns to be predicted from what came before, the same for every model."""
    found = [
        (one, at)
        for one in dialogues
        for at, (who, _) in enumerate(one.turns)
        if who == "tutor" and (not at or one.turns[at - 1][0] != who)
    ]
    return Random(0).sample(found, len(found))[:limit]


def reply(model: llm.Model, dialogue: Dialogue, at: int, variant: str) -> str:
    messages = prompts.conversation(dialogue.system(variant), dialogue.turns[:at])
    try:
        return model.chat(messages, 60, 0)
    except llm.Unavailable as error:
        if "empty" not in str(error):
            raise
        return ""


def has_wordnet() -> bool:
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        return False
    return True


def scores(replies: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """Scores replies as percentages. BLEU is over the corpus, and the rest are means by reply."""
    import bert_score
    from nltk.tokenize import wordpunct_tokenize
    from nltk.translate.bleu_score import SmoothingFunction, corpus_bleu
    from nltk.translate.meteor_score import single_meteor_score
    from rouge_score.rouge_scorer import RougeScorer

    said, wanted = (
        [wordpunct_tokenize(text.lower()) for text in texts] for texts in (replies, references)
    )
    smooth = SmoothingFunction().method1
    found = {
        f"BLEU-{n}": corpus_bleu([[w] for w in wanted], said, [1 / n] * n, smooth)
        for n in range(1, 5)
    }
    synonyms = {} if has_wordnet() else {"wordnet": SimpleNamespace(synsets=lambda _: [])}
    pairs = zip(wanted, said, strict=True)
    found["METEOR"] = fmean(single_meteor_score(w, s, **synonyms) for w, s in pairs)
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    rouge = [*map(scorer.score, references, replies)]
    found |= {f"ROUGE-{n}": fmean(row[f"rouge{n}"].fmeasure for row in rouge) for n in "12L"}
    # Its own table of layers, with the model under the name that it now has.
    layers, spoken = bert_score.utils.model2layers[ENCODER], [text or "." for text in replies]
    f1 = bert_score.score(spoken, list(references), f"distilbert/{ENCODER}", layers)[2]
    found["BERTScore"] = f1.mean().item()
    found["mean"] = fmean(found.values())
    return {name: round(100 * value, 2) for name, value in found.items()}
