"""Where networks run, and in what precision."""

import logging
import os
from pathlib import Path

import torch

from nightdesk.core.suggest.model import cause

PCI_DEVICES = Path("/sys/bus/pci/devices")
NVIDIA_DRIVER = Path("/dev/nvidiactl")
_MAKERS = {"0x10de": "NVIDIA", "0x1002": "AMD"}
_INSTALL = "install the build of torch that https://pytorch.org/get-started gives for it"

log = logging.getLogger(__name__)


def best_device() -> torch.device:
    try:
        return _tried_device()
    except RuntimeError as error:
        return cpu_instead(error)


def device_report() -> str:
    """Which device the models run on and, if the machine has a GPU that they do not use, why."""
    try:
        device = _tried_device()
    except RuntimeError as error:
        return (
            f"The models run on the CPU, because the GPU failed: {cause(error)}. If another "
            f"program has filled it, make room. If it is too old or too new for torch, {_INSTALL}."
        )
    precision = str(fastest_dtype(device)).removeprefix("torch.")
    if device.type != "cpu":
        name = torch.cuda.get_device_name(device) if device.type == "cuda" else "Apple's MPS"
        return f"The models run on the GPU ({name}), in {precision}."
    return f"The models run on the CPU, in {precision}. {_why_no_gpu()}"


def _tried_device() -> torch.device:
    """A GPU counts as available even if it is taken, or too old for this torch. So it is tried."""
    if not (torch.cuda.is_available() or torch.backends.mps.is_available()):
        return torch.device("cpu")
    gpu = torch.device("cuda" if torch.cuda.is_available() else "mps")
    torch.ones(1, device=gpu).item()
    return gpu


def _why_no_gpu() -> str:
    makers = _gpu_makers()
    if not makers:
        return "No GPU that they could use was found."
    maker = "NVIDIA" if "NVIDIA" in makers else "AMD"
    toolkit, built_for = (
        ("CUDA", torch.version.cuda) if maker == "NVIDIA" else ("ROCm", torch.version.hip)
    )
    unused = f"The {maker} GPU is unused"
    if not built_for:
        return (
            f"{unused}, because torch {torch.__version__} lacks {toolkit}. To use it, {_INSTALL}."
        )
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return f"{unused}. CUDA_VISIBLE_DEVICES is {visible!r}, which may hide it: unset that."
    return (
        f"{unused}, because torch finds no driver that works. Install {maker}'s driver for "
        f"{toolkit} {built_for} or later, and see that this login may use the GPU."
    )


def _gpu_makers() -> set[str]:
    """Linux lists a card even if it has no driver. A container may show only the driver's file."""
    displays = (c.parent for c in PCI_DEVICES.glob("*/class") if c.read_text().startswith("0x03"))
    vendors = {(each / "vendor").read_text().strip() for each in displays}
    makers = {_MAKERS[vendor] for vendor in vendors & _MAKERS.keys()}
    return makers | {"NVIDIA"} if NVIDIA_DRIVER.exists() else makers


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
