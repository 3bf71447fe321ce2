"""Reproduce docs/performance.md: python -m benchmarks.speed [PART ...]

Needs the data sets in ../shared, the `bench` extra, and an otherwise idle machine.
"""

import sys

from benchmarks.speed import large, peers, service

PARTS = {
    "embedding": peers.embedding,
    "prompts": peers.prompts,
    "index": peers.whole_index,
    "batchbald": peers.batchbald,
    "regex": peers.regex_rules,
    "students": peers.students,
    "waiting": service.waiting,
    "calls": service.calls,
    "crowded": service.crowded,
    "files": large.files,
}

for name in sys.argv[1:] or PARTS:
    print(f"\n## {name}", flush=True)
    PARTS[name]()
