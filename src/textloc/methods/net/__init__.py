"""The default method: a small network that marks the core of each word."""

from textloc.methods.net.loupe import Loupe
from textloc.methods.net.method import NetMethod
from textloc.methods.net.runtime import SHIPPED_NETWORK, Network, is_shipped
from textloc.options import Options


def load(options: Options) -> NetMethod:
    """The shipped network, a trained one (`.onnx`) or a taught one (`.npz`)."""
    model = options.model or SHIPPED_NETWORK
    if model.suffix.lower() == ".npz":
        from textloc.methods.net.taught import load_taught

        return load_taught(model, options)
    network = Network(model, threads=options.threads, device=options.device)
    # The loupe would overrule what a network of one's own has learnt.
    wanted = options.effort != "fast" and is_shipped(model)
    loupe = Loupe.shipped(options.threads, options.device) if wanted else None
    return NetMethod(network, options.effort, options.min_score, loupe=loupe)
