"""Refuses a training that cannot fit, since Linux would kill it without a word."""

import psutil
import torch

from nightdesk.core.errors import NightdeskError

GB = 1e9


def free_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0]
    return int(psutil.virtual_memory().available)


def require_memory(needed: int, device: torch.device, what: str) -> None:
    if needed > (free := free_bytes(device)):
        memory = "GPU memory" if device.type == "cuda" else "memory"
        raise NightdeskError(
            f"Too little memory: training {what} needs about {needed / GB:.1f} GB of {memory}, "
            f"and {free / GB:.1f} GB is free. Free some, or name a smaller checkpoint with --base."
        )
