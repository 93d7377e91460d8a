"""What is said about the device. The GPUs here are simulated."""

import pytest
import torch

from nightdesk.core.suggest.reading import device


@pytest.fixture
def report(tmp_path, monkeypatch):
    """For a machine with one PCI card, on which torch sees no GPU."""
    monkeypatch.setattr(device, "PCI_DEVICES", tmp_path)
    monkeypatch.setattr(device, "NVIDIA_DRIVER", tmp_path / "nvidiactl")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "hip", None)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def report(vendor="0x10de", pci_class="0x030200", cuda="13.0"):
        (tmp_path / "card").mkdir()
        (tmp_path / "card/vendor").write_text(f"{vendor}\n")
        (tmp_path / "card/class").write_text(f"{pci_class}\n")
        monkeypatch.setattr(torch.version, "cuda", cuda)
        return device.device_report()

    return report


@pytest.mark.parametrize(
    ("machine", "said"),
    [
        ({"pci_class": "0x020000"}, "No GPU that they could use was found"),
        ({"cuda": None}, "lacks CUDA. To use it, install"),
        ({"vendor": "0x1002"}, "lacks ROCm"),
        ({}, "Install NVIDIA's driver for CUDA 13.0"),
    ],
)
def test_an_unused_gpu_comes_with_its_cause_and_cure(report, machine, said):
    found = report(**machine)
    assert found.startswith("The models run on the CPU") and said in found


def test_a_hidden_gpu_is_explained(report, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "CUDA_VISIBLE_DEVICES is ''" in report()


def test_a_gpu_is_named_if_it_works_and_its_error_if_not(report, monkeypatch):
    def busy(*sizes, device):
        raise RuntimeError("CUDA error: out of memory")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: "Example 9000")
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
    monkeypatch.setattr(torch, "ones", lambda *sizes, device: torch.zeros(1))
    assert report() == "The models run on the GPU (Example 9000), in bfloat16."
    monkeypatch.setattr(torch, "ones", busy)
    assert "the GPU failed: CUDA error: out of memory" in device.device_report()
