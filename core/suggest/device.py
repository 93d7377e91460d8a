"""Where networks run, and in what precision."""

import logging

import torch

from nightdesk.core.suggest.pretrained import cause

log = logging.getLogger(__name__)


def best_device() -> torch.device:
    """A GPU counts as available even if it is taken, or too old for this torch. So it is tried."""
    if not (torch.cuda.is_available() or torch.backends.mps.is_available()):
        return torch.device("cpu")
    gpu = torch.device("cuda" if torch.cuda.is_available() else "mps")
    try:
        torch.ones(1, device=gpu).item()
    except RuntimeError as error:
        return cpu_instead(error)
    return gpu


def cpu_instead(error: BaseException) -> torch.device:
    log.warning("The GPU failed (%s). Carrying on with the CPU.", cause(error))
    return torch.device("cpu")


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 triples the speed of hardware that has it, and crawls where it is emulated."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        abilities = torch.cpu.get_capabilities()
        native = device.type == "cpu" and any(map(abilities.get, ("avx512_bf16", "amx_bf16")))
    return torch.bfloat16 if native else torch.float32


def is_out_of_memory(error: BaseException) -> bool:
    """Only CUDA has an exception for it; MPS and the CPU say so in a RuntimeError."""
    said = any(words in str(error) for words in ("out of memory", "can't allocate memory"))
    return said or isinstance(error, torch.OutOfMemoryError | MemoryError)


def move_for_inference(network: torch.nn.Module, device: torch.device) -> None:
    network.to(device)
    if device.type == "cpu" and torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        _pack(network)


def _pack(parent: torch.nn.Module) -> None:
    for name, layer in list(parent.named_children()):
        if isinstance(layer, torch.nn.Linear) and layer.weight.dtype == torch.bfloat16:
            setattr(parent, name, _PackedLinear(layer))
        else:
            _pack(layer)


class _PackedLinear(torch.nn.Module):
    """The same sums, a fifth sooner: oneDNN otherwise rearranges the weights for every batch.

    These are the operators that torch.compile uses for it, without its need for a compiler.
    """

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), 512)
        self.bias = layer.bias

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        linear = torch.ops.mkldnn._linear_pointwise
        result: torch.Tensor = linear(states, self.weight, self.bias, "none", [], "")
        return result
