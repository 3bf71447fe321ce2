"""Any other architecture, and any GPU, through transformers."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def load(folder: Path, masked: bool = False) -> Any:
    """The model in full precision, from data files alone."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    kind = transformers.AutoModelForMaskedLM if masked else transformers.AutoModel
    return kind.from_pretrained(
        folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
    ).eval()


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
        self.model = load(folder, masked).to(self.device, self.dtype)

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
