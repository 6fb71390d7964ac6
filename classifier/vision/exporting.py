"""Write a Keras model as ONNX that runs quickly. This imports TensorFlow."""

from pathlib import Path

import keras
import numpy as np
import onnx
import tensorflow as tf
from onnx import numpy_helper


def export_onnx(model: keras.Model, path: Path, batch: int | None = None) -> None:
    """The graph is smaller and quicker when the size of the `batch` is fixed."""
    shape = model.input_shape[1:]
    signature = [tf.TensorSpec((batch, *shape), tf.float32, model.inputs[0].name)]
    # Keras wraps grouped convolutions in XLA functions, which ONNX lacks. This inlines them.
    tf.config.run_functions_eagerly(True)
    try:
        model(np.zeros((1, *(size or 64 for size in shape)), np.float32))
        model.export(str(path), format="onnx", verbose=False, input_signature=signature)
    finally:
        tf.config.run_functions_eagerly(False)
    exported = onnx.shape_inference.infer_shapes(onnx.load(path))
    _join_hard_sigmoids(exported.graph)
    _drop_idle_reshapes(exported.graph)
    _drop_leftovers(exported.graph)
    onnx.save(exported, path)


def _join_hard_sigmoids(graph: onnx.GraphProto) -> None:
    """Keras spells each as three operators, which cost a third of MobileNet's time."""
    made_by = {node.output[0]: node for node in graph.node}
    constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}

    def does(node: onnx.NodeProto, operator: str, *operands: float) -> bool:
        if node.op_type != operator or len(node.input) != 1 + len(operands):
            return False
        given = (constants.get(name, np.array(np.nan)) for name in node.input[1:])
        return all(np.allclose(*pair) for pair in zip(given, operands, strict=True))

    for scaling in list(graph.node):
        clip = made_by.get(scaling.input[0]) if does(scaling, "Mul", 1 / 6) else None
        shift = made_by.get(clip.input[0]) if clip and does(clip, "Clip", 0, 6) else None
        if clip and shift and does(shift, "Add", 3):
            ends = [shift.input[0]], list(scaling.output)
            scaling.CopyFrom(onnx.helper.make_node("HardSigmoid", *ends, alpha=1 / 6))
            graph.node.remove(clip)
            graph.node.remove(shift)


def _drop_idle_reshapes(graph: onnx.GraphProto) -> None:
    shapes = {each.name: each.type.tensor_type.shape for each in graph.value_info}
    for node in graph.node:
        before, after = shapes.get(node.input[0]), shapes.get(node.output[0])
        if node.op_type == "Reshape" and before is not None and before == after:
            node.CopyFrom(onnx.helper.make_node("Identity", node.input[:1], node.output))


def _drop_leftovers(graph: onnx.GraphProto) -> None:
    del graph.value_info[:]
    used = {name for node in graph.node for name in node.input}
    for unused in [each for each in graph.initializer if each.name not in used]:
        graph.initializer.remove(unused)
