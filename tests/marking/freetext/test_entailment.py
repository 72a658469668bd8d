import time
from concurrent.futures import ThreadPoolExecutor

from tutorloop.marking.freetext import entailment


def test_replies_that_arrive_together_load_the_model_once(monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr(
        entailment, "open_onnx", lambda file: (time.sleep(0.1), opened.append(file))
    )
    monkeypatch.setattr(entailment, "pair_reader", object)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(entailment.live, [tmp_path] * 2, [(1, 1)] * 2)
    assert first is second and opened == [tmp_path]
