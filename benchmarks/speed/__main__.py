"""Reproduce docs/performance.md: python -m benchmarks.speed [PART ...]

Needs the data sets in ../shared, the `bench` extra, and an otherwise idle machine.
"""

import sys
from functools import partial

from benchmarks.speed import job, large, peers, service

PARTS = {
    "embedding": peers.embedding,
    "prompts": peers.prompts,
    "index": peers.whole_index,
    "batchbald": peers.batchbald,
    "regex": peers.regex_rules,
    "refit": peers.refit,
    "prediction": peers.prediction,
    "job": partial(job.job, 0),
    "job-100k": partial(job.job, 100_000),
    "job-million": partial(job.job, 1_000_000),
    "waiting": service.waiting,
    "calls": service.calls,
    "monitoring": service.monitoring,
    "crowded": service.crowded,
    "tags": service.tags,
    "files": large.files,
}

for name in sys.argv[1:] or PARTS:
    print(f"\n## {name}", flush=True)
    PARTS[name]()
