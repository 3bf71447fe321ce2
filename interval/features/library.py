"""Any encoder that is not plain, through sentence-transformers itself."""

import threading
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

from interval.corpus.bag import Bag
from interval.errors import IntervalError, quote
from interval.features import transformer
from interval.features.encoder import Encoder
from interval.features.layout import damaged, read_config
from interval.features.network import finite, padded

_LONGEST = 8192  # tokens, for a model that states no limit


def _load(folder: Path, device: str) -> Any:
    """From data alone: a folder can name code to import, and hold pickles."""
    for module in read_config(folder, "modules.json"):
        place, kind = folder / module.get("path", ""), module.get("type", "")
        function = read_config(place, "config.json").get("activation_function", "torch.nn.")
        foreign = kind.endswith(".Dense") and not function.startswith("torch.nn.")
        pickled = any(place.glob("*.bin")) and not any(place.glob("*.safetensors"))
        if foreign or pickled or not kind.startswith("sentence_transformers."):
            raise IntervalError(
                f"The model in {quote(str(folder))} has code or pickled weights, in {quote(kind)}. "
                "Choose another, or save it again with sentence-transformers."
            )
    transformer.quieten()
    try:
        options = {"dtype": torch.float32, "use_safetensors": True}
        model = SentenceTransformer(str(folder), device=device, model_kwargs=options)
    except Exception as error:  # each module has errors of its own
        raise damaged(folder, error) from error
    if (body := model.transformers_model) is not None:
        transformer.load(Path(body.name_or_path), type(body))  # it refuses missing weights
    return model.eval()


class _Module(torch.nn.Module):
    def __init__(self, model: Any, prompt: str) -> None:
        super().__init__()
        self.model, self.save = model, lambda folder: model.save(str(folder))
        self.prompt_length = model.preprocess(["a"], prompt=prompt or None).get("prompt_length")

    def forward(self, ids: Any, mask: Any) -> Any:
        given = {"input_ids": ids, "attention_mask": mask}
        given |= {"prompt_length": self.prompt_length} if self.prompt_length else {}
        vectors = self.model(given)["sentence_embedding"][:, : self.model.truncate_dim]
        return torch.nn.functional.normalize(vectors)


class LibraryEncoder(Encoder):
    def __init__(self, folder: Path, prefix: str = "") -> None:
        self._model = model = _load(folder, transformer.best_device())
        self._busy = threading.Lock()
        theirs = model.tokenizer
        tokenizer = Tokenizer.from_str(getattr(theirs, "backend_tokenizer", theirs).to_str())
        tokenizer.no_padding()
        self.pad = getattr(theirs, "pad_token_id", None) or 0
        prefix = model.prompts.get(model.default_prompt_name) or prefix
        super().__init__(folder, prefix, tokenizer, min(model.max_seq_length or _LONGEST, _LONGEST))

    def read_at_most(self, tokens: int) -> None:
        super().read_at_most(tokens)
        if self._model.transformers_model is not None:
            self._model.max_seq_length = self.longest

    def embed(self, texts: Sequence[str], pieces: Bag | None = None, exact: bool = False) -> Any:
        given = [unicodedata.normalize("NFC", text[: self.characters]) for text in texts]
        with self._busy:
            vectors = self._model.encode(
                given,
                prompt=self.prefix or None,
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        return finite(vectors, self.folder)

    def in_torch(self) -> Any:
        module = _Module(_load(self.folder, "cpu"), self.prefix)
        probe = ["Two parcels came late.", "Why?"]
        rectangle = padded([row.tolist() for row in self.pieces(probe).rows()], self.pad)
        try:
            with torch.no_grad():
                gap = abs(
                    module(*map(torch.from_numpy, rectangle)).numpy() - self.embed(probe)
                ).max()
        except (KeyError, RuntimeError, ValueError):  # it takes something other than ids and a mask
            gap = 1
        if gap > 0.01:
            raise IntervalError(
                "This encoder can be neither tuned nor written as ONNX. Use the default student "
                "without ONNX, the tiny one, or another encoder."
            )
        return module
