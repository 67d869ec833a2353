"""The default method: a small network that marks the core of each word."""

from textloc.methods.net.method import NetMethod
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network
from textloc.options import Options


def load(options: Options) -> NetMethod:
    """The shipped network, a trained one (`.onnx`) or a taught one (`.npz`)."""
    model = options.model or SHIPPED_NETWORK
    if model.suffix.lower() == ".npz":
        from textloc.methods.net.taught import load_taught

        return load_taught(model, options)
    network = Network(model, threads=options.threads, device=options.device)
    return NetMethod(network, options.effort, options.min_score)
