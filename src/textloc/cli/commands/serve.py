"""`textloc serve`: a web page and an HTTP API."""

from typing import Annotated, Any

from typer import Option

from textloc.cli import options
from textloc.cli.console import say
from textloc.options import Options


@options.detecting
def command(
    host: Annotated[
        str, Option(help="The address to listen on. Anyone who can reach it can use the server.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    queue: Annotated[
        int, Option(min=0, help="Requests that may wait for a worker; any more get 503.")
    ] = 16,
    **detection: Any,
) -> None:
    """Serve a page for trying photos, and an HTTP API.

    Needs the 'serve' extra. The API is described at /openapi.json.

    \b
    Examples:
      textloc serve
      textloc serve --port 9000 --model signs.onnx
      curl -F file=@street.jpg http://127.0.0.1:8000/detect
    """
    from textloc.batch.pool import usable_cores
    from textloc.web.app import listen, serve
    from textloc.web.service import Service

    detection["threads"] = detection["threads"] or usable_cores()
    chosen = Options(**detection)
    with listen(host, port) as listener:
        service = Service(chosen, queue=queue)
        address = f"[{host}]" if ":" in host else host
        say(f"Serving at http://{address}:{listener.getsockname()[1]} (Ctrl-C stops)")
        serve(service, listener)
