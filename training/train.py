"""Rebuild the local judge's adapters and calibrated heads. Run it again to go on after a stop.

    python training/train.py DATA_FOLDER

training/README.md says what it needs and how long it takes.
"""

import argparse
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from calibration import calibrate
from faults import fault_places
from finetuning import Example, finetune, predict
from mix import calibration_rows, training_rows
from rows import Row
from torch_model import Judge

from answerkey.core.cleaning import cleaned
from answerkey.core.protocols import Silent
from answerkey.judges.local.engine import catalog
from answerkey.judges.local.engine.adapter import adapter_digest, adapter_path, load_adapter
from answerkey.judges.local.engine.assembly import Checkpoint
from answerkey.judges.local.engine.download import fetch
from answerkey.judges.local.engine.preparation import load_activations
from answerkey.judges.local.engine.tokens import load_tokenizer
from answerkey.judges.local.verdicts.findings import FINDINGS
from answerkey.judges.local.verdicts.inputs import Tokens, model_inputs

SOURCES = {"english": catalog.ENTAILMENT, "multilingual": catalog.MULTILINGUAL_ENTAILMENT}


def laid_out(tokens: Tokens, is_multilingual: bool, row: Row) -> Example | None:
    """Lay a row out as the judge would. One that is read page by page has no label for any one page."""
    answer, references = cleaned(row.case.question, row.case.answer, row.case.references)
    case = replace(row.case, answer=answer, references=references)
    first, *others = model_inputs(case, tokens, any_separator=is_multilingual)
    if others:
        return None
    fits = torch.tensor([finding in row.findings for finding in FINDINGS])
    faults = torch.tensor(fault_places(row, first, tokens))
    return Example(row, torch.tensor(first.ids), torch.tensor(first.marks), first.features, fits, faults)


def train(source: catalog.ModelSource, data: Path, work: Path, *, further: bool, most: int | None) -> None:
    """Train for one pass. `further` starts from the package's adapter, with a new sample of the rows."""
    start = adapter_digest(source) if further else "published"
    work.mkdir(parents=True, exist_ok=True)
    files = fetch(source, work / "published", Silent())
    lay_out = partial(laid_out, cache(load_tokenizer(files["tokenizer.json"])), source.is_multilingual)
    rows = training_rows(data, source.is_multilingual, start)[:most]
    print(f"{source.name}: {len(rows):,} rows", flush=True)
    torch.manual_seed(0)
    model = Judge(Checkpoint(files["config.json"], files["model.safetensors"]), load_activations(source))
    if further:
        model.start_from(load_adapter(source))
    finetune(model, rows, lay_out, work / f"from-{start}.pt")
    held_out = list(filter(None, map(lay_out, calibration_rows(data, source.is_multilingual))))
    heads = calibrate(held_out, predict(model, held_out), is_multilingual=source.is_multilingual)
    np.savez_compressed(adapter_path(source), **model.adapter(), **heads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of the public sets")
    parser.add_argument("--model", choices=SOURCES, help="train only this one")
    parser.add_argument("--further", action="store_true", help="add a pass to the package's adapters")
    parser.add_argument("--rows", type=int, help="make the pass shorter: train on this many rows at most")
    parser.add_argument("--work", type=Path, default=Path(".training"), help="where checkpoints are kept")
    options = parser.parse_args()
    for name in [options.model] if options.model else SOURCES:
        train(SOURCES[name], options.data, options.work / name, further=options.further, most=options.rows)


if __name__ == "__main__":
    main()
