"""The HTTP service and its page (extra `serve`)."""

from textloc.errors import require_extra

require_extra("serve", "fastapi", "uvicorn", "python_multipart")
