"""Run commands on a pretend GPU:  python pretend_gpu.py '{"name": ["fill", ...], ...}' OUTCOMES.json

Its tensors are computed on the CPU, but obey a real GPU's rules: they do not mix with the CPU's, numpy cannot read
them, and, as on Apple's, there is no float64. A device cannot be unregistered, so this needs a process of its own.
"""

import json
import sys
import traceback
from pathlib import Path

import torch
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

from museumtag.adapt import guard
from museumtag.cli import main
from museumtag.fill.parsenet import training as parsenet
from museumtag.models import machine

_setup_privateuseone_for_python_backend("pretend")
torch.pretend.get_amp_supported_dtype = lambda: [torch.float16, torch.bfloat16]
torch.__future__.set_swap_module_params_on_conversion(True)  # assigning to `.data` would leave `held` behind
DEVICE, aten = torch.device("pretend:0"), torch.ops.aten
COPIES = {aten.copy_, aten._copy_from, aten._to_copy, aten._has_compatible_shallow_copy_type}
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
operations = 0


class OnGpu(torch.Tensor):
    @staticmethod
    def __new__(cls, held):
        if held.dtype == torch.float64:
            raise TypeError("This GPU has no float64.")
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset(), "dtype": held.dtype}
        tensor = cls._make_wrapper_subclass(cls, held.shape, device=DEVICE, **layout)
        tensor.held = held
        return tensor

    __torch_function__ = torch._C._disabled_torch_function_impl

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return compute(operation, *args, **kwargs or {})

    def tolist(self):
        return self.held.tolist()

    def data_ptr(self):
        return self.held.data_ptr()

    def untyped_storage(self):  # safetensors asks, to find tensors that share memory
        return self.held.untyped_storage()

    def __repr__(self):
        return f"OnGpu({self.held})"


def compute(operation, *args, **kwargs):
    global operations
    operations += 1
    check_devices(operation, args, kwargs)
    given = {id(each.held): each for each in tree_leaves((args, kwargs)) if isinstance(each, OnGpu)}
    leaves_gpu = kwargs.get("device") is not None and kwargs["device"].type == "cpu"
    args, kwargs = tree_map(on_cpu, (args, kwargs))
    results = operation(*args, **kwargs)
    if leaves_gpu or (operation.overloadpacket is aten.copy_ and id(results) not in given):
        return results
    return tree_map_only(torch.Tensor, lambda each: given[id(each)] if id(each) in given else OnGpu(each), results)


def on_cpu(thing):
    if isinstance(thing, torch.device):
        return torch.device("cpu")
    return thing.held if isinstance(thing, OnGpu) else thing


def check_devices(operation, args, kwargs):
    if operation.overloadpacket in COPIES:
        return
    # Positions may come from the CPU, and so may a single number.
    checked = (args[0], args[2:]) if operation.overloadpacket in INDEXING else (args, kwargs)
    for each in tree_leaves(checked):
        if isinstance(each, torch.Generator) or (torch.is_tensor(each) and each.is_cpu and each.dim()):
            raise RuntimeError(f"{operation} was given something on the CPU and something on the GPU.")


def copy_from(source, target, non_blocking=False):
    on_cpu(target).copy_(on_cpu(source))
    return target


kernels = torch.library.Library("aten", "IMPL"), torch.library.Library("_", "IMPL")
kernels[0].impl("_copy_from", copy_from, "PrivateUse1")
for name in ("convolution", "convolution_backward"):  # which would look for kernels of the device's own
    kernels[0].impl(name, lambda *args, name=name: compute(getattr(aten, name).default, *args), "PrivateUse1")
kernels[1].fallback(compute, "PrivateUse1")
parsenet.MOST_EPOCHS = 2
machine._gpus = lambda: ["pretend"]
guard.against_teacher = guard.against_student = lambda *evidence: None  # so that random weights get a student too

if __name__ == "__main__":
    outcomes = {}
    for name, command in json.loads(sys.argv[1]).items():
        before = operations
        try:
            main(command, standalone_mode=False)
            outcomes[name] = {"error": "", "operations": operations - before}
        except Exception:
            outcomes[name] = {"error": traceback.format_exc(), "operations": operations - before}
    Path(sys.argv[2]).write_text(json.dumps(outcomes))
