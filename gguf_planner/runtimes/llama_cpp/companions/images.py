"""tools/mtmd/mtmd-helper.cpp - What a projector's images ask of the model's own context."""

from gguf_planner.core.frozen import replace
from gguf_planner.core.model import ModelSet
from gguf_planner.flags.flags import Flags
from gguf_planner.runtimes.llama_cpp.loader.load import Load


def reading_images(load: Load, model_set: ModelSet, flags: Flags) -> Load:
    if model_set.projector is None:
        return load
    from gguf_planner.runtimes.llama_cpp.companions.projector import image_tokens  # most models have none

    tokens = image_tokens(model_set.projector, load.cparams, flags)
    return replace(load, cparams=replace(load.cparams, image_tokens=tokens))
