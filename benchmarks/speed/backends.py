"""sentence-transformers' ONNX and OpenVINO back ends. They need older libraries, so this runs in an
environment of its own: python backends.py MODEL TEXTS.json SCRATCH"""

import json
import os
import sys
import time
from pathlib import Path

# Neither OpenVINO nor the data-set library may report on this run.
sys.modules["openvino_telemetry"] = None
os.environ["HF_HUB_OFFLINE"] = "1"
import sentence_transformers as st  # noqa: E402

name, texts, scratch = sys.argv[1], json.loads(Path(sys.argv[2]).read_text()), Path(sys.argv[3])
(scratch / "calibration").mkdir(exist_ok=True)
lines = (json.dumps({"text": text}) for group in texts.values() for text in group[:20])
(scratch / "calibration" / "train.jsonl").write_text("\n".join(lines))
calibration = {
    "dataset_name": str(scratch / "calibration"),
    "dataset_config_name": "default",
    "dataset_split": "train",
    "column_name": "text",
}
times = {}
for backend in ("onnx", "openvino"):
    folder = str(scratch / backend)
    model = st.SentenceTransformer(name, backend=backend, device="cpu")
    model.save(folder)
    if backend == "onnx":
        st.export_dynamic_quantized_onnx_model(model, "avx512_vnni", folder)
        file = "onnx/model_qint8_avx512_vnni.onnx"
    else:
        st.export_static_quantized_openvino_model(model, None, folder, **calibration)
        file = "openvino/openvino_model_qint8_quantized.xml"
    small = st.SentenceTransformer(folder, backend=backend, model_kwargs={"file_name": file})
    # ONNX in full precision is no faster than PyTorch, and is left out.
    models = {f"{backend} int8": small} | ({backend: model} if backend == "openvino" else {})
    for label, each in models.items():
        for data, group in texts.items():
            each.encode(group[:8])
            start = time.perf_counter()
            each.encode(group, prompt="query: ")
            times.setdefault(data, {})[label] = time.perf_counter() - start
(scratch / "times.json").write_text(json.dumps(times))
