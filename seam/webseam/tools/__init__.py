"""The tools `web_search` and `web_fetch`, as a language model sees them.

The MCP server and every framework adapter share these definitions, so a model gets the
same schemas and the same text wherever it runs.
"""

import lazy_loader

# The public names are in __init__.pyi. Each is imported on first use, because the
# command line shares a few of this package's modules and needs none of the rest.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
