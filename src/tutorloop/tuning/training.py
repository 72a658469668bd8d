"""Trains a LoRA adapter, with the loss on the tutor's tokens only. It needs the ml extra."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from transformers import get_linear_schedule_with_warmup

from tutorloop import llm
from tutorloop.errors import InputError
from tutorloop.files import Progress
from tutorloop.socratic import prompts
from tutorloop.tuning.dialogues import Dialogue

IGNORED = -100
_SAVE_EVERY = 20  # steps


@dataclass(frozen=True)
class Recipe:
    model: str
    variant: str = "full"
    epochs: int = 1
    steps: int = 0  # in place of epochs
    length: int = 1024  # tokens
    rank: int = 32
    alpha: int = 32
    rate: float = 3e-4
    warm_up: float = 0.01


def encode(tokenizer: Any, messages: list[llm.Message], length: int) -> tuple[list[int], list[int]]:
    """Returns token ids, and labels that are IGNORED outside what the tutor says."""

    def text(count: int, opening: bool = False) -> str:
        template = tokenizer.apply_chat_template
        return str(template(messages[:count], tokenize=False, add_generation_prompt=opening))

    tutors = (at for at, message in enumerate(messages) if message["role"] == "assistant")
    spans = [(len(text(at, True)), len(text(at + 1).rstrip())) for at in tutors]
    found = tokenizer(
        text(len(messages)),
        add_special_tokens=False,
        return_offsets_mapping=True,
        truncation=True,
        max_length=length,
    )
    inside = (any(a <= start < b for a, b in spans) for start, _ in found["offset_mapping"])
    ids = found["input_ids"]
    return ids, [token if own else IGNORED for token, own in zip(ids, inside, strict=True)]


def train(
    dialogues: Sequence[Dialogue], folder: Path, recipe: Recipe, progress: Progress = iter
) -> list[float]:
    """Trains and writes the adapter, and returns each step's loss. A stopped run carries on."""
    base, tokenizer = llm.load_local.__wrapped__(recipe.model)  # a copy, since LoRA changes it
    rows = [
        encode(tokenizer, prompts.conversation(d.system(recipe.variant), d.turns), recipe.length)
        for d in dialogues
    ]
    if not (rows := [row for row in rows if max(row[1]) != IGNORED]):
        raise InputError("There is no dialogue to train on. Add more, or raise --length.")
    steps = recipe.steps or recipe.epochs * len(rows)
    epochs = range(steps // len(rows) + 1)
    order = [row for epoch in epochs for row in Random(epoch).sample(rows, len(rows))]
    torch.manual_seed(0)
    config = LoraConfig(
        r=recipe.rank, lora_alpha=recipe.alpha, target_modules="all-linear", task_type="CAUSAL_LM"
    )
    model = get_peft_model(base, config)
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(trained, recipe.rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, int(recipe.warm_up * steps), steps)  # type: ignore[no-untyped-call]
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint, losses = folder / "checkpoint.pt", []
    facts = asdict(recipe) | {"dialogues": len(rows)}
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=base.device, weights_only=True)
        if saved["facts"] != facts:
            raise InputError(
                f"{folder} holds a stopped run with other settings or data. Choose another folder."
            )
        set_peft_model_state_dict(model, saved["adapter"])
        optimiser.load_state_dict(saved["optimiser"])
        schedule.load_state_dict(saved["schedule"])
        losses = saved["losses"]
    for step in progress(range(len(losses), steps)):
        ids, labels = (torch.tensor([part], device=base.device) for part in order[step])
        loss = _loss(model.train(), ids, labels)
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(trained, 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if len(losses) % _SAVE_EVERY == 0:
            state = {
                "adapter": get_peft_model_state_dict(model),
                "optimiser": optimiser.state_dict(),
                "schedule": schedule.state_dict(),
            }
            torch.save(state | {"facts": facts, "losses": losses}, folder / "partial.pt")
            shutil.move(folder / "partial.pt", checkpoint)
    model.save_pretrained(str(folder))
    tokenizer.save_pretrained(folder)
    (folder / "recipe.json").write_text(json.dumps(facts), encoding="utf-8")
    checkpoint.unlink(missing_ok=True)
    return losses


def _loss(model: Any, ids: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Computes the loss. Scoring the vocabulary only at labels saves most of that layer's work."""
    wanted = (labels[0, 1:] != IGNORED).nonzero()[:, 0]
    half = ids.is_cuda or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    with torch.autocast(ids.device.type, torch.bfloat16, enabled=half):
        scores = model(
            input_ids=ids[:, : wanted[-1] + 1], logits_to_keep=wanted, use_cache=False
        ).logits[0]
    return torch.nn.functional.cross_entropy(scores.float(), labels[0, wanted + 1])
