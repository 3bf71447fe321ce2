"""The `finetune` student: the encoder itself, trained on the teacher's soft labels."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from interval import tuning
from interval.features.network import by_length, padded
from interval.features.pool import Pool
from interval.students.head import Head
from interval.students.training import lessons, train_head, true_chances
from interval.teachers.belief import Belief
from interval.teachers.evidence import Evidence

BATCH_TOKENS = 1_024


def finetune(pool: Pool, evidence: Evidence, belief: Belief, folder: Path) -> Head:
    """Train the encoder under the default student's head, and save it in `folder`.

    A head that already fits keeps the first steps from undoing what the encoder knows. Dropout
    stays off, so that no global generator is drawn from.
    """
    import torch

    from interval.features.transformer import best_device

    head = train_head(pool, evidence, belief)
    docs, targets, weights = lessons(pool, evidence, belief)
    soft, truth = true_chances(pool, evidence, belief, docs, targets)
    targets[soft] = truth  # or tuning would undo the head's calibration
    tokens = pool.encoded(docs)[0]
    rest = head.logits(tokens, np.zeros((len(docs), len(head.dense)), np.float32))
    batches = _batches(np.diff(tokens.offsets), weights, np.random.default_rng(evidence.seed))

    device, encoder = best_device(), pool.encoder
    model = encoder.in_torch().to(device)
    # Most of a small encoder's weights are its vocabulary, of which a pool uses little.
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding) and module.num_embeddings > 10_000:
            module.requires_grad_(False)
    dense = torch.tensor(head.dense, device=device, requires_grad=True)
    groups = [{"params": model.parameters()}, {"params": [dense], "lr": 100 * tuning.FINETUNE_RATE}]
    optimiser = torch.optim.AdamW(groups, tuning.FINETUNE_RATE)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 10, 1) * (1 - step / (len(batches) + 1))
    )
    for batch in batches:
        rectangle = padded([tokens[at].tolist() for at in batch], encoder.pad)
        arrays = (*rectangle, rest[batch], targets[batch], weights[batch, None])
        ids, mask, offset, wanted, weight = (torch.from_numpy(array).to(device) for array in arrays)
        scores = model(ids, mask) @ dense + offset
        optimiser.zero_grad()
        probs = evidence.task.probabilities(scores.detach().cpu().numpy())
        slope = (torch.from_numpy(probs).to(device) - wanted) * weight  # of the task's loss
        scores.backward(slope * len(batches) / len(docs))
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    model.save(folder)
    return replace(head, dense=dense.detach().cpu().numpy())


def _batches(
    lengths: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """Shuffled batches of like length, from as many of the first lessons as there is time for."""
    read = np.flatnonzero(weights)
    read = read[np.cumsum(lengths[read]) <= tuning.FINETUNE_TOKENS]
    batches = []
    for _ in range(
        int(
            np.clip(
                tuning.FINETUNE_TOKENS // max(1, lengths[read].sum()), 1, tuning.FINETUNE_EPOCHS
            )
        )
    ):
        read = rng.permutation(read)
        epoch = [read[batch] for batch in by_length(lengths[read].tolist(), BATCH_TOKENS)]
        batches += [epoch[at] for at in rng.permutation(len(epoch))]
    return batches
