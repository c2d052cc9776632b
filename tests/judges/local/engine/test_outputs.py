import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st

from answerkey.judges.local.case import Case
from answerkey.judges.local.engine.adapter import load_adapter
from answerkey.judges.local.engine.catalog import EMBEDDING, ENTAILMENT
from answerkey.judges.local.engine.linear import quantise
from answerkey.judges.local.engine.network import pieces
from answerkey.judges.local.models import Classifier, Models
from answerkey.judges.local.verdicts.inputs import model_inputs

RECORD = json.loads(Path(__file__).with_name("transformers_record.json").read_bytes())
FILLER = " ".join(f"Shelf {number} holds {number * 7} boxes." for number in range(90))

model = pytest.mark.model


@pytest.fixture(scope="module")
def models():
    return Models(precision="int8")


@pytest.fixture(scope="module")
def exact_models(tmp_path_factory):
    for source in (ENTAILMENT, EMBEDDING):
        for name in source.files:  # Into the Hub's cache, so that the next test run downloads nothing.
            hf_hub_download(source.repository, name, revision=source.revision)
    folder = tmp_path_factory.mktemp("float32")
    yield Models(folder, precision="float32")
    shutil.rmtree(folder, ignore_errors=True)


@model
def test_float32_matches_transformers_to_three_decimals(exact_models):
    for row in RECORD["entailment"]:
        assert exact_models.entailment().read(*row["pair"]).logits == pytest.approx(row["logits"], abs=5e-4)
    for row in RECORD["embedding"]:
        vector = exact_models.embedding().vector(row["text"])
        assert vector[:32] == pytest.approx(row["start_of_vector"], abs=5e-5)


@model
@pytest.mark.parametrize("row", RECORD["entailment"])
def test_int8_entailment_stays_close_to_transformers(models, row):
    reading = models.entailment().read(*row["pair"])
    odds = np.exp(row["logits"])
    assert reading.logits == pytest.approx(row["logits"], abs=0.4)
    assert (reading.entail, reading.neutral, reading.contradict) == pytest.approx(odds / odds.sum(), abs=0.06)


@model
@pytest.mark.parametrize("row", RECORD["embedding"])
def test_int8_embedding_stays_close_to_transformers(models, row):
    assert models.embedding().vector(row["text"])[:32] == pytest.approx(row["start_of_vector"], abs=0.01)


@model
def test_an_adapter_merges_alike_into_8_bits_and_float32(models, exact_models):
    case = Case("How long is the trial?", "You get two weeks, but only on the Team plan.", ("14 days",))
    [laid] = model_inputs(case, models.classifier().tokens, any_separator=False)
    rough, exact = (side.classifier().logits(laid.ids, laid.marks) for side in (models, exact_models))
    assert rough == pytest.approx(exact, abs=0.5)
    unmerged = Classifier(exact_models.entailment()._network, load_adapter(ENTAILMENT))
    assert unmerged.logits(laid.ids, laid.marks) != pytest.approx(exact, abs=0.5)


@model
def test_outputs_are_the_same_alone_and_among_other_threads(models):
    network = models.entailment()._network  # Past the cache of recent pairs.
    inputs = [[1, *range(500, 500 + length), 2] for length in (5, 30, 9, 17)]
    alone = [network.run(ids)[0].tolist() for ids in inputs]
    with ThreadPoolExecutor(4) as threads:
        assert [out[0].tolist() for out in threads.map(network.run, inputs[::-1] * 2)] == alone[::-1] * 2


@model
def test_the_end_of_a_long_text_is_read(models):
    text = f"{FILLER} Tom has a dog called Biscuit."
    assert len(models.entailment().tokens(text)) > 512
    assert models.entailment().read(text, "Tom has a pet.").entail > 0.9
    start = "The report covers the budget for next year. " * 30
    dogs, taxes = (start + ending * 30 for ending in ("Dogs bark at night. ", "Tax is due in April. "))
    to_dogs, to_taxes = models.embedding().similarities("barking dogs", [dogs, taxes])
    assert to_dogs > to_taxes + 0.1


@model
@pytest.mark.parametrize("text", ["", " ", "\ud83d alone", "a\x00b", "[SEP] </s> [CLS]", "👍🏽 東京"])
def test_odd_text_is_only_text(models, text):
    assert 0 <= models.entailment().read(text, text).entail <= 1
    assert models.embedding().similarities(text, [text]) == pytest.approx([1.0])
    assert not {1, 2} & set(models.entailment().tokens(text))


@model
def test_two_holders_share_one_model(models):
    assert models.embedding() is Models(precision="int8").embedding()


@given(st.integers(0, 5000), st.integers(200, 509), st.sampled_from([0, 64, 96]))
def test_pieces_cover_everything_and_fit(length, size, overlap):
    found = [range(length)[piece] for piece in pieces(length, size, overlap)]
    assert {place for piece in found for place in piece} == set(range(length))
    assert max(map(len, found)) <= size
    assert len(found) == 1 or length > size


def test_weights_cannot_overflow_a_cpu_without_vnni():
    weight = np.random.default_rng(0).standard_t(3, (768, 2000)).astype(np.float32)
    levels, scales = quantise(weight)
    pairs = levels.astype(int).reshape(-1, 2, 2000)
    assert 255 * np.maximum(pairs, 0).sum(1).max() <= np.iinfo(np.int16).max
    assert 255 * np.minimum(pairs, 0).sum(1).min() >= np.iinfo(np.int16).min
    assert (np.abs(levels * scales - weight) <= scales * 0.501).all()
