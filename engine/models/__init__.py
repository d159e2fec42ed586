"""Pretrained general models, run through ONNX Runtime. Both actors share them."""
