"""ONNX Runtime session settings."""

from pathlib import Path

import onnxruntime


def open_session(model: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Spinning workers would take the core that the event loop needs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Every batch has another shape, so a memory plan would never be used twice.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
