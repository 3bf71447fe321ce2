"""What a model's folder says about running it, and whether our fast path does just that."""

import json
import zlib
from pathlib import Path
from typing import Any

from interval.errors import IntervalError, quote

FAMILIES = ("bert", "roberta", "xlm-roberta", "distilbert", "mpnet")
# Models that were compared with full precision (docs/performance.md), by `_fingerprint`. Most
# others have activations too uneven for 8 bits.
MEASURED = {
    3693490192: "intfloat/e5-small-v2",
    238711971: "sentence-transformers/all-MiniLM-L6-v2",
    4288481586: "sentence-transformers/all-MiniLM-L12-v2",
    3535819739: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
# What the library's settings are when they change nothing.
_USUAL = {
    "do_lower_case": False,
    "transformer_task": "feature-extraction",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}},
    "module_output_name": "token_embeddings",
}
_OLD_POOLING = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}


def damaged(folder: Path, cause: object) -> IntervalError:
    return IntervalError(
        f"The model in {quote(str(folder))} is damaged, or not of this kind ({quote(cause)}). "
        "Download or export it again, or choose another."
    )


def read_config(folder: Path, name: str) -> Any:
    """One of a model's JSON files, or nothing where the model has no such file."""
    try:
        return json.loads((folder / name).read_bytes()) if (folder / name).exists() else {}
    except (OSError, ValueError) as error:
        raise damaged(folder, error) from error


def is_measured(folder: Path) -> bool:
    return (folder / "model.safetensors").is_file() and _fingerprint(folder) in MEASURED


def _fingerprint(folder: Path) -> int:
    """Of the last weights. It outlasts copying and renaming, and changes with any training."""
    with (folder / "model.safetensors").open("rb") as file:
        file.seek(max(0, file.seek(0, 2) - 2**20))
        return zlib.crc32(file.read())


def first_position(config: dict[str, Any]) -> int:
    """Some families number their tokens' positions from after the padding token's id."""
    late = any(name in config.get("model_type", "") for name in ("roberta", "mpnet"))
    return config.get("pad_token_id", 1) + 1 if late else 0


def is_bert(folder: Path, config: dict[str, Any]) -> bool:
    """Whether bert.py can build it."""
    return (
        config.get("model_type") in FAMILIES
        and not config.get("is_decoder")
        and config.get("hidden_act", config.get("activation")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and config.get("dtype", config.get("torch_dtype")) != "bfloat16"  # NumPy has no such type
        and (folder / "model.safetensors").exists()
    )


def length(folder: Path) -> int:
    """The most tokens that it was set to read."""
    own = read_config(folder, "sentence_bert_config.json").get("max_seq_length")
    return int(own or read_config(folder, "tokenizer_config.json").get("model_max_length") or 10**9)


def pooling(folder: Path) -> list[str]:
    config = read_config(folder, "1_Pooling/config.json")
    if modes := config.get("pooling_mode"):
        return [modes] if isinstance(modes, str) else modes
    chosen = (name for name, on in config.items() if name.startswith("pooling_mode_") and on)
    return [_OLD_POOLING.get(name, name) for name in chosen] or ["mean"]


def is_plain(folder: Path) -> bool:
    """Whether sentence-transformers would do nothing that `PlainEncoder` does not."""
    config, modules = read_config(folder, "config.json"), read_config(folder, "modules.json")
    steps = [(each.get("type", "").rpartition(".")[2], each.get("path")) for each in modules]
    whole = read_config(folder, "config_sentence_transformers.json")
    own = read_config(folder, "sentence_bert_config.json")
    return (
        is_bert(folder, config)
        and (not steps or steps[:2] == [("Transformer", ""), ("Pooling", "1_Pooling")])
        and all(kind == "Normalize" for kind, _ in steps[2:])
        and (pooling(folder) == ["mean"] or (pooling(folder) == ["cls"] and bool(steps)))
        and read_config(folder, "1_Pooling/config.json").get("include_prompt", True)
        and not (whole.get("default_prompt_name") or whole.get("truncate_dim"))
        and all(name == "max_seq_length" or _USUAL.get(name) == own[name] for name in own)
        and min(length(folder), config.get("max_position_embeddings", 512)) <= 514
        and (is_measured(folder) or _tokenises_as_saved(folder))
    )


def _tokenises_as_saved(folder: Path) -> bool:
    """transformers lets tokenizer_config.json overrule tokenizer.json."""
    told, saved = (
        read_config(folder, "tokenizer_config.json"),
        read_config(folder, "tokenizer.json"),
    )
    normaliser, splitter = saved.get("normalizer") or {}, saved.get("pre_tokenizer") or {}
    if normaliser.get("type") == "BertNormalizer":
        usual = {"do_lower_case": True, "strip_accents": None, "tokenize_chinese_chars": True}
        kept = [normaliser.get(n) for n in ("lowercase", "strip_accents", "handle_chinese_chars")]
        agree = [told.get(name, value) for name, value in usual.items()] == kept
    else:
        space = splitter.get("add_prefix_space", told.get("add_prefix_space"))
        agree = bool(space) == bool(told.get("add_prefix_space"))
    return bool(saved) and agree and told.get("truncation_side", "right") == "right"
