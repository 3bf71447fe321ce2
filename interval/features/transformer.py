"""Any other architecture, and any GPU, through transformers."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from interval.errors import IntervalError
from interval.features.layout import damaged
from interval.features.network import chosen_device


@cache
def best_device() -> str:
    """A GPU can be visible and still be too old for this torch, or have no memory left."""
    chosen = chosen_device()
    for device in [chosen] if chosen else ["cuda", "mps", "cpu"]:
        with suppress(RuntimeError, AssertionError), warnings.catch_warnings(action="ignore"):
            ones = torch.ones(8, 8, device=device)
            (ones @ ones).sum().item()
            return device
    raise IntervalError(f"INTERVAL_DEVICE is {chosen}, which cannot be used here. Set it to cpu.")


def quieten() -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def load(folder: Path, kind: Any = transformers.AutoModel) -> Any:
    """The model in full precision, from data files alone."""
    quieten()
    safe = {"use_safetensors": True, "trust_remote_code": False, "output_loading_info": True}
    model, report = kind.from_pretrained(folder, dtype=torch.float32, **safe)
    # transformers fills in missing weights at random. Nothing here uses the pooler's.
    if missing := [name for name in report["missing_keys"] if "pooler." not in name]:
        raise damaged(folder, f"it lacks {min(missing)}")
    return model.eval()


class Pooled(torch.nn.Module):
    """A plain encoder, for tuning and for ONNX."""

    def __init__(self, folder: Path, pool: Callable[[Any, Any], Any]) -> None:
        super().__init__()
        self.body, self.pool = load(folder), pool
        self.save = self.body.save_pretrained

    def forward(self, ids: Any, mask: Any) -> Any:
        hidden = self.body(input_ids=ids, attention_mask=mask).last_hidden_state
        return self.pool(hidden, mask.float())


class Transformer:
    """The general back end of `Network`."""

    def __init__(self, folder: Path, masked: bool, exact: bool) -> None:
        self.device = best_device()
        self.workers = 1
        self.batch_tokens = 1024 if self.device == "cpu" else 32_768
        native = {
            "cuda": lambda: torch.cuda.is_bf16_supported(including_emulation=False),
            "cpu": torch.cpu._is_avx512_bf16_supported,
        }.get(self.device, bool)()
        self.dtype = torch.bfloat16 if native and not exact else torch.float32
        kind = transformers.AutoModelForMaskedLM if masked else transformers.AutoModel
        self.model = load(folder, kind).to(self.device, self.dtype)

    @torch.inference_mode()
    def states(self, ids: np.ndarray, mask: np.ndarray, blank: Any = None) -> np.ndarray:
        ids_t, mask_t = (torch.from_numpy(array).to(self.device) for array in (ids, mask))
        hidden = self.model.base_model(input_ids=ids_t, attention_mask=mask_t).last_hidden_state
        if blank is not None:
            hidden = hidden[np.arange(len(ids))[:, None], blank]
        return hidden.float().cpu().numpy()

    @torch.inference_mode()
    def logits(self, state: np.ndarray) -> np.ndarray:
        """Each architecture names its vocabulary head differently, so the states are handed to the
        whole model in place of what its body returns for a one-token input."""

        def substitute(_module: Any, _inputs: Any, output: Any) -> None:
            output.last_hidden_state = torch.from_numpy(state).to(self.device, self.dtype)[None]

        with self.model.base_model.register_forward_hook(substitute):
            dummy = torch.ones((1, 1), dtype=torch.long, device=self.device)
            return self.model(input_ids=dummy).logits[0].float().cpu().numpy()
